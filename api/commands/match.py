"""`cornersmith match`."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cornersmith.commands._batches import FILE
from cornersmith.commands._checks import needing_extras
from cornersmith.commands._neural import network_named
from cornersmith.commands._terminal import counted

if TYPE_CHECKING:
    from cornersmith.runtime.features.features import Features
    from cornersmith.runtime.features.registration import Registration
    from cornersmith.runtime.io.drawing.canvas import Canvas
    from cornersmith.runtime.io.gray import Pixels

_MOST_LINES = 150


def _extractor(name: str, count: int, pattern: Path | None) -> Callable[[Pixels], Features]:
    if name != "orb":
        if pattern:
            raise ValueError("--pattern applies only to --features orb")
        with needing_extras():
            network = network_named(name)
        if not network:
            raise ValueError(f"--features must be orb, superpoint or a model's file, not {name!r}")
        return partial(network.extract, max_features=count)

    from cornersmith.runtime.features.orb import orb
    from cornersmith.runtime.features.patterns import Pattern

    return partial(orb, max_features=count, pattern=Pattern.load(pattern) if pattern else None)


def _drawn(first: Pixels, second: Pixels, found: Registration) -> Canvas:
    """Ring all matches, join some of the inliers, and outline the first picture in the second."""
    from cornersmith.runtime.io.drawing.canvas import PALETTE, Canvas

    canvas = Canvas.side_by_side(first, second)
    shift = (first.shape[1], 0)
    starts, ends, inliers = found.source_xy, found.seen_xy + shift, found.inliers
    for xy in (starts, ends):
        canvas.points(xy[~inliers], PALETTE[1])
        canvas.points(xy[inliers])
    if found.matrix is None:
        canvas.label((0, 0), "no match", PALETTE[1])
        return canvas
    step = 1 + inliers.sum() // _MOST_LINES
    canvas.lines(starts[inliers][::step], ends[inliers][::step])
    if len(overlap := found.overlap(first.shape, second.shape)):
        canvas.polygon(overlap + shift, PALETTE[2])
    canvas.label((0, 0), counted(int(inliers.sum()), "inlier"))
    return canvas


def _summary(found: Registration) -> str:
    matches = len(found.inliers)
    if found.matrix is None:
        return f"The pictures do not match: {found.reason}."
    rows = "\n".join(" ".join(f"{value:16.9g}" for value in row) for row in found.matrix)
    return f"Homography from A to B:\n{rows}\n{found.inliers.sum()} inliers of {matches} matches"


@click.command()
@click.argument("a", type=FILE)
@click.argument("b", type=FILE)
@click.option(
    "--features", default="orb", show_default=True, help="orb, superpoint or a model's file."
)
@click.option(
    "--max-features",
    type=click.IntRange(min=1),
    default=2000,
    show_default=True,
    help="In each picture.",
)
@click.option("--pattern", type=FILE, help="ORB's tests, from train-pattern.")
@click.option(
    "--threshold", default=3.0, show_default=True, help="An inlier's greatest error, in pixels."
)
@click.option("--draw", type=FILE, help="Draw the matches in this picture.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    a: Path,
    b: Path,
    features: str,
    max_features: int,
    pattern: Path | None,
    threshold: float,
    draw: Path | None,
    as_json: bool,
) -> None:
    """Find the homography from picture A to picture B. The exit status is 1 if there is none."""
    from cornersmith.runtime.features.registration import register
    from cornersmith.runtime.io.atomic import check_outputs
    from cornersmith.runtime.io.drawing.output import drawing_to
    from cornersmith.runtime.io.images import read_image

    check_outputs([draw], [a, b, pattern])
    with ExitStack() as stack:
        drawing = stack.enter_context(drawing_to(draw)) if draw else None
        extract = _extractor(features, max_features, pattern)
        first, second = read_image(a), read_image(b)
        found = register(extract(first), extract(second), threshold)
        if drawing:
            drawing.add(_drawn(first, second, found))
    if as_json:
        matrix = None if found.matrix is None else found.matrix.tolist()
        counts = {"inliers": int(found.inliers.sum()), "matches": len(found.inliers)}
        click.echo(json.dumps({"homography": matrix, **counts}))
    else:
        click.echo(_summary(found))
    if found.matrix is None:
        raise click.exceptions.Exit(1)
