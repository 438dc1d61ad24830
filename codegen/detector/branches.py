"""Lays a tree out as nested ifs. A subtree with several parents is written once, under a label."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from cornersmith.codegen.detector.masks import state_of
from cornersmith.codegen.trees.model import Leaf, Question, Tree


@dataclass(frozen=True)
class Branch:
    """Where some answers lead: to a verdict, a label, a nested question or a row of the table."""

    answers: tuple[str, ...]
    corner: bool | None = None
    label: int | None = None
    nested: "Choice | None" = None
    state: int | None = None


@dataclass(frozen=True)
class Choice:
    """A question about one pixel. The last branch takes the answers that are left."""

    pixel: int
    branches: tuple[Branch, ...]


def _answers_by_child(question: Question) -> dict[Leaf | int, tuple[str, ...]]:
    """Group the answers that lead to the same child, with "similar" in the last group."""
    others: dict[Leaf | int, tuple[str, ...]] = {}
    for answer, child in (("brighter", question.brighter), ("darker", question.darker)):
        if child != question.similar:
            others[child] = (*others.get(child, ()), answer)
    return others | {question.similar: ()}


def lay_out(tree: Tree, chosen: Collection[int]) -> dict[int, Choice]:
    """Return the root's choice, then that of each labelled node, by number, among `chosen`."""
    children = {node: _answers_by_child(tree.nodes[node]) for node in sorted(chosen)}
    parents = Counter(child for groups in children.values() for child in groups)

    def choice(node: int) -> Choice:
        branches = []
        for child, answers in children[node].items():
            if isinstance(child, Leaf):
                branches.append(Branch(answers, corner=child is Leaf.CORNER))
            elif child not in children:
                branches.append(Branch(answers, state=state_of(child)))
            elif parents[child] > 1:
                branches.append(Branch(answers, label=child))
            else:
                branches.append(Branch(answers, nested=choice(child)))
        return Choice(tree.nodes[node].pixel, tuple(branches))

    return {node: choice(node) for node in children if parents[node] != 1}
