"""The pixels that a tree may ask about, as (dx, dy) from the centre."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np

Offset = tuple[int, int]

MAX_RADIUS = 7


def disc(radius: float) -> tuple[Offset, ...]:
    """Return the offsets at most `radius` from the centre, nearest first."""
    if not 1 <= radius <= MAX_RADIUS:
        raise ValueError(f"the radius must be from 1 to {MAX_RADIUS}, not {radius}")
    span = range(-MAX_RADIUS, MAX_RADIUS + 1)
    by_distance = sorted((dx * dx + dy * dy, dy, dx) for dx in span for dy in span)
    return tuple((dx, dy) for square, dy, dx in by_distance if 0 < square <= radius * radius)


def reach(offsets: Iterable[Offset]) -> int:
    """Return how far the offsets extend along either axis."""
    return max(max(abs(dx), abs(dy)) for dx, dy in offsets)


def checked_offsets(offsets: Sequence[Any]) -> tuple[Offset, ...]:
    """Return distinct offsets as pairs of ints, or raise."""
    checked: dict[Offset, None] = {}
    for index, offset in enumerate(offsets):
        is_pair = isinstance(offset, list | tuple | np.ndarray) and len(offset) == 2
        if not is_pair or any(type(d) is bool or not isinstance(d, Integral) for d in offset):
            raise ValueError(f"offset {index} must be two whole numbers, not {offset!r:.40}")
        pair = int(offset[0]), int(offset[1])
        if not 1 <= reach([pair]) <= MAX_RADIUS:
            raise ValueError(f"offset {index} must lie 1 to {MAX_RADIUS} pixels from the centre")
        if pair in checked:
            raise ValueError(f"offset {index} repeats {pair}")
        checked[pair] = None
    if not checked:
        raise ValueError("a tree needs at least one offset")
    return tuple(checked)
