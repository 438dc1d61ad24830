"""Proves a tree exact on all 3^16 ring patterns, in time linear in its nodes.

No path asks about a pixel twice, so every path is taken by some pattern, and two passes suffice.
The first shows that no pattern with an arc reaches "not corner". The second counts the patterns
that reach "corner": if they are just as many as the corners, they are the corners.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cornersmith.codegen.trees.nodes import Child, Leaf, Question
from cornersmith.codegen.trees.ring import RING, WHOLE_RING, arcs, holds_arc, positions

_PATTERNS: int = 3 ** len(RING)


@dataclass(frozen=True)
class Counterexample:
    """A pattern, as two masks, that the tree or its screen gets wrong."""

    darker: int
    brighter: int
    is_corner: bool
    culprit: str = "tree"
    pixel_count: int = len(RING)

    @property
    def pattern(self) -> str:
        """The pixels in order, as d (darker), s (similar) or b (brighter)."""
        return "".join(
            "d" if self.darker >> pixel & 1 else "b" if self.brighter >> pixel & 1 else "s"
            for pixel in range(self.pixel_count)
        )

    def __str__(self) -> str:
        fault = "misses the corner" if self.is_corner else "finds a false corner in"
        return f"the {self.culprit} {fault} {self.pattern} (d darker, s similar, b brighter)"


def find_counterexample(
    n: int, nodes: Sequence[Question], screen: Sequence[Sequence[int]]
) -> Counterexample | None:
    """Return a pattern on which the tree or its screen departs from the segment test, if any."""
    return _missed_corner(n, nodes) or _false_corner(n, nodes) or screened_corner(arcs(n), screen)


def _missed_corner(n: int, nodes: Sequence[Question]) -> Counterexample | None:
    for arc in arcs(n):
        for start in ((arc, 0), (0, arc)):
            # One pattern with this arc for each node that such a pattern can reach.
            reached = {0: start}
            for index, node in enumerate(nodes):
                if index not in reached:
                    continue
                darker, brighter = reached[index]
                bit = 1 << node.pixel
                if arc & bit:
                    steps = [(node.darker if darker & bit else node.brighter, darker, brighter)]
                else:
                    steps = steps_from(node, darker, brighter)
                for child, darker, brighter in steps:
                    if child is Leaf.NOT_CORNER:
                        return Counterexample(darker, brighter, is_corner=True)
                    if isinstance(child, int):
                        reached[child] = darker, brighter
    return None


def _false_corner(n: int, nodes: Sequence[Question]) -> Counterexample | None:
    """Follow any surplus of accepted patterns down to a leaf. No corner may be missed."""
    accepted: dict[Child, int] = {Leaf.CORNER: _PATTERNS, Leaf.NOT_CORNER: 0}
    for index in reversed(range(len(nodes))):
        accepted[index] = sum(accepted[child] for child in nodes[index].children) // 3

    def has_surplus(child: Child, darker: int, brighter: int, asked: int) -> bool:
        corners = _count_corners(n, darker, brighter, asked)
        return bool(accepted[child] > corners * 3 ** asked.bit_count())

    at: Child = 0
    darker = brighter = asked = 0
    if not has_surplus(at, darker, brighter, asked):
        return None
    while isinstance(at, int):
        asked |= 1 << nodes[at].pixel
        steps = steps_from(nodes[at], darker, brighter)
        at, darker, brighter = next(step for step in steps if has_surplus(*step, asked))
    return Counterexample(darker, brighter, is_corner=False)


def screened_corner(terms: Sequence[int], screen: Sequence[Sequence[int]]) -> Counterexample | None:
    """Return a term that slips through a clause of the screen, if any."""
    for term in terms:
        if any(set(clause).isdisjoint(positions(term)) for clause in screen):
            return Counterexample(0, term, is_corner=True, culprit="screen")
    return None


def steps_from(node: Question, darker: int, brighter: int) -> list[tuple[Child, int, int]]:
    bit = 1 << node.pixel
    return [
        (node.darker, darker | bit, brighter),
        (node.similar, darker, brighter),
        (node.brighter, darker, brighter | bit),
    ]


@lru_cache(maxsize=256)
def _count_corners(n: int, darker: int, brighter: int, asked: int) -> int:
    """Count the corners among the patterns that agree with the answers on the asked pixels."""
    masks = np.arange(WHOLE_RING + 1, dtype=np.uint16)
    # Summed over subsets: how many dark masks with an arc fit inside each mask.
    dark_arcs = (holds_arc(n) & (masks & asked == darker)).astype(np.int32)
    for pixel in range(len(RING)):
        halves = dark_arcs.reshape(-1, 2, 1 << pixel)
        halves[:, 1] += halves[:, 0]
    bright = masks[masks & asked == brighter]
    any_dark = np.int32(1) << np.bitwise_count(~(bright | asked))
    return int(np.where(holds_arc(n)[bright], any_dark, dark_arcs[~bright]).sum())
