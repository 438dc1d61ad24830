"""`cornersmith train-pattern`."""

from pathlib import Path

import click

from cornersmith.commands._checks import check_output_name
from cornersmith.commands._options import learned_output
from cornersmith.commands._progress import progress
from cornersmith.commands._terminal import counted, printable


@click.command()
@click.argument("photos", metavar="PHOTOS...", nargs=-1, required=True)
@click.option(
    "--method",
    type=click.Choice(["pairs", "greedy"]),
    default="pairs",
    show_default=True,
    help="Choose the tests that best match warped views, or by the ORB paper's greedy search.",
)
@click.option("--bits", default=256, show_default=True, help="Tests, a multiple of 64.")
@click.option("--views", default=200, show_default=True, help="Warped views to learn from.")
@click.option("--seed", default=0, show_default=True, help="Fixes the views and the search.")
@learned_output("pattern")
def command(
    photos: tuple[str, ...], method: str, bits: int, views: int, seed: int, output: Path
) -> None:
    """Learn the tests of the ORB descriptor from pictures, videos, folders or globs."""
    from cornersmith.learner.patterns.training import train_pattern
    from cornersmith.runtime.frames import Footage
    from cornersmith.runtime.io.atomic import check_outputs, is_stream

    check_outputs([output], Footage(photos).files)
    check_output_name(output)
    with progress("Learning") as report:
        pattern = train_pattern(
            photos, method=method, bits=bits, views=views, seed=seed, progress=report
        )
    pattern.save(output)
    recipe = pattern.recipe
    click.echo(
        f"Learned {len(pattern)} tests from {recipe['patches']:,} patches "
        f"of {counted(recipe['photos'], 'photo')}.\nWrote {printable(output)}",
        err=is_stream(output),
    )
