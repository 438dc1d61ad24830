"""Counts ring patterns, which is all that training needs to know of its frames.

A pattern's code has one base-3 digit for each ring position, the lowest for position 0.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.codegen.trees.ring import RADIUS, RING
from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.native import backend_code, c_image

SIMILAR, DARKER, BRIGHTER = range(3)  # the digits
FLAT = 0  # the code of a ring that is all similar, as most are

_CHUNK = 1 << 18  # elements handled at a time, so that temporaries stay small on pure noise
_HALF = len(RING) // 2
_HALF_DIGITS = np.arange(3**_HALF)[:, None] // 3 ** np.arange(_HALF) % 3
_HALF_MASKS = [
    np.packbits(digit == _HALF_DIGITS, axis=1, bitorder="little")[:, 0].astype(np.uint16)
    for digit in (DARKER, BRIGHTER)
]


@dataclass(frozen=True, eq=False)
class PatternCounts:
    """Distinct pattern codes, ascending, and how often each was seen. `+` merges two."""

    codes: NDArray[np.uint32]
    counts: NDArray[np.unsignedinteger[Any]]

    @classmethod
    def of(cls, codes: NDArray[np.uint32]) -> "PatternCounts":
        """Count a list of codes."""
        distinct, counts = np.unique(codes, return_counts=True)
        return cls(distinct, counts.astype(np.uint64))

    @property
    def total(self) -> int:
        return int(self.counts.sum(dtype=np.uint64))

    def __add__(self, other: "PatternCounts") -> "PatternCounts":
        both = np.concatenate([self.codes, other.codes])
        both.sort(kind="stable")  # merges two sorted runs in linear time
        is_first = np.ones(len(both), bool)
        is_first[1:] = both[1:] != both[:-1]
        codes = both[is_first]
        counts = np.zeros(len(codes), np.uint64)
        for part in (self, other):
            counts[np.searchsorted(codes, part.codes)] += part.counts
        return PatternCounts(codes, counts)

    def chunks(self) -> Iterator["PatternCounts"]:
        for start in range(0, len(self.codes), _CHUNK):
            part = slice(start, start + _CHUNK)
            yield PatternCounts(self.codes[part], self.counts[part])


def masks(codes: NDArray[np.uint32]) -> tuple[NDArray[np.uint16], NDArray[np.uint16]]:
    """Return the masks of the darker and of the brighter ring pixels."""
    high = codes // 3**_HALF
    low = codes - high * 3**_HALF
    darker, brighter = (table.take(low) | table.take(high) << _HALF for table in _HALF_MASKS)
    return darker, brighter


def ring_count(pixels: Pixels) -> int:
    """Return how many pixels have a whole ring."""
    height, width = pixels.shape
    return max(0, int(height) - 2 * RADIUS) * max(0, int(width) - 2 * RADIUS)


class Tally:
    """Counts the patterns of a stream of frames, in memory that does not grow with its length.

    Each possible pattern has one byte, which counts modulo 256. The few patterns that are common
    enough to wrap it keep their carries in a sparse list.
    """

    def __init__(self, backend: str = "auto") -> None:
        self.pixels = 0
        self._backend = backend_code(backend)
        self._bytes = np.zeros(lib.CS_PATTERN_CODES, np.uint8)
        self._carried = PatternCounts.of(np.empty(0, np.uint32))
        self._pending = np.empty(2 * _CHUNK, np.uint32)
        self._pending_count = 0

    def add(self, pixels: Pixels, threshold: int) -> None:
        """Count a frame. `threshold` must lie in the range of its type."""
        if not ring_count(pixels):
            return
        self.pixels += ring_count(pixels)
        rows = _CHUNK // pixels.shape[1]
        for top in range(0, len(pixels) - 2 * RADIUS, rows):
            image, _held = c_image(pixels[top : top + rows + 2 * RADIUS])
            self._pending_count += lib.cs_count_patterns(
                self._backend,
                image,
                threshold,
                ffi.from_buffer("uint8_t[]", self._bytes),
                ffi.from_buffer("uint32_t[]", self._pending[self._pending_count :]),
            )
            if self._pending_count > _CHUNK:
                self._settle()

    def merge(self, other: PatternCounts) -> None:
        """Take in what another tally counted."""
        self.pixels += other.total
        sums = other.counts.astype(np.uint64) + self._bytes[other.codes]
        sums[other.codes == FLAT] = 0  # it is whatever the others leave
        self._bytes[other.codes] = sums & 255
        wraps = sums >= 256
        self._carried += PatternCounts(other.codes[wraps], sums[wraps] >> np.uint64(8))

    def counts(self) -> PatternCounts:
        """Return the counts so far. FLAT is always listed, if only with a count of 0."""
        self._settle()
        carried = self._carried
        # Every pattern to be listed gets a byte other than 0 for the moment.
        wrapped = np.append(carried.codes[self._bytes[carried.codes] == 0], np.uint32(FLAT))
        self._bytes[wrapped] = 1
        codes = np.empty(np.count_nonzero(self._bytes), np.uint32)
        counts: NDArray[Any] = np.empty(len(codes), np.uint64 if self.pixels >> 32 else np.uint32)
        filled = 0
        for start in range(0, len(self._bytes), _CHUNK):
            seen = start + np.flatnonzero(self._bytes[start : start + _CHUNK] != 0)
            part = slice(filled, filled + len(seen))
            codes[part], counts[part] = seen, self._bytes[seen]
            filled = part.stop
        self._bytes[wrapped] = 0
        counts[np.searchsorted(codes, wrapped)] = 0
        counts[np.searchsorted(codes, carried.codes)] += 256 * carried.counts
        counts[FLAT] = self.pixels - int(counts.sum(dtype=np.uint64))
        return PatternCounts(codes, counts)

    def _settle(self) -> None:
        self._carried += PatternCounts.of(self._pending[: self._pending_count])
        self._pending_count = 0
