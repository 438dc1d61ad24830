"""Oriented corners on a pyramid, with steered binary descriptors."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.arguments import as_mask, whole_number
from cornersmith.runtime.detection.detector import Detector
from cornersmith.runtime.detection.spacing import spacing_for
from cornersmith.runtime.features.features import Features
from cornersmith.runtime.features.patterns import Pattern, as_pattern, learned
from cornersmith.runtime.geometry.points import Points
from cornersmith.runtime.io.atomic import StrPath
from cornersmith.runtime.io.gray import ImageLike, as_pixels
from cornersmith.runtime.native import BEST_BACKEND, backend_code, c_image, workspace

LEVELS = 7
MAX_FEATURES = 10_000_000
_MAX_LEVELS: int = lib.CS_ORB_MAX_LEVELS
_OPTIONS = ffi.typeof("cs_orb_options *")
_FEATURES = ffi.typeof("cs_features *")
_FLOATS, _INTS, _BYTES = map(ffi.typeof, ("float[]", "int32_t[]", "uint8_t[]"))
_FLOAT32, _INT32, _UINT8 = map(np.dtype, (np.float32, np.int32, np.uint8))
_FAST9 = Detector.named("fast9")
_empty, _from_buffer, _new = np.empty, ffi.from_buffer, ffi.new


def orb(
    image: ImageLike,
    max_features: int = 500,
    *,
    mask: ImageLike | None = None,
    spread: bool = True,
    levels: int = LEVELS,
    threshold: int | None = None,
    min_distance: float | None = None,
    avoid: Points | None = None,
    pattern: Pattern | StrPath | None = None,
    detector: Detector | None = None,
    backend: str = "auto",
) -> Features:
    """Find and describe the ORB features of a gray image (Rublee et al., 2011).

    The descriptors match each other, and not those of OpenCV, whose tests differ.

    Args:
        image: A 2-D uint8 or uint16 array with any strides, a PIL image or a path.
        max_features: Return this many, or all if the image has fewer.
        mask: Zero where no feature is wanted. It applies before the quota.
        spread: Favour corners in sparse regions. False favours strength wherever it lies.
        levels: The most pyramid levels to use. Each is 3/4 the size of the last.
        threshold: A floor for the detector's threshold, in the image's units.
        min_distance: Keep features this many pixels apart, whatever their levels.
        avoid: (N, 2) points to keep `min_distance` from, or 10 pixels if that is None.
        pattern: The tests: a `Pattern`, its file or its name. None is the shipped one.
        detector: Finds the candidates, in place of FAST-9.
        backend: One of `backends()`. All give the same result.
    """
    view, pixels = c_image(as_pixels(image))
    if detector is None:
        detector = _FAST9
    elif not isinstance(detector, Detector):
        raise TypeError(f"detector must be a Detector, as from compile_tree, not {detector!r}")
    tests = learned() if pattern is None else as_pattern(pattern)
    quota = _quota(whole_number("max_features", max_features, 0), pixels.size)
    code, levels = backend_code(backend), whole_number("levels", levels, 1, _MAX_LEVELS)
    fields = (code, tests.steered, levels, quota, candidates_for(quota), bool(spread))
    options = _new(_OPTIONS, fields)
    if threshold is not None:
        options.threshold = whole_number("threshold", threshold, 0, (1 << view.bits) - 1)
    if mask is not None:
        mask_view, mask = c_image(as_mask(mask, pixels.shape))
        options.mask, options.mask_stride = mask_view.pixels, mask_view.stride
    if spacing := spacing_for(min_distance, avoid, pixels.shape):
        options.min_distance = spacing.rule.distance
        options.avoid, options.avoid_count = spacing.rule.avoid, spacing.rule.avoid_count
        options.candidates = min(2 * spacing.likely_needed(options.quota), pixels.size)
    return _extract(detector, view, options, None)


def orb_with_patches(image: ImageLike, max_features: int) -> tuple[Features, NDArray[np.uint8]]:
    """Return `orb`'s features, and the smoothed patch of each, which `Pattern.places` indexes."""
    view, pixels = c_image(as_pixels(image))
    tests = Pattern.named("gaussian", 64)
    quota = _quota(max_features, pixels.size)
    options = _new(
        _OPTIONS, (BEST_BACKEND, tests.steered, LEVELS, quota, candidates_for(quota), True)
    )
    patches = np.empty((quota, lib.CS_ORB_PATCH_BYTES), np.uint8)
    features = _extract(_FAST9, view, options, patches)
    return features, patches[: len(features)]


def candidates_for(quota: int) -> int:
    """Return how many corners the final ranking chooses from. More match no better."""
    return quota * 7 // 5 + 16


def _quota(max_features: int, area: int) -> int:
    # At most a quarter of each level's pixels are peaks, and the levels add up to 16/7 images.
    quota = min(max_features, area * 4 // 7)
    if quota > MAX_FEATURES:
        raise ValueError(f"max_features must be at most {MAX_FEATURES:,}, not {max_features:,}")
    return quota


def _extract(
    detector: Detector, view: Any, options: Any, patches: NDArray[np.uint8] | None
) -> Features:
    quota = options.quota
    xy, level = _empty((quota, 2), _FLOAT32), _empty(quota, _INT32)
    angle, scale, score = _empty(quota, _FLOAT32), _empty(quota, _FLOAT32), _empty(quota, _FLOAT32)
    descriptors = _empty((quota, options.pattern.bits // 8), _UINT8)
    pointers = (
        _from_buffer(_FLOATS, xy),
        _from_buffer(_FLOATS, angle),
        _from_buffer(_INTS, level),
        _from_buffer(_FLOATS, scale),
        _from_buffer(_FLOATS, score),
        _from_buffer(_BYTES, descriptors),
        ffi.NULL if patches is None else _from_buffer(_BYTES, patches),
    )
    arrays: tuple[NDArray[Any], ...] = (xy, angle, level, scale, score, descriptors)
    out = _new(_FEATURES, pointers)
    while True:
        memory = workspace(lib.cs_orb_workspace(view, options))
        count = lib.cs_orb(detector._kernels, view, options, memory, out)
        if count == quota:
            return Features(*arrays)
        if out.exhausted:
            return Features(*[array[:count].copy() for array in arrays])
        options.candidates *= 4 if options.min_distance else 2
