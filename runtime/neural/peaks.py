"""Turns a heat map into points, and points into a heat map."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Heat = NDArray[np.float32]
_AROUND = np.array([(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)])


def find_peaks(
    heat: Heat, threshold: float, distance: int, border: int, *, subpixel: bool = True
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Return the (x, y) and score of each peak that scores over `threshold`, best first.

    A peak is the hottest pixel within `distance` along both axes, and at least `border` from the
    edge. With `subpixel`, its position and score are the centroid and the sum of the 3×3 pixels
    around it: a corner between pixels shares its heat among them, and is no weaker for that.
    """
    height, width = heat.shape
    if not heat.size:
        return np.empty((0, 2), np.float32), np.empty(0, np.float32)
    # Floats that are not negative sort as their bits do, and the low half breaks ties.
    keys = np.ascontiguousarray(heat).view(np.int32).astype(np.int64) << 32
    keys -= np.arange(heat.size).reshape(heat.shape)
    alone = keys == _running_max(_running_max(keys, distance).T, distance).T
    y, x = np.divmod(np.flatnonzero(alone & (heat > threshold / len(_AROUND))), width)
    inside = (np.minimum(x, width - 1 - x) >= border) & (np.minimum(y, height - 1 - y) >= border)
    x, y = x[inside], y[inside]
    xy, score = np.column_stack([x, y]).astype(np.float32), heat[y, x]
    if subpixel:
        around = np.pad(heat, 1)[y[:, None] + 1 + _AROUND[:, 1], x[:, None] + 1 + _AROUND[:, 0]]
        score = around.sum(axis=1)
        xy += around @ _AROUND / score[:, None]
    order = np.argsort(-score, kind="stable")[: np.count_nonzero(score > threshold)]
    return xy[order], score[order]


def _running_max(keys: NDArray[np.int64], reach: int) -> NDArray[np.int64]:
    reach = min(reach, len(keys))
    widest = np.pad(keys, ((reach, reach), (0, 0)), constant_values=np.iinfo(np.int64).min)
    span = 1
    while step := min(span, 2 * reach + 1 - span):
        widest = np.maximum(widest[:-step], widest[step:])
        span += step
    return widest


def splat(xy: NDArray[Any], shape: tuple[int, ...], weights: NDArray[Any] | float = 1.0) -> Heat:
    """Share each point's weight among its four pixels, so that their centroid is the point."""
    heat = np.zeros(shape, np.float32)
    whole = np.floor(xy)
    for step in ((0, 0), (1, 0), (0, 1), (1, 1)):
        pixel = whole + step
        share = (1 - np.abs(pixel - xy)).prod(axis=1) * weights
        inside = ((pixel >= 0) & (pixel < shape[::-1])).all(axis=1)
        x, y = pixel[inside].astype(np.intp).T
        np.add.at(heat, (y, x), share[inside].astype(np.float32))
    return heat
