"""Scores the features of two views, by the measures of DeTone, Malisiewicz and Rabinovich, 2018."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.extractors import Described
from cornersmith.evaluation.neighbours import close_pairs
from cornersmith.evaluation.warps import Matrix, Warp
from cornersmith.runtime.geometry.homography import find_homography
from cornersmith.runtime.matching.hamming import nearest

MEASURES = ("repeatability", "localisation_error", "matching_score", "mean_average_precision")
_BLOCK = 1 << 22  # distances held at a time


def nearest_rows(a: NDArray[Any], b: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the nearest row of `b` to each of `a`, and a measure that rises with its distance."""
    if a.dtype == np.uint8:
        found = nearest(a, b)
        return found.index[:, 0].astype(np.intp), found.distance[:, 0].astype(np.float64)
    a, b = a.astype(np.float32), b.astype(np.float32)
    halves = (b * b).sum(axis=1) / 2
    blocks = np.array_split(a, 1 + len(a) * len(b) // _BLOCK)
    index = np.concatenate([(halves - block @ b.T).argmin(axis=1) for block in blocks])
    return index, np.square(a - b[index], dtype=np.float64).sum(axis=1)


def average_precision(distance: NDArray[Any], correct: NDArray[np.bool_]) -> float:
    """Return the area under precision against recall, as the limit on `distance` rises.

    Equal distances pass together, so the order of the matches does not matter.
    """
    _, level = np.unique(distance, return_inverse=True)
    gained = np.bincount(level, correct)
    precision = gained.cumsum() / np.bincount(level).cumsum()
    return float(precision @ gained / max(1, gained.sum()))


def one_way(here: Described, there: Described, warp: Warp, epsilon: float) -> tuple[float, ...]:
    """Return the MEASURES for the points of `here` that land in view of `there`."""
    landed = warp(here.xy)
    seen = np.flatnonzero(~np.isnan(landed[:, 0]))
    if not len(seen) or not len(there.xy):
        return 0.0, np.nan, 0.0, 0.0
    first, _, distance = close_pairs(landed, there.xy, epsilon)
    errors = np.full(len(landed), np.inf)
    np.minimum.at(errors, first, distance)
    errors = errors[errors < np.inf]
    index, unlike = nearest_rows(here.descriptors[seen], there.descriptors)
    correct = np.hypot(*(landed[seen] - there.xy[index]).T) < epsilon
    error = float(errors.mean()) if len(errors) else np.nan
    return len(errors) / len(seen), error, float(correct.mean()), average_precision(unlike, correct)


def estimate_homography(a: Described, b: Described, epsilon: float, seed: int) -> Matrix | None:
    """Fit a homography to mutual nearest neighbours, with the same estimator for every method."""
    if not len(a.xy) or not len(b.xy):
        return None
    forward, distance = nearest_rows(a.descriptors, b.descriptors)
    backward, _ = nearest_rows(b.descriptors, a.descriptors)
    order = np.argsort(distance, kind="stable")
    mutual = order[backward[forward[order]] == order]
    fit = find_homography(a.xy[mutual], b.xy[forward[mutual]], epsilon, seed)
    return fit.matrix if fit else None
