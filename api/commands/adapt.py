"""`cornersmith adapt`."""

from pathlib import Path
from typing import Any

import click

from cornersmith.commands._batches import Inputs
from cornersmith.commands._checks import needing_extras
from cornersmith.commands._neural import device_option, network_named
from cornersmith.commands._progress import progress
from cornersmith.commands._terminal import counted, printable

_FAINTEST = 1e-4  # a network's faint points vote too, as many faint votes make a label


@click.command()
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option(
    "--detector",
    default="superpoint",
    show_default=True,
    help="A model's or a tree's file, a name such as fast9 or harris, or module:function.",
)
@click.option("--homographies", default=100, show_default=True, help="Views of each photo.")
@click.option("--min-score", default=0.15, show_default=True, help="A label's least vote, 0 to 1.")
@click.option(
    "--size",
    "sizes",
    multiple=True,
    default=[640],
    show_default=True,
    help="Shrink photos to this longer side. Repeat it to label each at several sizes.",
)
@click.option("--every", default=30, show_default=True, help="Label one video frame in so many.")
@click.option("--minutes", type=float, help="Begin no photo after this time.")
@click.option("--seed", default=0, show_default=True, help="Seeds the homographies.")
@device_option
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path),
    default="labels",
    show_default=True,
    help="The folder to fill. After a kill, the same command labels the rest.",
)
def command(
    sources: tuple[str, ...], detector: str, device: str, output: Path, **options: Any
) -> None:
    """SuperPoint, stage 2: label photos by Homographic Adaptation of any detector."""
    from cornersmith.learner.neural.labelling import label_photos
    from cornersmith.runtime.frames import estimate_count

    inputs = Inputs(sources)
    with needing_extras(), progress("Labelling", lambda: estimate_count(inputs.files)) as report:
        teacher, name = _teacher(detector, device)
        run = label_photos(
            inputs.files,
            teacher,
            output,
            name=name,
            progress=report,
            on_error=inputs.fail,
            **options,
        )
    kept = f", beside {run.kept:,} labelled before" if run.kept else ""
    click.echo(
        f"Labelled {counted(run.photos, 'photo')} with {counted(run.points, 'point')}{kept}."
    )
    if not run.finished:
        click.echo("The time ran out: repeat the command to label the rest.")
    click.echo(f"Wrote {printable(output)}")
    inputs.finish(any_done=run.finished)


def _teacher(name: str, device: str) -> tuple[Any, object]:
    """Return a detector, and what tells it from others in the labels' record."""
    from hashlib import sha256

    from cornersmith.commands._methods import detector_named

    if network := network_named(name, device=device, threshold=_FAINTEST):
        return network.detect, network.recipe
    if Path(name).is_file():
        return detector_named(name), {"sha256": sha256(Path(name).read_bytes()).hexdigest()[:16]}
    return detector_named(name), name
