"""Finds the points of two sets that lie close together, in time that grows with their number."""

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.warps import Points


def close_pairs(
    these: Points, those: Points, radius: float
) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.float64]]:
    """Return the indices and distance of every pair closer than `radius`.

    `these` may hold NaN, which is close to nothing.
    """
    seen = np.flatnonzero(~np.isnan(these[:, 0]))
    if not len(seen) or not len(those):
        return seen[:0], seen[:0], np.empty(0)
    # On a grid of cells no smaller than the radius, a point's neighbours fill three runs of cells.
    cell = max(radius, 1.0)
    here, there = (np.floor(xy / cell).astype(np.int64) for xy in (these[seen], those))
    row = 1 << 32
    keys = there[:, 1] * row + there[:, 0]
    order = np.argsort(keys)
    keys = keys[order]
    middles = (here[:, 1] * row + here[:, 0] + np.array([[-row], [0], [row]])).ravel()
    starts = np.searchsorted(keys, middles - 1)
    lengths = np.searchsorted(keys, middles + 2) - starts
    first = np.repeat(np.tile(seen, 3), lengths)
    second = order[np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(len(first))]
    distance = np.hypot(*(these[first] - those[second]).T)
    close = distance < radius
    return first[close], second[close], distance[close]
