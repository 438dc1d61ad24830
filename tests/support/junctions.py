"""Drawn corners whose true positions are known."""

import numpy as np
from scipy.ndimage import gaussian_filter

_TILE = 32
_FINE = 8  # samples across a pixel


def junctions(kind, count, blur, noise, seed=0):
    """Return a column of tiles, each one's true corner, and whole-pixel starts up to 1.5 px off.

    A "checker" is two crossing edges, and a "wedge" is one of their four sectors.
    """
    rng = np.random.default_rng(seed)
    truth = _TILE / 2 + rng.uniform(-1, 0, (count, 2))
    fine = (np.arange(_TILE * _FINE, dtype=np.float32) + 0.5) / _FINE - 0.5
    tiles = []
    for x, y in truth:
        first = rng.uniform(0, 2 * np.pi)
        a, b = (
            np.cos(angle) * (fine - x) > np.sin(angle) * (y - fine[:, None])
            for angle in (first, first + np.radians(rng.uniform(60, 120)))
        )
        shape = a ^ b if kind == "checker" else a & b
        cover = shape.reshape(_TILE, _FINE, _TILE, _FINE).mean(axis=(1, 3))
        tiles.append(128 + rng.choice([-1, 1]) * rng.uniform(60, 200) * (cover - 0.5))
    image = gaussian_filter(np.array(tiles), (0, blur, blur)).reshape(-1, _TILE)
    image = (image + rng.normal(0, noise, image.shape)).round().clip(0, 255).astype(np.uint8)
    truth[:, 1] += _TILE * np.arange(count)
    return image, truth, (truth + rng.uniform(-1, 1, truth.shape)).round().astype(np.float32)
