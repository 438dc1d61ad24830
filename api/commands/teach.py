"""`cornersmith teach`."""

from pathlib import Path
from typing import Any

import click

from cornersmith.commands._checks import check_output_name, needing_extras
from cornersmith.commands._options import learned_output
from cornersmith.commands._progress import progress
from cornersmith.commands._terminal import counted, printable


@click.command(context_settings={"show_default": True})
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--labels",
    type=click.Path(path_type=Path, exists=True),
    help="A folder with a mask or a table of points named like each picture, or one such file.",
)
@click.option("--teacher", help="A detector to imitate: harris, say, or module:function.")
@learned_output("tree")
@click.option("--radius", default=3.5, help="Ask about pixels this near the centre, 1 to 7.")
@click.option("--max-nodes", default=4000, help="The most questions in the tree.")
@click.option("--max-depth", default=24, help="The most questions about one pixel.")
@click.option("--corner-weight", default=2.0, help="The cost of a missed corner; a false one is 1.")
@click.option("-t", "--threshold", type=int, help="Teach at this threshold alone, not at many.")
@click.option("--rotate/--no-rotate", default=True, help="Turned or mirrored corners count too.")
@click.option("--invert/--no-invert", default=True, help="Their negatives count too.")
@click.option("--held-out", default=0.2, help="The share of the labels kept for the report.")
@click.option("--examples", default=2_000_000, help="The number of pixels to draw.")
@click.option("--seed", default=0, help="For the drawing of examples.")
def command(
    sources: tuple[str, ...], labels: Path | None, teacher: str | None, output: Path, **options: Any
) -> None:
    """Learn a detector from your own labels, or from another detector."""
    from cornersmith.commands._methods import detector_named, files_named
    from cornersmith.learner.detectors.teaching import teach_tree
    from cornersmith.runtime.frames import Footage
    from cornersmith.runtime.io.atomic import check_outputs, is_stream

    if (labels is None) == (teacher is None):
        raise click.UsageError("give either --labels or --teacher")
    footage = Footage(sources)
    label_files = [labels, *labels.glob("*")] if labels else []
    check_outputs([output], [*footage.files, *label_files, *files_named(filter(None, [teacher]))])
    check_output_name(output)
    with needing_extras(), progress("Teaching", footage.estimate_count) as report:
        given = labels or detector_named(teacher or "")
        taught = teach_tree(sources, given, progress=report, **options)
    tree, held_out = taught.tree, taught.report
    tree.save(output)
    assert tree.training
    lines = [
        f"Learned {tree.title} from {counted(tree.training.frames, 'frame')}: "
        f"{counted(tree.node_count, 'node')}, depth {tree.depth}."
    ]
    if held_out and held_out.labels:
        lines.append(f"{held_out}\n\nIt fits the labels best at -t {held_out.best_threshold}.")
    elif held_out:
        lines.append("No label lies in the part that was held out, so there is no report.")
    click.echo("\n".join([*lines, f"Wrote {printable(output)}"]), err=is_stream(output))
