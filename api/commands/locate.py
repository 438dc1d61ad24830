"""`cornersmith locate`."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click

import cornersmith as cs
from cornersmith.commands._batches import FILE, Inputs, max_frames_option, worker_options
from cornersmith.commands._checks import or_stdout
from cornersmith.commands._terminal import described


@click.command("locate")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option(
    "--target",
    "targets",
    type=FILE,
    multiple=True,
    required=True,
    help="A file from train-target, or a folder of them. Repeat it for more.",
)
@click.option("-o", "--output", type=FILE, help="Write a .jsonl file; - for stdout.")
@click.option("--draw", type=FILE, help="Outline the targets in a picture (.png) or video (.mp4).")
@click.option(
    "--track/--no-track",
    default=True,
    help="Follow targets through a video, or take each frame on its own.  [default: track]",
)
@click.option("--camera", type=FILE, help="A calibration file, to give poses. It needs --width.")
@click.option(
    "--width",
    "widths",
    type=float,
    multiple=True,
    help="The target's real width, in the poses' unit. Give one for all targets, or one for each.",
)
@click.option("--max-copies", default=64, show_default=True, help="Of each target, in a frame.")
@click.option("--small-targets", is_flag=True, help="Also find those 50 to 100 px across; slower.")
@click.option("--backend", default="auto", help="avx512, avx2, sse2, neon or tree.")
@max_frames_option
@worker_options
def command(
    sources: tuple[str, ...],
    targets: tuple[Path, ...],
    output: Path | None,
    draw: Path | None,
    track: bool,
    camera: Path | None,
    widths: tuple[float, ...],
    max_copies: int,
    small_targets: bool,
    backend: str,
    **running: Any,
) -> None:
    """Find trained targets in pictures, videos, folders, globs or a camera (camera:0).

    Without -o, print in how many of each file's frames one was found.
    """
    from cornersmith.commands._results import Outputs
    from cornersmith.runtime.batches.locating import Locating, Rig, sightings_to
    from cornersmith.runtime.io.atomic import check_outputs
    from cornersmith.runtime.io.calibration import read_calibration

    if bool(camera) != bool(widths):
        raise click.UsageError("a pose needs both --camera and --width")
    output = output and or_stdout(output)
    files = list(_target_files(targets))
    if len(widths) not in (0, 1, len(files)):
        raise click.UsageError(f"give one --width, or one for each of the {len(files)} targets")
    loaded = [cs.Target.load(path) for path in files]
    names = [target.name for target in loaded]
    rig = None
    if camera:
        pairs = set(zip(names, widths * (len(names) // len(widths)), strict=True))
        if len(pairs) != len(set(names)):
            raise ValueError("targets of different widths need different names")
        rig = Rig(read_calibration(camera), dict(pairs))
    with warnings.catch_warnings(record=True, action="always") as caught:
        locator = cs.Locator(
            loaded, max_copies=max_copies, small_targets=small_targets, backend=backend
        )
    for warning in caught:
        click.echo(f"Warning: {described(Warning(warning.message))}", err=True)

    inputs = Inputs(sources)
    check_outputs([output, draw], [*inputs.files, *files, camera])
    job = Locating(locator, rig, track=track, keep_pixels=bool(draw))
    outputs = Outputs(output, sightings_to, draw, partial(_mark, names), bool, _summary)
    outputs.fill("Locating", inputs, job, **running)


def _target_files(named: tuple[Path, ...]) -> Iterator[Path]:
    for path in named:
        files = sorted(path.glob("[!.]*.target")) if path.is_dir() else [path]
        if not files:
            raise ValueError(f"there are no .target files in {path}")
        yield from files


def _mark(names: list[str], canvas: Any, sightings: Any) -> None:
    from cornersmith.runtime.io.drawing.canvas import PALETTE

    for found, _ in sightings:
        colour = PALETTE[names.index(found.name) % len(PALETTE)]
        canvas.polygon(found.outline, colour)
        canvas.label(found.outline[0], f"{found.name} {found.confidence:.2f}", colour)


def _summary(found: int, frames: int) -> str:
    if frames == 1:
        return "found" if found else "not found"
    return f"found in {found:,} of {frames:,} frames"
