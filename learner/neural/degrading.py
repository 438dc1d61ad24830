"""What a poor camera does to a picture."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.photometric import random_photometric
from cornersmith.learner.neural.shapes import smooth_field

_LONGEST_SMEAR = 3  # pixels each way


def degraded(
    image: NDArray[Any], rng: np.random.Generator, *, noise: float = 15, blur: float = 1
) -> NDArray[np.uint8]:
    """Add shadows, a change of light, motion blur, defocus, sensor noise and speckle.

    `noise` and `blur` are the largest sigmas, in gray levels and in pixels.
    """
    shadows = smooth_field(rng, image.shape, rng.uniform(20, 80)).clip(0, 1)
    light = _smeared(image * (1 - rng.uniform(0, 0.5) * shadows), rng)
    pixels = random_photometric(
        light, rng, gain=(0.5, 1.2), gamma=(0.7, 1.4), blur=(0, blur), noise=(0, noise)
    )
    specks = rng.integers(0, pixels.size, int(pixels.size * rng.uniform(0, noise) / 5000))
    pixels.flat[specks] = 255 * rng.integers(0, 2, len(specks))
    return pixels


def _smeared(light: NDArray[Any], rng: np.random.Generator) -> NDArray[Any]:
    reach, heading = int(rng.integers(0, _LONGEST_SMEAR + 1)), rng.uniform(0, np.pi)
    steps = np.arange(-reach, reach + 1)
    weights = np.exp(-2 * (steps / max(reach, 1)) ** 2).astype(np.float32)
    places = reach + np.rint(np.outer(steps, [np.sin(heading), np.cos(heading)])).astype(int)
    padded, (height, width) = np.pad(light, reach, "edge"), light.shape
    total = np.zeros(light.shape, np.float32)
    for (y, x), weight in zip(places, weights / weights.sum(), strict=True):
        total += weight * padded[y : y + height, x : x + width]
    return total
