"""`cornersmith detect`."""

from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import cornersmith as cs
from cornersmith.commands._batches import FILE, Inputs, max_frames_option, worker_options
from cornersmith.commands._checks import or_stdout
from cornersmith.commands._terminal import counted


@click.command("detect")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("-o", "--output", type=FILE, help="Write a .csv, .jsonl or .npz file; - for stdout.")
@click.option(
    "--format",
    "format_name",
    type=click.Choice(["csv", "jsonl", "npz"]),
    help="Override the output's suffix.",
)
@click.option("--draw", type=FILE, help="Mark the corners in a picture (.png) or a video (.mp4).")
@click.option("--detector", metavar="NAME", help="A shipped detector: fast9 to fast12, or fast-er.")
@click.option("--tree", type=FILE, help="Compile and use this tree instead of a shipped one.")
@click.option("-n", type=int, default=9, show_default=True, help="Arc length of the segment test.")
@click.option(
    "-t",
    "--threshold",
    type=int,
    help="Contrast, in the image's units.  [default: 20, scaled to the range of a 16-bit image]",
)
@click.option("--nonmax/--no-nonmax", default=True, help="Keep only local maxima, or all corners.")
@click.option(
    "--ties",
    type=click.Choice(["break", "drop"]),
    default="break",
    show_default=True,
    help="Keep one of equal neighbours, or none as OpenCV does.",
)
@click.option("--mask", type=FILE, help="A picture: keep corners where it is white, or opaque.")
@click.option("--max-corners", type=int, metavar="N", help="Keep the N best in each frame.")
@click.option("--spread", is_flag=True, help="Spread the N best evenly over the frame.")
@click.option("--min-distance", type=float, metavar="PX", help="Keep corners this far apart.")
@click.option("--backend", default="auto", help="avx512, avx2, sse2, neon or tree.")
@max_frames_option
@worker_options
def command(
    sources: tuple[str, ...],
    output: Path | None,
    format_name: str | None,
    draw: Path | None,
    detector: str | None,
    tree: Path | None,
    n: int,
    mask: Path | None,
    max_frames: int | None,
    threads: int | None,
    scheduler: str | None,
    **options: Any,
) -> None:
    """Find corners in pictures, videos, folders, globs or a camera (camera:0).

    Without -o, print how many each file has.
    """
    import numpy as np

    from cornersmith.commands._results import Outputs
    from cornersmith.runtime.batches.corner_files import corners_to
    from cornersmith.runtime.batches.jobs import Job
    from cornersmith.runtime.io.atomic import check_outputs
    from cornersmith.runtime.io.sources import PICTURE_SUFFIXES
    from cornersmith.runtime.threads import cores

    n_given = click.get_current_context().get_parameter_source("n") != ParameterSource.DEFAULT
    if n_given + (tree is not None) + (detector is not None) > 1:
        raise click.UsageError("-n, --detector and --tree exclude each other")
    if output or format_name:
        output = or_stdout(output or Path("-"))
    inputs = Inputs(sources)
    check_outputs([output, draw], [*inputs.files, tree, mask])
    detect: Any = partial(cs.detect, n=n, **options)
    if tree or detector is not None:
        chosen = cs.compile_tree(cs.Tree.load(tree)) if tree else cs.Detector.named(str(detector))
        detect = partial(chosen.detect, **options)
    detect(np.zeros((1, 1), np.uint16))  # a bad option is reported once, not for every file
    if mask:
        from cornersmith.runtime.io.images import read_mask

        detect = partial(detect, mask=read_mask(mask))
    if len(inputs.files) == 1 and inputs.files[0].suffix.lower() in PICTURE_SUFFIXES:
        detect = partial(detect, threads=threads or cores())

    writer = partial(corners_to, format_name=format_name)
    outputs = Outputs(output, writer, draw, _mark, len, _tally)
    job = Job(detect, keep_pixels=bool(draw))
    outputs.fill(
        "Detecting", inputs, job, threads=threads, scheduler=scheduler, max_frames=max_frames
    )


def _mark(canvas: Any, corners: Any) -> None:
    canvas.points(corners.xy)


def _tally(corners: int, frames: int) -> str:
    if frames <= 1:
        return counted(corners, "corner")
    return f"{counted(corners, 'corner')} in {frames:,} frames, {corners / frames:,.0f} a frame"
