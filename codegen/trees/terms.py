"""Proves that a tree equals its terms, by following the tree and the test side by side."""

from collections.abc import Sequence

from cornersmith.codegen.trees.nodes import Child, Leaf, Question
from cornersmith.codegen.trees.ring import mask_of
from cornersmith.codegen.trees.states import CORNER, NOT_CORNER, States
from cornersmith.codegen.trees.verification import Counterexample, screened_corner, steps_from

MAX_TERMS = 128
_MAX_PAIRS = 100_000  # a learned tree has one state for each node


def departure_from_terms(
    terms: Sequence[Sequence[int]], nodes: Sequence[Question], screen: Sequence[Sequence[int]]
) -> Counterexample | None:
    """Return a pattern on which the tree or its screen departs from the terms, if any."""
    masks = [mask_of(term) for term in terms]
    states = States(masks)
    pending: list[tuple[Child, int, int, int]] = [(0, states.root, 0, 0)]
    seen: set[tuple[Child, int]] = set()
    while pending:
        at, state, darker, brighter = pending.pop()
        if (at, state) in seen:
            continue
        seen.add((at, state))
        if len(seen) > _MAX_PAIRS:
            raise ValueError(f"the tree takes over {_MAX_PAIRS:,} steps to compare with its terms")
        if isinstance(at, int):
            onward = states.children(state, nodes[at].pixel) if state > CORNER else [state] * 3
            steps = zip(steps_from(nodes[at], darker, brighter), onward, strict=True)
            pending += [(child, after, dark, bright) for (child, dark, bright), after in steps]
        elif at is Leaf.CORNER and state != CORNER:
            return Counterexample(darker, brighter, is_corner=False)
        elif at is Leaf.NOT_CORNER and state != NOT_CORNER:
            dark, bright = states.completion(state)
            return Counterexample(darker | dark, brighter | bright, is_corner=True)
    return screened_corner(masks, screen)
