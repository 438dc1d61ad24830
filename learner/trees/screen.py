"""Learns the vector kernels' early-out questions."""

from itertools import combinations

from cornersmith.codegen.trees.ring import RING, arcs, positions
from cornersmith.learner.trees.sample import Bitsets, Sample

Clause = tuple[int, ...]

_MIN_CLAUSES = 4
_LOADS = 8  # clauses are added until they name this many pixels


def learn_screen(n: int, sample: Sample) -> tuple[Clause, ...]:
    """Choose clauses two at a time, each pair to let the fewest patterns through."""
    bitsets = Bitsets(sample)
    unused = {
        clause: (_any(bitsets.darker, clause), _any(bitsets.brighter, clause))
        for clause in _shortest_clauses(n)
    }

    def survivors(pair: tuple[Clause, Clause]) -> int:
        (dark, bright), (other_dark, other_bright) = map(unused.__getitem__, pair)
        return (dark & other_dark | bright & other_bright).bit_count()

    screen: list[Clause] = []
    while len(screen) < _MIN_CLAUSES or sum(map(len, screen)) < _LOADS:
        for clause in min(combinations(unused, 2), key=survivors):
            screen.append(clause)
            dark, bright = unused.pop(clause)
            unused.update({other: (d & dark, b & bright) for other, (d, b) in unused.items()})
    return tuple(screen)


def _shortest_clauses(n: int) -> list[Clause]:
    """Return the smallest sets of positions that every arc touches."""
    size = -(-len(RING) // n)
    return [
        clause
        for clause in combinations(range(len(RING)), size)
        if not any(set(clause).isdisjoint(positions(arc)) for arc in arcs(n))
    ]


def _any(by_pixel: list[int], clause: Clause) -> int:
    patterns = 0
    for pixel in clause:
        patterns |= by_pixel[pixel]
    return patterns
