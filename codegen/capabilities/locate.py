"""Locating flat targets: patches, look-up, voting and alignment."""

import math
from itertools import product

from cornersmith.codegen.render import render, render_kernels

HEADERS = ("patches.h", "locate.h")
_FILES = (
    "patches.h",
    "patches.c",
    "locate.h",
    "locate_job.h",
    "locate.c",
    "locate_estimate.c",
    "locate_verify.c",
)
_KERNELS = ("patches", "locate_match", "locate_align")

TURNS = 64
_GRID = [(x, y) for y, x in product(range(-7, 8, 2), repeat=2)]
# The cosine waves (half-periods along and across a patch's direction) whose signs index it. The
# two slowest are left out, since turning the patch fixes them.
_WAVES = (
    *((2, 0), (0, 2), (1, 1), (2, 1), (1, 2), (3, 0), (0, 3)),
    *((2, 2), (3, 1), (1, 3), (4, 0), (0, 4), (3, 2), (2, 3)),
)
_DISC = 7.5  # the radius within which the centroid is taken


def _turned_grids(directions: list[tuple[float, float]]) -> list[list[list[int]]]:
    return [
        [[round(c * x - s * y) for x, y in _GRID], [round(s * x + c * y) for x, y in _GRID]]
        for c, s in directions
    ]


def _moments() -> list[list[int]]:
    """Return the weights of 16×16 pixels that give the centroid of a disc with a soft rim."""
    pixels = [(x, y) for y, x in product(range(-7, 9), repeat=2)]
    window = [max(0, 1 - (x * x + y * y) / _DISC**2) for x, y in pixels]
    return [
        [round(20 * w * p[axis]) for p, w in zip(pixels, window, strict=True)] for axis in (0, 1)
    ]


def _wave(along: int, across: int) -> list[int]:
    def cosine(halves: int, position: int) -> float:
        return math.cos(math.pi * halves * (position + 8) / 16)

    return [round(60 * cosine(along, x) * cosine(across, y)) for x, y in _GRID]


def sources() -> dict[str, str]:
    angles = (2 * math.pi * turn / TURNS for turn in range(TURNS))
    directions = [
        (round(math.cos(angle), 7) + 0, round(math.sin(angle), 7) + 0) for angle in angles
    ]
    context = {
        "turns": TURNS,
        "directions": directions,
        "grid": _GRID,
        "turned_grids": _turned_grids(directions),
        "moments": _moments(),
        "waves": [_wave(*wave) for wave in _WAVES],
    }
    files = {name: render(f"locate/{name}.j2", **context) for name in _FILES}
    for stem in _KERNELS:
        files |= render_kernels(f"locate/{stem}_kernel.c.j2", stem, **context)
    return files
