"""The reference picture, at any resolution."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cornersmith.evaluation.warps import affine
from cornersmith.runtime.arguments import as_mask
from cornersmith.runtime.io.gray import ImageLike, as_pixels
from cornersmith.runtime.io.images import read_alpha
from cornersmith.runtime.targets.records import own_unit

Plane: TypeAlias = NDArray[np.float32]
Matrix: TypeAlias = NDArray[np.float64]

MIN_SIDE = 24
_WORKING_EXTENT = 900  # no layer or view needs more
_SPREAD = 50  # the standard deviation that a reference is scaled to
_LEAST_SPREAD = 1.0  # in 8-bit levels
_GRAIN = 5.0  # a spread up to this may be only noise, which shrinking averages away
_BLANK = "the picture is blank: a target needs detail, such as a photo or lettering"


@dataclass(frozen=True)
class Raster:
    """The reference at one resolution."""

    pixels: Plane
    cover: Plane  # the share of each pixel that belongs to the target
    to_own: Matrix  # from these pixels to the target's own coordinates

    @property
    def step(self) -> float:
        return float(self.to_own[0, 0])

    def with_step(self, step: float) -> Raster:
        """Resample, about the centre, so that pixels are `step` apart."""
        ratio = step / self.step
        old = np.array(self.pixels.shape[::-1])
        new = np.maximum((old / ratio + 1e-6).astype(int), 1)
        corner = np.maximum(old - new * ratio, 0) / 2
        size, box = tuple(new.tolist()), (*corner, *(old - corner))

        def resized(plane: Plane, method: Image.Resampling) -> Plane:
            return np.asarray(Image.fromarray(plane).resize(size, method, box))

        whole = self.cover.min() == 1
        return Raster(
            resized(self.pixels, Image.Resampling.BICUBIC),
            np.ones(size[::-1], np.float32)
            if whole
            else resized(self.cover, Image.Resampling.BILINEAR),
            self.to_own @ affine(ratio, corner + (ratio - 1) / 2),
        )


@dataclass(frozen=True)
class Reference:
    """A target's picture, with a standard brightness and contrast."""

    size: tuple[int, int]
    bounds: tuple[float, float, float, float]  # of the mask, in the target's own coordinates
    octaves: list[Raster]  # finest first
    extent: float  # the square root of the target's area, in its own units
    contrast: float  # of the original, relative to the standard

    @property
    def finest_step(self) -> float:
        return self.octaves[0].step

    @property
    def filled(self) -> float:
        """The share of its bounds that the target covers."""
        left, top, right, bottom = self.bounds
        return self.extent**2 / ((right - left) * (bottom - top))

    def raster(self, step: float) -> Raster:
        """Return the picture with pixels `step` apart."""
        finer = [each for each in self.octaves if each.step * 1.5 <= step] or self.octaves[:1]
        return finer[-1].with_step(step)


def read_reference(image: ImageLike, mask: ImageLike | None) -> Reference:
    """Check a picture and its mask, and prepare them for training."""
    pixels = as_pixels(image)
    height, width = pixels.shape
    inside = read_alpha(image) if mask is None else as_mask(mask, pixels.shape) != 0
    if min(width, height) < MIN_SIDE:
        raise ValueError(
            f"the picture is too small at {width}x{height}: a target needs {MIN_SIDE} pixels a side"
        )
    area = pixels.size if inside is None else np.count_nonzero(inside)
    if area < MIN_SIDE**2:
        raise ValueError(f"the mask leaves too little of the picture: {area} pixels")

    first = np.zeros(2, int)
    if inside is not None:
        rows, columns = np.flatnonzero(inside.any(axis=1)), np.flatnonzero(inside.any(axis=0))
        box = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        pixels, inside, first = pixels[box], inside[box], np.array([columns[0], rows[0]])
    unit = own_unit((width, height))
    corner = (first - np.array([width, height]) / 2) / unit
    (left, top), (right, bottom) = corner, corner + np.array(pixels.shape[::-1]) / unit
    bounds = float(left), float(top), float(right), float(bottom)

    shrink = max(
        1, min(int(pixels.size**0.5 / _WORKING_EXTENT + 0.5), min(pixels.shape) // MIN_SIDE)
    )
    plane = _block_means(pixels, shrink)
    cover = np.ones_like(plane) if inside is None else _block_means(inside, shrink)
    values = plane[cover >= cover.max()]
    mean, spread = values.mean(), float(values.std())
    if spread < _LEAST_SPREAD:
        raise ValueError(_BLANK)
    plane = np.where(cover >= cover.max(), (plane - mean) * (_SPREAD / spread), np.float32(0))

    octaves = [Raster(plane, cover, affine(shrink / unit, corner + shrink / 2 / unit))]
    while min(octaves[-1].pixels.shape) >= 2 * MIN_SIDE:
        octaves.append(octaves[-1].with_step(2 * octaves[-1].step))
    if spread < _GRAIN and octaves[-1].pixels.std() < _SPREAD / 4:
        raise ValueError(_BLANK)
    levels = 255 / np.ptp(values) if pixels.itemsize == 2 else 1
    return Reference(
        (width, height),
        bounds,
        octaves,
        area**0.5 / unit,
        float(spread * levels / _SPREAD),
    )


def _block_means(values: NDArray[Any], side: int) -> Plane:
    height, width = (length // side for length in values.shape)
    rows = values[: height * side, : width * side].reshape(height, side, -1).sum(1, np.float32)
    return np.asarray(sum(rows[:, i::side] for i in range(side)) / side**2, np.float32)
