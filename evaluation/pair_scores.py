"""Scores the features of two views, by the measures of DeTone, Malisiewicz and Rabinovich, 2018."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.extractors import Described
from cornersmith.evaluation.neighbours import close_pairs
from cornersmith.evaluation.warps import Matrix, Warp
from cornersmith.runtime.geometry.homography import find_homography
from cornersmith.runtime.matching.hamming import match, nearest

MEASURES = ("repeatability", "localisation_error", "matching_score", "mean_average_precision")


def average_precision(
    distance: NDArray[Any], correct: NDArray[np.bool_], wanted: int | None = None
) -> float:
    """Return the area under precision against recall, as the limit on `distance` rises.

    Equal distances pass together, so their order does not matter. Recall is a share of `wanted`,
    or else of all that are correct.
    """
    _, level = np.unique(distance, return_inverse=True)
    gained = np.bincount(level, correct)
    precision = gained.cumsum() / np.bincount(level).cumsum()
    return float(precision @ gained / max(1, gained.sum() if wanted is None else wanted))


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
    found = nearest(here.descriptors[seen], there.descriptors)
    index, unlike = found.index[:, 0], found.distance[:, 0]
    correct = np.hypot(*(landed[seen] - there.xy[index]).T) < epsilon
    error = float(errors.mean()) if len(errors) else np.nan
    return len(errors) / len(seen), error, float(correct.mean()), average_precision(unlike, correct)


def estimate_homography(a: Described, b: Described, epsilon: float, seed: int) -> Matrix | None:
    """Fit a homography to mutual nearest neighbours, with the same estimator for every method."""
    if not len(a.xy) or not len(b.xy):
        return None
    here, there = match(a.descriptors, b.descriptors, ratio=None).pairs.T
    fit = find_homography(a.xy[here], b.xy[there], epsilon, seed)
    return fit.matrix if fit else None
