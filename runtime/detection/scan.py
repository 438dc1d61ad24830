"""Runs the compiled scan over an image, in strips where it is large or shared between threads."""

import threading
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.detection.corners import Corners
from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.native import address, workspace
from cornersmith.runtime.threads import map_in_threads

# A strip gets room for a corner at every pixel, so that it cannot overflow. This bounds the room.
_MAX_STRIP_PIXELS = 1 << 22
# A smaller share is done before another thread has woken.
_MIN_STRIP_PIXELS = 1 << 17
_NO_QUOTA = -1
_NULL = ffi.NULL
_POINTS = ffi.typeof("cs_point[]")
_SCORES = ffi.typeof("int32_t[]")
_detect_view = lib.cs_detect_view

# The cs_detector, the image, the mask, the back end, the suppression and the number of threads.
# It is no named tuple, which would add a tenth to a small call.
Search: TypeAlias = "tuple[Any, Pixels, Pixels | None, int, int, int]"


class _Room(threading.local):
    """A thread's `cs_room`. It is kept, since making it outweighs a small scan."""

    def __init__(self) -> None:
        self.grow(0, 0)

    def grow(self, workspace_size: int, capacity: int) -> None:
        xy, score = np.empty((capacity, 2), np.int32), np.empty(capacity, np.int32)
        memory = ffi.from_buffer(np.empty(workspace_size, np.uint8))
        points, scores = ffi.from_buffer(_POINTS, xy), ffi.from_buffer(_SCORES, score)
        room = ffi.new("cs_room *", (memory, points, scores, workspace_size, capacity))
        self.parts = room, xy, score, memory  # in one step, which an interrupt cannot split


_thread = _Room()


def scan(
    search: Search, threshold: int, quota: int = _NO_QUOTA, rows: tuple[int, int] | None = None
) -> Corners:
    """Return all corners or the `quota` best, of the image or of a range of its `rows`."""
    detector, pixels, mask, backend, suppression, threads = search
    height, width = pixels.shape
    largest = _MAX_STRIP_PIXELS if threads == 1 else 2 * _MIN_STRIP_PIXELS
    if rows is None and width * height > largest:
        return _scan_strips(search, threshold, quota)
    top, bottom = rows or (0, height)
    down, across = pixels.strides
    allowed, mask_stride = (_NULL, 0) if mask is None else (address(mask), mask.strides[0])
    while True:
        room, xy, score, _ = _thread.parts
        count = _detect_view(
            detector, room, address(pixels), width, height, down, across, pixels.itemsize,
            top, bottom, threshold, quota, backend, suppression, allowed, mask_stride,
        )  # fmt: skip
        if count >= 0:
            return Corners(xy[:count].copy(), score[:count].copy())
        _thread.grow(room.wanted_workspace_size, room.wanted_capacity)


def _strips(height: int, width: int, threads: int, quota: int) -> list[tuple[int, int]]:
    """Cut the rows into ranges.

    They shrink, so that threads finish together even if one starts late or runs slowly. With a
    quota they are few and equal instead, since each must fill it before its threshold rises.
    """
    fewest, most = (max(1, area // width) for area in (_MIN_STRIP_PIXELS, _MAX_STRIP_PIXELS))
    shrinks = threads > 1 and quota == _NO_QUOTA
    strips, top = [], 0
    while left := height - top:
        rows = max(fewest, left // (threads + 1) if shrinks else -(-height // threads))
        bottom = top + min(most, rows if left - rows >= fewest else left)
        strips.append((top, bottom))
        top = bottom
    return strips


def _scan_strips(search: Search, threshold: int, quota: int) -> Corners:
    _, pixels, *_, threads = search
    height, width = pixels.shape
    strips = _strips(height, width, threads, quota)
    parts = map_in_threads(partial(scan, search, threshold, quota), strips, threads)
    corners = Corners(
        np.concatenate([part.xy for part in parts]), np.concatenate([part.score for part in parts])
    )
    return corners if quota == _NO_QUOTA else select(corners, pixels, quota, spread=False)


def select(corners: Corners, pixels: Pixels, quota: int, *, spread: bool) -> Corners:
    """Return `quota` of the corners: the best, or an even cover. It overwrites `corners`."""
    if len(corners) <= quota:
        return corners
    height, width = pixels.shape
    count = lib.cs_select_corners(
        [(_NULL, 0, width, height, 8 * pixels.itemsize)],  # it reads no pixel
        ffi.from_buffer(_POINTS, corners.xy),
        ffi.from_buffer(_SCORES, corners.score),
        len(corners),
        quota,
        workspace(lib.cs_spread_workspace(width)) if spread else _NULL,
    )
    return Corners(corners.xy[:count].copy(), corners.score[:count].copy())
