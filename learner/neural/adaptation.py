"""Homographic Adaptation: the points that a detector finds again and again in warped copies."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.detectors import DetectorLike, contender
from cornersmith.evaluation.photometric import eight_bit
from cornersmith.evaluation.warps import Matrix, Points, Size, in_view, random_homography, size_of
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.geometry.warping import project, warp
from cornersmith.runtime.io.gray import ImageLike, as_pixels
from cornersmith.runtime.neural.peaks import find_peaks, splat

PIXELS_PER_POINT = 200  # a view votes for one point in so many pixels
_MARGIN = 4  # pixels along an edge, where the edge itself makes corners
_DISTANCE = 4
_COARSE = 4  # the views that see a place are counted on a grid this coarse


@dataclass(frozen=True, eq=False)
class Votes:
    """Points, best first.

    Attributes:
        xy: (N, 2) float32 positions, x first.
        score: (N,) float32, near 1 for a point that led in every view that could see it.
    """

    xy: NDArray[np.float32]
    score: NDArray[np.float32]


def adapt(
    image: ImageLike, detector: DetectorLike, *, homographies: int = 100, seed: int = 0
) -> Votes:
    """Run a detector on `homographies` views, the first the picture itself, and pool its points.

    The paper averages heat maps. Here each view's points vote, from 1 for its best down to 0 for
    its last, so any detector that `cornersmith.evaluation` takes will do, whatever its scores.
    """
    pixels = eight_bit(as_pixels(image))
    homographies = whole_number("homographies", homographies, 1)
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    teacher, size = contender("the detector", detector), size_of(pixels)
    if min(size) <= 2 * _MARGIN:
        return Votes(np.empty((0, 2), np.float32), np.empty(0, np.float32))

    axes = (np.arange(0, side, _COARSE) + (_COARSE - 1) / 2 for side in size)
    grid = np.stack(np.meshgrid(*axes), axis=-1)
    seen_by = np.zeros(grid.shape[:2], np.float32)
    places, votes, fill = [], [], int(pixels.mean())
    for index in range(homographies):
        matrix = _view(rng, size) if index else np.eye(3)
        view = warp(pixels, matrix, size, fill=fill) if index else pixels
        seen = _well_inside(project(matrix, grid), size)
        seen_by += seen
        # The plane's magnification at each place says how much of the view the picture fills.
        zoom = np.abs(np.linalg.det(matrix) / (grid @ matrix[2, :2] + matrix[2, 2]) ** 3)
        quota = max(1, round(zoom[seen].sum() * _COARSE**2 / PIXELS_PER_POINT))
        found = teacher.find(view, [quota + quota // 2])[0]
        back = project(np.linalg.inv(matrix), found)
        places.append(back[_well_inside(found, size) & _well_inside(back, size)][:quota])
        votes.append(1 - np.arange(len(places[-1])) / quota)

    heat = splat(np.concatenate(places), pixels.shape, np.concatenate(votes))
    views = seen_by.repeat(_COARSE, 0).repeat(_COARSE, 1)[: size[1], : size[0]]
    heat /= np.maximum(views, 1)
    return Votes(*find_peaks(heat, 0, _DISTANCE, _MARGIN))


def _view(rng: np.random.Generator, size: Size) -> Matrix:
    return random_homography(
        rng, size, rotation=(-180, 180), scale=(0.6, 1.4), tilt=(0, 35), shift=0.15
    )


def _well_inside(xy: Points, size: Size) -> NDArray[np.bool_]:
    return in_view(xy - _MARGIN, (size[0] - 2 * _MARGIN, size[1] - 2 * _MARGIN))
