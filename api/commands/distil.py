"""`cornersmith distil`."""

from pathlib import Path
from typing import Any

import click

from cornersmith.commands._checks import check_output_name
from cornersmith.commands._options import learned_output
from cornersmith.commands._progress import progress
from cornersmith.commands._terminal import counted, printable


@click.command(context_settings={"show_default": True})
@click.argument("labels", type=click.Path(path_type=Path))
@click.option("--radius", default=3.5, help="Ask about pixels this near the centre, 1 to 7.")
@click.option("--max-nodes", default=4000, help="The most questions in the tree.")
@click.option("--corner-weight", default=32.0, help="The cost of a miss; less gives a faster tree.")
@click.option("--examples", default=2_000_000, help="The number of pixels to draw.")
@click.option("--seed", default=0, help="For the drawing of examples.")
@learned_output("tree")
def command(labels: Path, output: Path, **options: Any) -> None:
    """Learn a tree, which compiles to C, from the LABELS that `adapt` made."""
    from cornersmith.learner.neural.distillation import distil
    from cornersmith.learner.neural.label_folder import LabelFolder
    from cornersmith.runtime.io.atomic import check_outputs, is_stream

    photos = len(LabelFolder(labels).keys())
    check_outputs([output], labels.iterdir())
    check_output_name(output)
    with progress("Distilling", photos) as report:
        tree = distil(labels, progress=report, **options)
    tree.save(output)
    click.echo(
        f"Distilled {counted(photos, 'photo')} into {counted(tree.node_count, 'node')}.\n"
        f"Wrote {printable(output)}",
        err=is_stream(output),
    )
