"""Runs the compiled scan over an image, in strips where it is large or shared between threads."""

from typing import Any

import numpy as np

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.detection.corners import Corners
from cornersmith.runtime.native import workspace

# A strip gets room for a corner at every pixel, so that it cannot overflow. This bounds the room.
_MAX_STRIP_PIXELS = 1 << 22
# A smaller share is done before another thread has woken.
_MIN_STRIP_PIXELS = 1 << 18
_STRIPS_PER_THREAD = 2
_OPTIONS = ffi.typeof("cs_detect_options *")
_POINTS = ffi.typeof("cs_point[]")
_SCORES = ffi.typeof("int32_t[]")
_POINTER_TO_POINTS = ffi.typeof("cs_point *")
_POINTER_TO_SCORES = ffi.typeof("int32_t *")


def _scan_strip(
    detector: Any, image: Any, options: tuple[Any, ...], top: int, bottom: int, quota: int | None
) -> Corners:
    width = image.width
    capacity = width * (bottom - top)
    if quota is None or quota >= capacity:
        run, size = lib.cs_detect, lib.cs_detect_workspace(width, image.bits)
    else:
        run, size = lib.cs_detect_best, lib.cs_detect_best_workspace(width, image.bits, quota)
        capacity = quota
    memory = workspace(12 * capacity + size)
    points = ffi.cast(_POINTER_TO_POINTS, memory)
    scores = ffi.cast(_POINTER_TO_SCORES, memory + 8 * capacity)
    strip = ffi.new(_OPTIONS, (*options, top, image.height - bottom))
    count = run(detector, image, strip, memory + 12 * capacity, points, scores, capacity)
    xy, score = np.empty((count, 2), np.int32), np.empty(count, np.int32)
    ffi.memmove(xy, points, 8 * count)
    ffi.memmove(score, scores, 4 * count)
    return Corners(xy, score)


def scan(
    detector: Any, image: Any, options: tuple[Any, ...], quota: int | None, threads: int
) -> Corners:
    """Return all corners of a `cs_image`, or the `quota` best.

    `options` holds the fields of `cs_detect_options` up to the mask's stride.
    """
    height = image.height
    pixels = image.width * height
    strips = -(-pixels // _MAX_STRIP_PIXELS)
    if threads > 1:
        strips = max(strips, min(threads * _STRIPS_PER_THREAD, pixels // _MIN_STRIP_PIXELS))
    if strips <= 1:
        return _scan_strip(detector, image, options, 0, height, quota)

    from cornersmith.runtime.threads import map_in_threads  # slow to import, and seldom needed

    def scan_strip(index: int) -> Corners:
        top, bottom = index * height // strips, (index + 1) * height // strips
        return _scan_strip(detector, image, options, top, bottom, quota)

    parts = map_in_threads(scan_strip, range(strips), threads)
    corners = Corners(
        np.concatenate([part.xy for part in parts]), np.concatenate([part.score for part in parts])
    )
    return corners if quota is None else select(corners, image, quota, spread=False)


def select(corners: Corners, image: Any, quota: int, *, spread: bool) -> Corners:
    """Return `quota` of the corners: the best, or an even cover. It overwrites `corners`."""
    if len(corners) <= quota:
        return corners
    count = lib.cs_select_corners(
        image,
        ffi.from_buffer(_POINTS, corners.xy),
        ffi.from_buffer(_SCORES, corners.score),
        len(corners),
        quota,
        workspace(lib.cs_spread_workspace(image.width)) if spread else ffi.NULL,
    )
    return Corners(corners.xy[:count].copy(), corners.score[:count].copy())
