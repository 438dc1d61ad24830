"""Cuts a target into the small blocks that are aligned with a frame, at several resolutions."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from cornersmith.evaluation.photometric import blurred
from cornersmith.evaluation.warps import rotations
from cornersmith.generated._native import lib
from cornersmith.learner.targets.features import rank_within
from cornersmith.learner.targets.reference import Plane, Raster
from cornersmith.runtime.geometry.warping import project
from cornersmith.runtime.targets.records import BLOCK, Records

_BLUR = 0.55  # about what a frame's pixels have once they are interpolated
_FAINT = 2.5  # the contrast of a block that is trusted by half; a reference's is 50
_LEAST_TRUST = 0.2
_LEAST_APART = 3  # pixels
_LARGEST_WEIGHT = 64
_RAMP = np.arange(8) - 3.5
_PLANES = np.linalg.qr(np.column_stack([np.ones(64), np.tile(_RAMP, 8), _RAMP.repeat(8)]))[0]


def _windows(plane: Plane, x: NDArray[np.intp], y: NDArray[np.intp]) -> NDArray[np.float64]:
    """Return 8×8 windows as rows, less the plane that fits each best: light may be uneven."""
    rows = sliding_window_view(plane, (8, 8))[y, x].reshape(-1, 64)
    flattened: NDArray[np.float64] = rows - rows @ _PLANES @ _PLANES.T
    return flattened


def _box_sums(plane: NDArray[np.floating], side: int) -> NDArray[np.float64]:
    sums = np.pad(plane.cumsum(0, float).cumsum(1), ((1, 0), (1, 0)))
    return np.asarray(
        sums[side:, side:] - sums[side:, :-side] - sums[:-side, side:] + sums[:-side, :-side]
    )


def _best_of_cells(merit: NDArray[np.float64], cell: int) -> tuple[NDArray[np.intp], ...]:
    rows, columns = (-(-side // cell) for side in merit.shape)
    spare = rows * cell - merit.shape[0], columns * cell - merit.shape[1]
    padded = np.pad(merit, [(each // 2, each - each // 2) for each in spare])
    cells = padded.reshape(rows, cell, columns, cell).swapaxes(1, 2).reshape(rows, columns, -1)
    row, column = np.nonzero(cells.max(axis=2) > 0)
    down, across = np.divmod(cells[row, column].argmax(axis=1), cell)
    return column * cell + across - spare[1] // 2, row * cell + down - spare[0] // 2


def _as_filters(vectors: NDArray[np.float64]) -> NDArray[np.int8]:
    """Scale and round unit vectors so that each sums to exactly 0, and so ignores brightness."""
    exact = vectors * lib.CS_FILTER_NORM
    for _ in range(2):
        exact = exact.clip(2 - _LARGEST_WEIGHT, _LARGEST_WEIGHT - 2)
        exact -= exact.mean(axis=-1, keepdims=True)
    rounded = np.diff(np.rint(exact.cumsum(axis=-1)), prepend=0)
    filters: NDArray[np.int8] = rounded.clip(-_LARGEST_WEIGHT, _LARGEST_WEIGHT).astype(np.int8)
    return filters


def _spread_order(
    x: NDArray[np.intp], y: NDArray[np.intp], merit: NDArray[np.float64], cell: int
) -> NDArray[np.intp]:
    """Order points so that each comes as early as the size of the square in which it is best."""
    order = np.argsort(-merit, kind="stable")
    wins = sum(
        rank_within(y[order] // side * 65536 + x[order] // side) == 0
        for side in cell * 2 ** np.arange(1, 6)
    )
    return order[np.argsort(-np.asarray(wins), kind="stable")]


def cut_blocks(raster: Raster, quota: int) -> Records:
    """Return up to `quota` blocks that cover the raster's detail."""
    if min(raster.pixels.shape) < 10:
        return np.zeros(0, BLOCK)
    smooth = blurred(raster.pixels, _BLUR)
    pixels = smooth[1:-1, 1:-1]
    dx, dy = (smooth[1:-1, 2:] - smooth[1:-1, :-2]) / 2, (smooth[2:, 1:-1] - smooth[:-2, 1:-1]) / 2
    # Detail at a block's rim would seem to move in a blurred frame, so the middle counts most.
    middles = (_box_sums(_box_sums(each, 4), 3)[1:-1, 1:-1] for each in (dx * dx, dx * dy, dy * dy))
    xx, xy, yy = middles
    cornerness = np.sqrt(np.maximum(xx * yy - xy * xy, 0)) + 0.05 * (xx + yy)
    whole = _box_sums(raster.cover, 10) > 99.5
    cell = max(6, round((np.count_nonzero(whole) / quota) ** 0.5))
    x, y = _best_of_cells(cornerness * whole, cell)

    # Neighbouring cells may choose the same corner, which is then no new evidence.
    near = (abs(x - x[:, None]) < _LEAST_APART) & (abs(y - y[:, None]) < _LEAST_APART)
    best = ~(near & (cornerness[y, x] > cornerness[y, x][:, None])).any(axis=1)
    x, y = x[best], y[best]

    template = _windows(pixels, x, y)
    contrast = np.linalg.norm(template, axis=1)
    trust = contrast**2 / (contrast**2 + 64 * _FAINT**2)
    kept = np.flatnonzero(trust > _LEAST_TRUST)
    kept = kept[_spread_order(x[kept], y[kept], cornerness[y[kept], x[kept]], cell)][:quota]
    x, y, contrast = x[kept], y[kept], contrast[kept, None]
    template = template[kept] / contrast

    changes = np.stack([_windows(dx, x, y), _windows(dy, x, y)], axis=1) / contrast[..., None]
    changes -= changes @ template[..., None] * template[:, None]
    (xx, xy), (_, yy) = (changes @ changes.swapaxes(1, 2)).transpose(1, 2, 0)
    turns = rotations(np.arctan2(2 * xy, xx - yy) / 2)
    changes = turns.swapaxes(1, 2) @ changes
    slopes = np.linalg.norm(changes, axis=2).clip(0.01, 100)

    blocks = np.zeros(len(kept), BLOCK)
    blocks["filters"] = _as_filters(np.hstack([template[:, None], changes / slopes[..., None]]))
    blocks["x"], blocks["y"] = project(raster.to_own, np.column_stack([x, y]) + 4.5).T
    blocks["axis"], blocks["slopes"] = turns[..., 0], slopes
    blocks["trust"] = trust[kept]
    return blocks
