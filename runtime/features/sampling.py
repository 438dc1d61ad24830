"""The five ways to draw tests in the BRIEF paper (Calonder et al., ECCV 2010), in its order."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

SAMPLINGS = ("uniform", "gaussian", "local", "polar", "centre")
_DRAWS = 1 << 13
_RINGS = 8


def _polar_grid(size: int, rings: int, spokes: int) -> NDArray[np.float64]:
    radii = size // 2 * np.arange(1, rings + 1) / rings
    # Turning each ring a little keeps the spokes from rounding to the same pixels.
    turns = (np.arange(spokes) + np.arange(rings)[:, None] * 0.382) / spokes
    points = radii[:, None] * np.exp(2j * np.pi * turns)
    return np.stack([points.real.ravel(), points.imag.ravel()], axis=1)


def _draw(name: str, bits: int, size: int, seed: int) -> NDArray[np.float64]:
    """Return many more (2, 2) pairs of points than are needed."""
    # Descriptors get stored, and only this generator's stream is the same in every NumPy.
    random = np.random.RandomState(seed)
    shape = (_DRAWS, 2, 2)
    if name == "uniform":
        return random.uniform(-size / 2, size / 2, shape)
    if name == "gaussian":
        return random.normal(0, size / 5, shape)
    if name == "local":
        return np.cumsum(random.normal(0, [[size / 5], [size / 10]], shape), axis=1)
    if name == "polar":
        grid = _polar_grid(size, _RINGS, 16)
        return grid[random.randint(len(grid), size=shape[:2], dtype=np.int32)]
    # One test for each point of the grid. A finer grid makes up for points that coincide.
    grids = (_polar_grid(size, _RINGS, bits // _RINGS), _polar_grid(size, size // 2, 2 * size))
    ends = np.concatenate([random.permutation(grid) for grid in grids])
    return np.stack([np.zeros_like(ends), ends], axis=1)


def sample_tests(
    name: str, bits: int, size: int, fits: Callable[[NDArray[Any]], NDArray[np.bool_]], seed: int
) -> NDArray[np.int8]:
    """Return (bits, 4) distinct tests for a patch `size` across, of points that `fits` allows."""
    pairs = np.rint(_draw(name, bits, size, seed)).astype(int)
    pairs = pairs[fits(pairs).all(axis=1) & (pairs[:, 0] != pairs[:, 1]).any(axis=1)]
    _, firsts = np.unique(np.sort(pairs @ (1, 1 << 10), axis=1), axis=0, return_index=True)
    if len(firsts) < bits:
        raise ValueError(f"a {name} pattern {size} pixels across has no room for {bits} tests")
    return np.asarray(pairs[np.sort(firsts)[:bits]].reshape(bits, 4), np.int8)
