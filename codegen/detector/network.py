"""The segment test as a network of min and max, which scores a vector of pixels with no branch.

An arc is bright by as much as its darkest pixel, so the brightest arc is the max over arcs of
the min over each arc. Swapping min and max gives the darkest arc.

Two neighbouring arcs share all but their end pixels. They merge into one term: their common
core, and the better of the two ends. The cores start two pixels apart, so their pixels pair up.
Cores that overlap are then nested as in Horner's rule, where a pair that is left behind is asked
once for all the arcs before it. FAST-9 takes 41 operations for each polarity, against 143 for
the definition.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Literal

Kind = Literal["all", "any"]


@dataclass(frozen=True)
class Gate:
    """`all` is as strong as its weaker input, `any` as its stronger. An int is a pixel."""

    kind: Kind
    left: "Gate | int"
    right: "Gate | int"


Term = Gate | int


def _balanced(kind: Kind, terms: Sequence[Term]) -> Term:
    if len(terms) == 1:
        return terms[0]
    half = len(terms) // 2
    return Gate(kind, _balanced(kind, terms[:half]), _balanced(kind, terms[half:]))


def _all(*terms: Term | None) -> Term:
    return _balanced("all", [term for term in terms if term is not None])


def _any(*terms: Term) -> Term:
    return _balanced("any", terms)


def best_arc(ring_size: int, n: int) -> Term:
    """Return the strength of the best arc of `n` pixels, on a ring whose size is even."""
    count, length = ring_size // 2, (n - 1) // 2
    pairs = 2 * [_all(2 * i + 1, (2 * i + 2) % ring_size) for i in range(count)]
    ends = [
        _all(_any(i, (i + n) % ring_size), (i + n - 1) % ring_size if n % 2 == 0 else None)
        for i in range(0, ring_size, 2)
    ]
    groups = -(-count // (length + 1))
    choices = []
    for first, end in pairwise(group * count // groups for group in range(groups + 1)):
        best, later = ends[first], None
        for i in range(first + 1, end):
            later = _all(later, pairs[i + length - 1])
            best = _any(_all(best, pairs[i - 1]), _all(ends[i], later))
        choices.append(_all(best, *pairs[end - 1 : first + length]))
    return _any(*choices)


def best_term(terms: Sequence[Sequence[int]]) -> Term:
    """Return the strength of the best of any sets of pixels.

    Unless they are a ring's arcs, the pair of inputs that most terms share becomes one input, again
    and again. Then what is still shared is factored out.
    """
    inputs: dict[int, Term] = {pixel: pixel for term in terms for pixel in term}
    size, n = len(inputs), len(terms[0])
    arcs = {frozenset((start + i) % size for i in range(n)) for start in range(size)}
    if size % 2 == 0 and 3 <= n < size and set(map(frozenset, terms)) == arcs:
        return best_arc(size, n)

    left = [set(term) for term in terms]
    while True:
        pairs = Counter(pair for term in left for pair in combinations(sorted(term), 2))
        if max(pairs.values(), default=0) < 2:
            break
        pair, new = max(pairs, key=lambda pair: (pairs[pair], -max(pair))), max(inputs) + 1
        inputs[new] = _all(*map(inputs.__getitem__, pair))
        left = [term.difference(pair) | {new} if term.issuperset(pair) else term for term in left]

    choices = []
    while left:
        shared, _ = Counter(each for term in left for each in sorted(term)).most_common(1)[0]
        rests = [sorted(term - {shared}) for term in left if shared in term]
        ends = [_all(*map(inputs.__getitem__, rest)) for rest in rests] if all(rests) else []
        choices.append(_all(inputs[shared], _any(*ends) if ends else None))
        left = [term for term in left if shared not in term]
    return _any(*choices)


def weakest_clause(clauses: Sequence[Sequence[int]]) -> Term:
    """Return an upper bound on `best_arc`, given sets of pixels that every arc touches."""
    return _all(*(_any(*clause) for clause in clauses))


def schedule(network: Term) -> dict[Term, int]:
    """Number the terms depth first, each after its inputs, which keeps few values in registers."""
    numbers: dict[Term, int] = {}

    def visit(term: Term) -> None:
        if term not in numbers:
            if isinstance(term, Gate):
                visit(term.left)
                visit(term.right)
            numbers[term] = len(numbers)

    visit(network)
    return numbers
