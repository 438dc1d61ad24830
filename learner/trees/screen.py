"""Learns the vector kernels' early-out questions."""

from collections.abc import Iterable
from itertools import combinations

from cornersmith.codegen.trees.ring import RING, arcs, positions
from cornersmith.learner.trees.sample import Bitsets, Sample

Clause = tuple[int, ...]


def learn_screen(n: int, sample: Sample) -> tuple[Clause, ...]:
    """Return the screen for arcs of `n`."""
    return best_screen(_shortest_clauses(n), sample)


def best_screen(clauses: Iterable[Clause], sample: Sample, more: int = 0) -> tuple[Clause, ...]:
    """Choose the two clauses that let the fewest patterns through, then `more` to follow them.

    A third costs more loads in every block than it saves in the few that it rules out. More pay
    only as a second stage, before a score that is dearer than FAST's.
    """
    bitsets = Bitsets(sample)
    passing = {
        clause: (_any(bitsets.darker, clause), _any(bitsets.brighter, clause)) for clause in clauses
    }

    def survivors(pair: tuple[Clause, Clause]) -> int:
        (dark, bright), (other_dark, other_bright) = map(passing.__getitem__, pair)
        return (dark & other_dark | bright & other_bright).bit_count()

    screen = list(min(combinations(passing, 2), key=survivors))
    for _ in range(min(more, len(passing) - 2)):
        for dark, bright in map(passing.__getitem__, screen):
            passing = {clause: (d & dark, b & bright) for clause, (d, b) in passing.items()}
        unused = [clause for clause in passing if clause not in screen]
        screen.append(min(unused, key=lambda clause: survivors((clause, clause))))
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
