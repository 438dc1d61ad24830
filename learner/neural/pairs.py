"""Cuts two views of one place from a labelled photo, for joint training."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.photometric import random_photometric
from cornersmith.evaluation.warps import (
    Matrix,
    Points,
    in_view,
    pixel_grid,
    random_homography,
    size_of,
    translation,
)
from cornersmith.learner.neural.degrading import degraded
from cornersmith.learner.neural.label_folder import Labelled
from cornersmith.runtime.geometry.warping import project, warp
from cornersmith.runtime.neural.layout import CELL
from cornersmith.runtime.neural.peaks import Heat, splat

SIDE = 128
POINTS = 128
_SIZE = (SIDE, SIDE)
_FRAME = (641, 641)  # a view is the middle of a frame this large, and has that frame's perspective
_SHIFT = 10
_WINDOW = pixel_grid((7, 7)) - 3
_CELL_CENTRES = pixel_grid((SIDE // CELL, SIDE // CELL)) * CELL + (CELL - 1) / 2


@dataclass(frozen=True, eq=False)
class View:
    """A picture, its labels as heat (NaN beyond the photo), and where the pair's places lie.

    `windows` holds, for each place, where a small square of the photo's pixels around it lies.
    """

    pixels: NDArray[np.uint8]
    heat: Heat
    xy: Points
    windows: Points


@dataclass(frozen=True, eq=False)
class ViewPair:
    """Two views, and `POINTS` places in the photo, of which `shared` are seen by both."""

    views: tuple[View, ...]
    places: Points
    shared: NDArray[np.bool_]


def random_pair(photo: Labelled, rng: np.random.Generator) -> ViewPair:
    """Return two views that differ by up to about 50° of turn, 60° of tilt and 1.6 in scale.

    Both are also turned, mirrored and negated alike, so that a few photos go a long way.
    """
    size = np.array(size_of(photo.pixels))
    inset = np.minimum(size / 2, 0.4 * SIDE)
    centre = rng.uniform(inset, size - inset)
    if len(photo.xy) and rng.random() < 0.5:  # more often where there is something to learn
        centre = (rng.choice(photo.xy) + rng.normal(0, SIDE / 6, 2)).clip(inset, size - inset)
    mirror = np.diag([rng.choice([-1, 1]), 1, 1])
    both = _about_origin(rng, 180, 1.15, 0) @ mirror @ translation(*-centre)
    middles = SIDE / 2 + rng.uniform(-_SHIFT, _SHIFT, (2, 2))
    matrices = [
        translation(*middle) @ _about_origin(rng, 25, 1.28, 45) @ both for middle in middles
    ]

    # Descriptors are used at corners, so those come first, and chance places fill the list.
    chance = project(np.linalg.inv(matrices[0]), rng.uniform(0, SIDE - 1, (POINTS, 2)))
    places = np.vstack([photo.xy[np.abs(photo.xy - centre).max(axis=1) < 2 * SIDE], chance])
    landed = [project(matrix, places) for matrix in matrices]
    shared = in_view(places, size_of(photo.pixels))
    shared &= in_view(landed[0], _SIZE) & in_view(landed[1], _SIZE)
    chosen = np.argsort(~shared, kind="stable")[:POINTS]

    negative, fill = rng.random() < 0.3, int(rng.integers(256))
    views = []
    for matrix, xy in zip(matrices, landed, strict=True):
        pixels = warp(photo.pixels, matrix, _SIZE, fill=fill)
        heat = splat(xy[:-POINTS], _SIZE)
        on_photo = in_view(project(np.linalg.inv(matrix), _CELL_CENTRES) - CELL, size - 2 * CELL)
        heat[::CELL, ::CELL][~on_photo.reshape(SIDE // CELL, -1)] = np.nan
        windows = project(matrix, places[chosen, None] + _WINDOW).reshape(-1, 2)
        exposed = _exposed(~pixels if negative else pixels, rng)
        views.append(View(exposed, heat, xy[chosen], windows))
    return ViewPair(tuple(views), places[chosen], shared[chosen])


def _about_origin(rng: np.random.Generator, turn: float, zoom: float, tilt: float) -> Matrix:
    matrix = random_homography(
        rng, _FRAME, rotation=(-turn, turn), scale=(1 / zoom, zoom), tilt=(0, tilt), shift=0
    )
    middle = (_FRAME[0] - 1) / 2
    return translation(-middle, -middle) @ matrix @ translation(middle, middle)


def _exposed(pixels: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
    draw = rng.random()
    if draw < 0.2:
        return degraded(pixels, rng, noise=10)
    blur = (0.7, 2.8) if draw < 0.4 else (-0.7, 0.7)  # half of the rest stay sharp
    return random_photometric(
        pixels, rng, gain=(0.3, 1.3), gamma=(0.6, 1.6), shade=(0, 0.3), blur=blur, noise=(0, 3)
    )
