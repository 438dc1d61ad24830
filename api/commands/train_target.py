"""`cornersmith train-target`."""

from contextlib import closing
from pathlib import Path
from typing import Any

import click

from cornersmith.commands._batches import FILE, Inputs, worker_options, workers
from cornersmith.commands._checks import check_output_name
from cornersmith.commands._progress import progress
from cornersmith.commands._terminal import counted, printable


@click.command("train-target")
@click.argument("images", nargs=-1, required=True, metavar="IMAGE...")
@click.option(
    "-o",
    "--output",
    type=FILE,
    help="The file to write, or a folder for several.  [default: the picture's name, as .target]",
)
@click.option("--name", help="What sightings are called.  [default: the picture's name]")
@click.option("--mask", type=FILE, help="A picture that is white, or opaque, on the target.")
@click.option("--draw", type=FILE, help="Draw the feature map: a .png, or a folder for several.")
@click.option("--max-bytes", type=int, metavar="N", help="Cap the target's size, for firmware.")
@click.option("--seed", type=click.IntRange(min=0), default=0, show_default=True)
@worker_options
def command(
    images: tuple[str, ...],
    output: Path | None,
    mask: Path | None,
    draw: Path | None,
    threads: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Learn flat targets for `locate` from their pictures, and rate each from 0 to 100."""
    from cornersmith.learner.targets.batches import draw_feature_map, train_targets
    from cornersmith.runtime.io.atomic import check_outputs, is_stream
    from cornersmith.runtime.io.images import read_mask
    from cornersmith.runtime.io.sources import PICTURE_SUFFIXES

    inputs = Inputs(images)
    several = len(images) > 1 or inputs.files != [Path(images[0])]
    if several and options["name"] is not None:
        raise click.UsageError("--name is for one picture; several are named after their files")
    check_output_name(output, ".target")
    if mask:
        options["mask"] = read_mask(mask)
    outputs = _places(inputs.files, output or Path(), ".target", several)
    maps = _places(inputs.files, draw, ".features.png", several) if draw else {}
    for path in maps.values():
        if path.suffix.lower() not in PICTURE_SUFFIXES:
            raise ValueError(f"cannot draw a feature map to {path}: use .png")
    check_outputs([*outputs.values(), *maps.values()], [*inputs.files, mask])

    done = 0
    with workers(threads, scheduler) as pool, progress("Training") as report:
        trained = train_targets(list(outputs), options, pool, inputs.fail, report)
        with closing(trained):
            for image, target in trained:
                path = outputs[image]
                if maps:
                    draw_feature_map(target, image, maps[image])
                target.save(path)
                done += 1
                size = "" if is_stream(path) else f", {counted(path.stat().st_size, 'byte')}"
                features = counted(len(target.points), "feature")
                lines = (f"{path}: rated {target.rating} of 100, {features}{size}", *target.advice)
                click.echo("\n  ".join(map(printable, lines)), err=is_stream(path))
    inputs.finish(any_done=done > 0)


def _places(images: list[Path], named: Path, suffix: str, several: bool) -> dict[Path, Path]:
    """Return where each picture's output goes. A folder for several is made if it is missing."""
    if not several and not named.is_dir():
        return {images[0]: named}
    if not named.is_dir() and (named.exists() or named.suffix.lower() in (".target", ".png")):
        raise ValueError(f"{named} is one file, but there are several pictures: name a folder")
    named.mkdir(exist_ok=True)
    return {image: named / (image.stem + suffix) for image in images}
