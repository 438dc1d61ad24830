"""Labels for one picture, from any of the forms that users and teachers give them in."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.results import scored_points
from cornersmith.learner.detectors.label_files import read_labels
from cornersmith.runtime.io.gray import Pixels, as_pixels

PIXELS_PER_CORNER = 100  # the density asked of a teacher, and taken from a heat map
_LONE_SHARE = 0.9


@dataclass(frozen=True, eq=False)
class Labels:
    """The corners of a picture.

    Attributes:
        xy: (N, 2) pixels.
        scores: Larger for better corners; None if they are not ranked.
        exact: Whether they mark regions pixel for pixel, rather than the places of points.
    """

    xy: NDArray[np.intp]
    scores: NDArray[np.float64] | None = None
    exact: bool = False

    def within(self, left: int, right: int) -> "Labels":
        """Return the labels of some columns of the picture, with x counted from the first."""
        kept = (self.xy[:, 0] >= left) & (self.xy[:, 0] < right)
        scores = None if self.scores is None else self.scores[kept]
        return Labels(self.xy[kept] - (left, 0), scores, self.exact)

    def mask(self, shape: tuple[int, ...]) -> NDArray[np.bool_]:
        marked = np.zeros(shape, bool)
        marked[self.xy[:, 1], self.xy[:, 0]] = True
        return marked


def over_neighbours(values: NDArray[Any], combine: np.ufunc, reach: int = 1) -> NDArray[Any]:
    """Combine each pixel with those up to `reach` away along both axes, mirroring at the edges."""
    for _ in range(2):
        padded, height = np.pad(values, ((reach, reach), (0, 0)), "symmetric"), len(values)
        values = padded[:height].copy()
        for row in range(1, 2 * reach + 1):
            combine(values, padded[row : row + height], out=values)
        values = values.T
    return values


def _from_map(values: NDArray[Any], name: str) -> Labels:
    if values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise ValueError(f"{name} must be a mask or a heat map of finite numbers")
    if ((values == 0) | (values == values.max())).all():
        marked = values > 0
        lone = marked & (over_neighbours(marked.view(np.uint8), np.add) == 1)
        return Labels(np.argwhere(marked)[:, ::-1], None, lone.sum() < _LONE_SHARE * marked.sum())
    highest, lowest = (over_neighbours(values, each) for each in (np.maximum, np.minimum))
    peaks = (values == highest) & (values > lowest) & (values > 0)
    scores = values[peaks].astype(np.float64)
    best = np.argsort(-scores, kind="stable")[: 1 + values.size // PIXELS_PER_CORNER]
    return Labels(np.argwhere(peaks)[best, ::-1], scores[best])


def as_labels(given: Any, image: Pixels, name: str) -> Labels:
    """Read a mask, a heat map, points in any form that evaluation takes, or a file of those."""
    if isinstance(given, str | os.PathLike):
        given, name = read_labels(Path(given)), os.fspath(given)
    elif hasattr(given, "getpixel"):
        given = as_pixels(given)
    if isinstance(given, np.ndarray) and given.ndim == 2 and given.shape[1] > 3:
        if given.shape != image.shape:
            raise ValueError(f"{name} has shape {given.shape}, but its picture has {image.shape}")
        return _from_map(given, name)
    xy, scores = scored_points(given, image, name)
    pixels = np.floor(xy + 0.5).astype(np.intp).clip(0, np.array(image.shape[::-1]) - 1)
    return Labels(pixels, scores if scores is not None and np.ptp(scores) else None)
