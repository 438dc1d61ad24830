"""The segment test as a network of min and max, which scores a vector of pixels with no branch.

An arc is bright by as much as its darkest pixel, so the brightest arc is the max over arcs of
the min over each arc. Swapping min and max gives the darkest arc.

Two neighbouring arcs share all but their end pixels. They merge into one term: their common
core, and the better of the two ends. The cores start two pixels apart, so their pixels pair up
into a ring of half the size, where the same step applies again. FAST-9 takes 43 operations for
each polarity, against 143 for the definition.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Literal


@dataclass(frozen=True)
class Gate:
    """`all` is as strong as its weaker input, `any` as its stronger. An int is a ring pixel."""

    kind: Literal["all", "any"]
    left: "Gate | int"
    right: "Gate | int"


Term = Gate | int


def _all(*terms: Term | None) -> Term:
    return reduce(lambda a, b: Gate("all", a, b), [term for term in terms if term is not None])


def _any(*terms: Term) -> Term:
    return reduce(lambda a, b: Gate("any", a, b), terms)


def _best_window(ring: Sequence[Term], length: int, ends: Sequence[Term | None]) -> Term:
    """Return the best, over i, of `ends[i]` together with `length` terms from `ring[i]` on."""
    size = len(ring)
    if length == 0:
        return _any(*map(_all, ends))
    pairs, merged = [], []
    for i in range(0, size, 2):
        end = _any(_all(ring[i], ends[i]), _all(ring[(i + length) % size], ends[i + 1]))
        unpaired = ring[(i + length - 1) % size] if length % 2 == 0 else None
        merged.append(_all(end, unpaired))
        pairs.append(_all(ring[i + 1], ring[(i + 2) % size]))
    return _best_window(pairs, (length - 1) // 2, merged)


def best_arc(ring_size: int, n: int) -> Term:
    """Return the strength of the best arc of `n` pixels."""
    return _best_window(range(ring_size), n, [None] * ring_size)


def weakest_clause(clauses: Sequence[Sequence[int]]) -> Term:
    """Return an upper bound on `best_arc`, given sets of pixels that every arc touches."""
    return _all(*(_any(*clause) for clause in clauses))


@dataclass(frozen=True)
class Step:
    """One assignment: a load of ring pixel `pixel`, or `operation` on two earlier names."""

    name: str
    pixel: int | None = None
    operation: str = ""
    inputs: tuple[str, ...] = ()


@dataclass(frozen=True)
class Schedule:
    """Assignments in order, and the names that hold the two polarities' results."""

    steps: tuple[Step, ...]
    bright: str
    dark: str


def schedule(network: Term) -> Schedule:
    """Order a network depth first, one polarity after the other, which keeps few values live."""
    names: dict[object, str] = {}
    steps: list[Step] = []

    def visit(term: Term, polarity: str) -> str:
        key = term if isinstance(term, int) else (term, polarity)
        if key not in names:
            if isinstance(term, int):
                step = Step(f"p{term}", pixel=term)
            else:
                inputs = visit(term.left, polarity), visit(term.right, polarity)
                operation = "min" if (term.kind == "all") == (polarity == "bright") else "max"
                number = sum(step.name.startswith(polarity) for step in steps)
                step = Step(f"{polarity}{number}", operation=operation, inputs=inputs)
            steps.append(step)
            names[key] = step.name
        return names[key]

    bright, dark = visit(network, "bright"), visit(network, "dark")
    return Schedule(tuple(steps), bright, dark)
