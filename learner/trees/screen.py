"""Learns the vector kernels' early-out questions."""

from itertools import combinations

from cornersmith.codegen.trees.ring import RING, arcs, positions
from cornersmith.learner.trees.sample import Bitsets, Sample

Clause = tuple[int, ...]


def learn_screen(n: int, sample: Sample) -> tuple[Clause, ...]:
    """Choose the two clauses that let the fewest patterns through.

    A third costs more loads in every block than it saves in the few that it rules out.
    """
    bitsets = Bitsets(sample)
    passing = {
        clause: (_any(bitsets.darker, clause), _any(bitsets.brighter, clause))
        for clause in _shortest_clauses(n)
    }

    def survivors(pair: tuple[Clause, Clause]) -> int:
        (dark, bright), (other_dark, other_bright) = map(passing.__getitem__, pair)
        return (dark & other_dark | bright & other_bright).bit_count()

    return min(combinations(passing, 2), key=survivors)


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
