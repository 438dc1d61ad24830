"""`cornersmith train`."""

from pathlib import Path
from typing import Any

import click

from cornersmith.commands._batches import Inputs, max_frames_option, worker_options
from cornersmith.commands._checks import check_output_name
from cornersmith.commands._options import learned_output
from cornersmith.commands._progress import progress
from cornersmith.commands._terminal import counted, printable


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("-n", "n", default=9, show_default=True, help="Arc length, 7 to 16.")
@click.option(
    "-t",
    "--threshold",
    type=int,
    help="The contrast to tune for; the tree is exact at any. "
    "[default: 20, or that share of a 16-bit frame's range]",
)
@click.option("--max-nodes", type=int, help="Cap the tree's size, at the cost of more questions.")
@learned_output("tree")
@max_frames_option
@worker_options
def command(
    sources: tuple[str, ...],
    n: int,
    threshold: int | None,
    max_nodes: int | None,
    output: Path,
    **running: Any,
) -> None:
    """Learn an exact FAST tree from videos, pictures, folders, globs or a camera."""
    from cornersmith.learner.trees.training import NoFramesError, train_on_batch
    from cornersmith.runtime.io.atomic import check_outputs, is_stream

    inputs = Inputs(sources)
    check_outputs([output], inputs.files)
    check_output_name(output)
    with inputs.batch(**running) as batch, progress("Training", batch.estimate_count) as report:
        try:
            tree = train_on_batch(batch, sources, n, threshold, max_nodes, report)
        except NoFramesError:
            inputs.finish()  # the reasons have been given
            raise
    tree.save(output)
    assert tree.training
    click.echo(
        f"Learned FAST-{n} from {counted(tree.training.frames, 'frame')}: "
        f"{tree.node_count} nodes, depth {tree.depth}, "
        f"{tree.training.questions_per_pixel:.2f} questions per pixel.\n"
        f"Wrote {printable(output)}",
        err=is_stream(output),
    )
    inputs.finish(any_done=True)
