"""Runs the compiled scan over an image, in strips where it is large or shared between threads."""

import threading
from functools import lru_cache
from typing import Any

import numpy as np

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.detection.corners import Corners
from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.native import workspace

# A strip gets room for a corner at every pixel, so that it cannot overflow. This bounds the room.
_MAX_STRIP_PIXELS = 1 << 22
# A smaller share is done before another thread has woken.
_MIN_STRIP_PIXELS = 1 << 18
_STRIPS_PER_THREAD = 2
_POINTS = ffi.typeof("cs_point[]")
_SCORES = ffi.typeof("int32_t[]")

Rules = tuple[int, int, tuple[Any, int]]  # the back end, the suppression, a mask and its stride


class _Room(threading.local):
    """Where C writes a thread's corners. Its views are kept: making them outweighs a small scan."""

    def __init__(self) -> None:
        self.grow(0)

    def grow(self, capacity: int) -> None:
        xy, score = np.empty((capacity, 2), np.int32), np.empty(capacity, np.int32)
        self.views = xy, score, ffi.from_buffer(_POINTS, xy), ffi.from_buffer(_SCORES, score)


_room = _Room()
_workspace_size = lru_cache(64)(lib.cs_detect_workspace)


def scan_packed(
    detector: Any, pixels: Pixels, backend: int, threshold: int, suppression: int
) -> Corners | None:
    """Scan a usual 8-bit frame, or return None for any other, or if this thread has no room yet.

    It builds no structs and so takes half the Python of `scan`, which in a small or smooth frame
    outweighs the C.
    """
    height, width = pixels.shape
    xy, score, points, scores = _room.views
    capacity = width * height
    if pixels.strides != (width, 1) or pixels.itemsize != 1 or not 0 < capacity <= len(score):
        return None
    address, memory = ffi.from_buffer(pixels), workspace(_workspace_size(width, 8))
    count = lib.cs_detect_packed(
        detector, address, width, height, backend, threshold, suppression, memory,
        points, scores, capacity,
    )  # fmt: skip
    return Corners(xy[:count].copy(), score[:count].copy())


def _scan_strip(
    detector: Any, image: Any, options: tuple[Any, ...], width: int, rows: int, quota: int | None
) -> Corners:
    capacity = width * rows
    if quota is None or quota >= capacity:
        run, size = lib.cs_detect, _workspace_size(width, image.bits)
    else:
        run, size = lib.cs_detect_best, lib.cs_detect_best_workspace(width, image.bits, quota)
        capacity = quota
    xy, score, points, scores = _room.views
    if len(score) < capacity:
        _room.grow(capacity)
        xy, score, points, scores = _room.views
    count = run(detector, image, [options], workspace(size), points, scores, capacity)
    return Corners(xy[:count].copy(), score[:count].copy())


def scan(
    detector: Any, image: Any, rules: Rules, threads: int, threshold: int, quota: int | None = None
) -> Corners:
    """Return all corners of a `cs_image`, or the `quota` best."""
    backend, suppression, (mask, mask_stride) = rules
    options = (backend, threshold, suppression, mask, mask_stride)  # as in cs_detect_options
    width, height = image.width, image.height
    if threads == 1 and width * height <= _MAX_STRIP_PIXELS:
        return _scan_strip(detector, image, options, width, height, quota)
    return _scan_strips(detector, image, options, threads, quota)


def _scan_strips(
    detector: Any, image: Any, options: tuple[Any, ...], threads: int, quota: int | None
) -> Corners:
    from cornersmith.runtime.threads import map_in_threads  # slow to import, and seldom needed

    width, height = image.width, image.height
    shares = min(threads * _STRIPS_PER_THREAD, width * height // _MIN_STRIP_PIXELS)
    strips = max(1, -(-width * height // _MAX_STRIP_PIXELS), shares if threads > 1 else 1)
    if strips == 1:
        return _scan_strip(detector, image, options, width, height, quota)

    def scan_strip(index: int) -> Corners:
        top, bottom = index * height // strips, (index + 1) * height // strips
        skips = (top, height - bottom)
        return _scan_strip(detector, image, options + skips, width, bottom - top, quota)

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
