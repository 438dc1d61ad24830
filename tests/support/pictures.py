"""Real and drawn pictures for tests."""

from functools import cache

import numpy as np
import skimage.data

import cornersmith as cs


@cache
def photo(name):
    """Return one of scikit-image's bundled photos, in gray and read-only."""
    pixels = getattr(skimage.data, name)()
    gray = cs.to_gray(pixels, "rgb") if pixels.ndim == 3 else pixels
    gray.flags.writeable = False
    return gray


def speckle(height, width, seed=0, dtype=np.uint8):
    """Return noise with a few levels that include both extremes, so ties and saturation abound."""
    rng = np.random.default_rng(seed)
    top = np.iinfo(dtype).max
    levels = np.array([0, 1, top - 1, top, *rng.integers(0, top, 3)], dtype)
    pixels = rng.choice(levels, (height, width))
    varied = rng.random(pixels.shape) < 0.2
    return np.where(varied, rng.integers(0, top, pixels.shape, dtype), pixels)


GLARES = {
    "lamp": (np.s_[20:70, 20:70], 60000, 500),
    "saturated": (np.s_[:90], 65535, 1),
    "padding": (np.s_[:, -80:], 0, 1),
}


def with_glare(image, kind):
    """Return an 8-bit picture in a sliver of 16 bits, with a part of it far outside that."""
    part, level, noise = GLARES[kind]
    wide = image.astype(np.uint16) * 2 + 20000
    wide[part] = level + np.random.default_rng(0).integers(noise, size=wide[part].shape)
    return wide
