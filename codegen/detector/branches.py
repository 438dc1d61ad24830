"""Lays a tree out as nested ifs. A subtree with several parents is written once, under a label."""

from collections import Counter
from dataclasses import dataclass

from cornersmith.codegen.trees.model import Leaf, Question, Tree


@dataclass(frozen=True)
class Branch:
    """Where the answers in `states` lead: to a verdict, a labelled node, or a nested question."""

    states: tuple[str, ...]
    corner: bool | None = None
    label: int | None = None
    nested: "Choice | None" = None


@dataclass(frozen=True)
class Choice:
    """A question about one ring pixel. The last branch takes the answers that are left."""

    pixel: int
    branches: tuple[Branch, ...]


def _states_by_child(question: Question) -> dict[Leaf | int, tuple[str, ...]]:
    """Group the answers that lead to the same child, with "similar" in the last group."""
    others: dict[Leaf | int, tuple[str, ...]] = {}
    for state, child in (("brighter", question.brighter), ("darker", question.darker)):
        if child != question.similar:
            others[child] = (*others.get(child, ()), state)
    return others | {question.similar: ()}


def lay_out(tree: Tree) -> dict[int, Choice]:
    """Return the root's choice, then that of each labelled node, by node number."""
    children = [_states_by_child(question) for question in tree.nodes]
    parents = Counter(child for groups in children for child in groups)

    def choice(node: int) -> Choice:
        branches = []
        for child, states in children[node].items():
            if isinstance(child, Leaf):
                branches.append(Branch(states, corner=child is Leaf.CORNER))
            elif parents[child] > 1:
                branches.append(Branch(states, label=child))
            else:
                branches.append(Branch(states, nested=choice(child)))
        return Choice(tree.nodes[node].pixel, tuple(branches))

    return {node: choice(node) for node in range(len(tree.nodes)) if parents[node] != 1}
