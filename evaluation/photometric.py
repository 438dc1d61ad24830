"""Changes of light, focus and noise. Gray levels are those of 8 bits, whatever the depth."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.warps import Span
from cornersmith.runtime.io.gray import Pixels

Light = NDArray[np.floating[Any]]


def levels(image: NDArray[Any]) -> Light:
    """Return a picture as floats from 0 to 255. A 16-bit one is stretched over its actual range."""
    light = image.astype(np.float32)
    if image.dtype == np.uint16 and image.size:
        light -= light.min()
        light *= 255 / max(1.0, float(light.max()))
    return light


def quantised(light: NDArray[Any]) -> NDArray[np.uint8]:
    pixels: NDArray[np.uint8] = np.rint(light).clip(0, 255).astype(np.uint8)
    return pixels


def eight_bit(image: Pixels) -> NDArray[np.uint8]:
    """Return an 8-bit picture as it is, and a 16-bit one stretched to 8 bits."""
    return np.ascontiguousarray(
        image if image.itemsize == 1 else quantised(levels(image)), np.uint8
    )


def blurred(light: Light, sigma: float) -> NDArray[np.float32]:
    """Convolve with a Gaussian, mirroring at the borders."""
    if sigma <= 0:
        return np.asarray(light, np.float32)
    reach = int(np.ceil(3 * sigma))
    bell = np.exp(-0.5 * (np.arange(-reach, reach + 1) / sigma) ** 2)
    taps = (bell / bell.sum()).astype(np.float32)
    height, width = light.shape
    padded = np.pad(light, reach, "symmetric")
    rows = np.zeros((height, width + 2 * reach), np.float32)
    for top, tap in enumerate(taps):
        rows += tap * padded[top : top + height]
    total = np.zeros(light.shape, np.float32)
    for left, tap in enumerate(taps):
        total += tap * rows[:, left : left + width]
    return total


def add_noise(image: NDArray[Any], sigma: float, rng: np.random.Generator) -> NDArray[np.uint8]:
    """Add Gaussian noise of `sigma` gray levels, and round to 8 bits."""
    return quantised(levels(image) + sigma * rng.standard_normal(image.shape, np.float32))


def random_photometric(
    image: NDArray[Any],
    rng: np.random.Generator,
    *,
    gain: Span = (0.7, 1.15),
    gamma: Span = (0.8, 1.25),
    shade: Span = (0, 0.25),
    blur: Span = (0, 1.2),
    noise: Span = (0.5, 3),
) -> NDArray[np.uint8]:
    """Return a picture as another exposure might show it. Each range is sampled evenly.

    Args:
        image: uint8, uint16, or floats from 0 to 255.
        rng: The source of all randomness.
        gain: A factor on all the light.
        gamma: The exponent of the tone curve.
        shade: The share of light lost at the dark side of the frame.
        blur: Sigma of the defocus, in pixels.
        noise: Sigma of the sensor's noise, in gray levels.
    """
    heading = rng.uniform(0, 2 * np.pi)
    ys, xs = (np.arange(side, dtype=np.float32) for side in image.shape)
    ramp = xs * float(np.cos(heading)) + ys[:, None] * float(np.sin(heading))
    ramp = (ramp - ramp.min()) / max(1.0, float(np.ptp(ramp)))
    toned = 255 * (levels(image).clip(0) / 255) ** rng.uniform(*gamma)
    lit = toned * rng.uniform(*gain) * (1 - rng.uniform(*shade) * ramp)
    return add_noise(blurred(lit, rng.uniform(*blur)), rng.uniform(*noise), rng)
