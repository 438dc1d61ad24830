"""A fixed-size sample of the counted patterns, so that growing a tree takes constant time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import product
from operator import and_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.codegen.trees.ring import RING, arcs, positions
from cornersmith.learner.trees.patterns import FLAT, PatternCounts, masks

_DRAWS = 1 << 17
_PRIOR_FLAT = 4000


@dataclass(frozen=True, eq=False)
class Sample:
    """Patterns of equal weight, as masks, and `flat` more of the all-similar pattern."""

    darker: NDArray[np.unsignedinteger[Any]]
    brighter: NDArray[np.unsignedinteger[Any]]
    flat: float = 0

    @classmethod
    def of(cls, patterns: PatternCounts) -> "Sample":
        """Take every k-th pixel in order of code, which keeps each pattern's share to one draw."""
        flat = int(patterns.counts[:1][patterns.codes[:1] == FLAT].sum())
        varied = patterns.total - flat
        draws = min(_DRAWS, varied)
        step = varied / draws if draws else 1
        ranks = flat + ((np.arange(draws) + 0.5) * step).astype(np.int64)
        drawn = [np.empty(0, np.uint32)]
        passed = 0
        for chunk in patterns.chunks():
            ends = passed + chunk.counts.cumsum(dtype=np.int64)
            inside = ranks[(passed <= ranks) & (ranks < ends[-1])]
            drawn.append(chunk.codes[np.searchsorted(ends, inside, side="right")])
            passed = ends[-1]
        return cls(*masks(np.concatenate(drawn)), flat / step)

    @classmethod
    def prior(cls) -> "Sample":
        """Return a small imagined picture, which decides where the footage says little.

        It is mostly flat, with one edge or corner of every arc length, direction and polarity.
        """
        edges = np.array([arc for n in range(1, len(RING) + 1) for arc in arcs(n)], np.uint16)
        none = np.zeros_like(edges)
        return cls(np.append(edges, none), np.append(none, edges), _PRIOR_FLAT)

    @classmethod
    def joined(cls, parts: Sequence["Sample"]) -> "Sample":
        return cls(
            np.concatenate([part.darker for part in parts]),
            np.concatenate([part.brighter for part in parts]),
            sum(part.flat for part in parts),
        )

    @property
    def weight(self) -> float:
        return len(self.darker) + self.flat

    def split(self, pixel: int) -> tuple["Sample", "Sample", "Sample"]:
        """Return the patterns in which `pixel` is darker, similar and brighter."""
        dark, bright = (side & 1 << pixel != 0 for side in (self.darker, self.brighter))
        return self._where(dark), self._where(~(dark | bright), self.flat), self._where(bright)

    def _where(self, chosen: NDArray[np.bool_], flat: float = 0) -> "Sample":
        return Sample(self.darker[chosen], self.brighter[chosen], flat)


class Bitsets:
    """A sample by pixel, as integers with a bit a pattern: `&` selects, a popcount weighs.

    Bit 0 stands for all the flat patterns.
    """

    def __init__(self, sample: Sample) -> None:
        self._flat = sample.flat
        self.all = (2 << len(sample.darker)) - 1
        self.darker, self.brighter = (
            [self.where(side & 1 << pixel != 0) for pixel in range(8 * side.itemsize)]
            for side in (sample.darker, sample.brighter)
        )
        self.answers = [
            (dark, self.all ^ dark ^ bright, bright)
            for dark, bright in zip(self.darker, self.brighter, strict=True)
        ]

    def holding(self, terms: Sequence[int]) -> int:
        """Return the patterns in which all the pixels of some term are darker, or all brighter."""
        patterns = 0
        for side, term in product((self.darker, self.brighter), terms):
            patterns |= reduce(and_, map(side.__getitem__, positions(term)))
        return patterns

    @staticmethod
    def where(chosen: NDArray[np.bool_]) -> int:
        return int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little") << 1

    def weigh(self, patterns: int) -> float:
        return patterns.bit_count() + (self._flat - 1 if patterns & 1 else 0)
