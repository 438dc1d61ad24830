"""Upright binary descriptors of given points."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.features.patterns import Pattern, as_pattern
from cornersmith.runtime.geometry.points import Points, point_array
from cornersmith.runtime.io.atomic import StrPath
from cornersmith.runtime.io.gray import ImageLike, as_pixels
from cornersmith.runtime.native import backend_code, c_image, workspace

_OPTIONS = ffi.typeof("cs_brief_options *")
_TESTS = ffi.typeof("cs_test[]")
_POINTS = ffi.typeof("cs_point[]")
_BYTES = ffi.typeof("uint8_t[]")


@dataclass(frozen=True, eq=False)
class Descriptions:
    """The points that had room for a patch, in the order given, and their descriptors.

    Attributes:
        xy: (M, 2) float32.
        descriptors: (M, bits / 8) uint8.
        valid: (N,) bool, one for each point given: false if it was too near the border.
    """

    xy: NDArray[np.float32]
    descriptors: NDArray[np.uint8]
    valid: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.xy)


def brief(
    image: ImageLike,
    points: Points,
    bits: int | None = None,
    pattern: Pattern | StrPath = "gaussian",
    *,
    patch_size: int = 48,
    seed: int = 0,
    backend: str = "auto",
) -> Descriptions:
    """Describe points with BRIEF (Calonder et al., 2010), which does not turn or scale.

    Args:
        image: A 2-D uint8 or uint16 array with any strides, a PIL image or a path.
        points: `Corners`, `Features` or (N, 2) positions, which are rounded to pixels. Those
            closer to the border than the pattern reaches, plus 4 for smoothing, are left out.
        bits: 128, 256, 512 or another multiple of 64. None means 256, or all of a `Pattern`.
        pattern: The paper's "uniform", "gaussian", "local", "polar" or "centre"; or "learned",
            a `Pattern` or its file.
        patch_size: The side of the square that the paper's patterns are drawn from.
        seed: Fixes that draw. Descriptors match only if their patterns are the same.
        backend: One of `backends()`. All give the same result.
    """
    view, pixels = c_image(as_pixels(image))
    tests = as_pattern(pattern, bits, patch_size, seed).tests
    xy = point_array(points, "points").reshape(-1, 2)
    reach = int(np.abs(tests).max())
    margin = reach + lib.CS_BRIEF_BLUR
    x, y = (nearest := np.floor(xy + 0.5)).T
    valid = (x >= margin) & (x < view.width - margin) & (y >= margin) & (y < len(pixels) - margin)
    centres = nearest.compress(valid, axis=0).astype(np.int32)
    descriptors = np.empty((len(centres), len(tests) // 8), np.uint8)
    fields = (backend_code(backend), ffi.from_buffer(_TESTS, tests), len(tests), reach)
    options = ffi.new(_OPTIONS, fields)
    lib.cs_brief(
        view,
        options,
        ffi.from_buffer(_POINTS, centres),
        len(centres),
        workspace(lib.cs_brief_workspace(view, options, len(centres))),
        ffi.from_buffer(_BYTES, descriptors),
    )
    return Descriptions(xy.compress(valid, axis=0).astype(np.float32), descriptors, valid)
