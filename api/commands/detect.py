"""`cornersmith detect`."""

import sys
from contextlib import ExitStack, closing
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

import cornersmith as cs
from cornersmith.commands._progress import progress
from cornersmith.commands._terminal import counted, printable
from cornersmith.runtime.io.atomic import check_outputs, is_stream
from cornersmith.runtime.io.corner_files import FORMATS, corners_to
from cornersmith.runtime.io.frames import Footage

_FILE = click.Path(path_type=Path, readable=False)


@click.command("detect")
@click.argument("sources", nargs=-1, required=True, metavar="SOURCE...")
@click.option("-o", "--output", type=_FILE, help="Write a .csv, .jsonl or .npz file; - for stdout.")
@click.option(
    "--format", "format_name", type=click.Choice(FORMATS), help="Override the output's suffix."
)
@click.option("--draw", type=_FILE, help="Mark the corners in a picture (.png) or a video (.mp4).")
@click.option("--tree", type=_FILE, help="Compile and use this tree instead of a shipped one.")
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
@click.option("--mask", type=_FILE, help="A picture: keep corners where it is white, or opaque.")
@click.option("--max-corners", type=int, metavar="N", help="Keep the N best in each frame.")
@click.option("--spread", is_flag=True, help="Spread the N best evenly over the frame.")
@click.option("--backend", default="auto", help="avx512, avx2, sse2, neon or tree.")
@click.option("--threads", type=int, default=1, show_default=True, help="Threads for each frame.")
def command(
    sources: tuple[str, ...],
    output: Path | None,
    format_name: str | None,
    draw: Path | None,
    tree: Path | None,
    n: int,
    mask: Path | None,
    **options: Any,
) -> None:
    """Find corners in pictures, videos, folders or globs.

    Without -o, print how many each file has.
    """
    if tree and click.get_current_context().get_parameter_source("n") != ParameterSource.DEFAULT:
        raise click.UsageError("-n and --tree exclude each other: a tree has its own arc length")
    if output == Path("-") or (format_name and not output):
        output = Path("/dev/stdout")
    footage = Footage(sources)
    check_outputs([output, draw], [*footage.files, tree, mask])
    if mask:
        from cornersmith.runtime.io.images import read_mask

        options["mask"] = read_mask(mask)

    frames = found = 0
    with ExitStack() as stack:
        write = stack.enter_context(corners_to(output, format_name)) if output else None
        drawing = None
        if draw:
            from cornersmith.runtime.io.drawing.canvas import Canvas
            from cornersmith.runtime.io.drawing.output import drawing_to

            drawing = stack.enter_context(drawing_to(draw))
        detect = cs.compile_tree(cs.Tree.load(tree)).detect if tree else partial(cs.detect, n=n)
        report = stack.enter_context(progress("Detecting", footage.estimate_count))
        decoded = stack.enter_context(closing(footage.read_ahead()))
        for source, clip in groupby(decoded, lambda frame: frame.source):
            frames_before, found_before = frames, found
            for frame in clip:
                try:
                    corners = detect(frame.pixels, **options)
                except ValueError as error:
                    raise ValueError(f"{source}: {error}") from error
                if write:
                    write(frame, corners.xy, corners.score)
                if drawing and not drawing.full:
                    canvas = Canvas(frame.pixels)
                    canvas.points(corners.xy)
                    drawing.add(canvas, frame.rate)
                frames, found = frames + 1, found + len(corners)
                report(frames)
            if not output:
                tally = _tally(found - found_before, frames - frames_before)
                print(f"{printable(source)}: {tally}")

    notes = sys.stderr if output and is_stream(output) else sys.stdout
    if output or len(footage.files) > 1:
        print(f"{printable(output or 'In all')}: {_tally(found, frames)}", file=notes)
    if drawing:
        drawn = "the first frame" if drawing.full and frames > 1 else counted(frames, "frame")
        print(f"{printable(draw)}: drew {drawn}", file=notes)


def _tally(corners: int, frames: int) -> str:
    if frames == 1:
        return counted(corners, "corner")
    return f"{counted(corners, 'corner')} in {frames:,} frames, {corners / frames:,.0f} a frame"
