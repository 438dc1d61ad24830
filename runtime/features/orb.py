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
from cornersmith.runtime.native import backend_code, c_image, workspace

LEVELS = 7
MAX_FEATURES = 10_000_000
_OPTIONS = ffi.typeof("cs_orb_options *")
_FEATURES = ffi.typeof("cs_features *")
_BYTES = ffi.typeof("char[]")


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
    if max(pixels.shape) > lib.CS_ORB_MAX_SIDE:
        raise ValueError(f"the image's sides must be at most {lib.CS_ORB_MAX_SIDE:,} pixels")
    if detector is None:
        detector = Detector.named("fast9")
    elif not isinstance(detector, Detector):
        raise TypeError(f"detector must be a Detector, as from compile_tree, not {detector!r}")
    tests = learned() if pattern is None else as_pattern(pattern)
    options = _options(tests, whole_number("max_features", max_features, 0), pixels.size)
    options.backend = backend_code(backend)
    options.levels = whole_number("levels", levels, 1, lib.CS_ORB_MAX_LEVELS)
    options.spread = bool(spread)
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
    options = _options(tests, max_features, pixels.size)
    patches = np.empty((options.quota, lib.CS_ORB_PATCH_BYTES), np.uint8)
    features = _extract(Detector.named("fast9"), view, options, patches)
    return features, patches[: len(features)]


def candidates_for(quota: int) -> int:
    """Return how many corners the final ranking chooses from. More match no better."""
    return quota * 7 // 5 + 16


def _options(pattern: Pattern, max_features: int, area: int) -> Any:
    # At most a quarter of each level's pixels are peaks, and the levels add up to 16/7 images.
    quota = min(max_features, area * 4 // 7)
    if quota > MAX_FEATURES:
        raise ValueError(f"max_features must be at most {MAX_FEATURES:,}, not {max_features:,}")
    fields = (backend_code("auto"), pattern.steered, LEVELS, quota, candidates_for(quota), True)
    return ffi.new(_OPTIONS, fields)


def _extract(
    detector: Detector, view: Any, options: Any, patches: NDArray[np.uint8] | None
) -> Features:
    quota = options.quota
    arrays: tuple[NDArray[Any], ...] = (
        np.empty((quota, 2), np.float32),
        np.empty(quota, np.float32),
        np.empty(quota, np.int32),
        np.empty(quota, np.float32),
        np.empty(quota, np.float32),
        np.empty((quota, options.pattern.bits // 8), np.uint8),
    )
    outputs = arrays if patches is None else (*arrays, patches)
    out = ffi.new(
        _FEATURES, [ffi.cast("void *", ffi.from_buffer(_BYTES, array)) for array in outputs]
    )
    while True:
        memory = workspace(lib.cs_orb_workspace(view, options))
        count = lib.cs_orb(detector._kernels, view, options, memory, out)
        if count == quota:
            return Features(*arrays)
        if out.exhausted:
            return Features(*(array[:count].copy() for array in arrays))
        options.candidates *= 4 if options.min_distance else 2
