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
_DOUBLES, _FLOATS, _POINTS = map(ffi.typeof, ("double[]", "float[]", "cs_point[]"))
_BOOL, _FLOAT32 = np.dtype(np.bool_), np.dtype(np.float32)
_UINT8, _INT32 = np.dtype(np.uint8), np.dtype(np.int32)
_empty, _from_buffer = np.empty, ffi.from_buffer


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
    view, _held = c_image(as_pixels(image))
    tests = as_pattern(pattern, bits, patch_size, seed)
    given, code = point_array(points, "points"), backend_code(backend)
    total, reach, bits = len(given), tests.reach, len(tests.tests)
    valid, xy = _empty(total, _BOOL), _empty((total, 2), _FLOAT32)
    centres = _from_buffer(_POINTS, _empty(2 * total, _INT32))
    c_given, c_kept = _from_buffer(_DOUBLES, given), _from_buffer(_FLOATS, xy)
    count = lib.cs_brief_points(view, reach, c_given, total, _from_buffer(valid), centres, c_kept)
    descriptors = _empty((count, bits // 8), _UINT8)
    if count:
        options = ffi.new(_OPTIONS, (code, tests.c_tests, bits, reach))
        memory = workspace(lib.cs_brief_workspace(view, options, count))
        lib.cs_brief(view, options, centres, count, memory, _from_buffer(descriptors))
    return Descriptions(xy if count == total else xy[:count].copy(), descriptors, valid)
