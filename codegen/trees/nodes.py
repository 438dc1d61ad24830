"""The nodes of a tree, the rules of its structure, and the pass that merges equal subtrees."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

MAX_NODES = 20_000
MAX_DEPTH = 64


class Leaf(Enum):
    """A verdict."""

    CORNER = "corner"
    NOT_CORNER = "not corner"


Child = Leaf | int


@dataclass(frozen=True)
class Question:
    """Compares one pixel with the centre.

    `pixel` is an index into the tree's offsets. A child is a verdict or the index of a node.
    """

    pixel: int
    darker: Child
    similar: Child
    brighter: Child

    @property
    def children(self) -> tuple[Child, Child, Child]:
        return self.darker, self.similar, self.brighter


def is_pixel(value: object, pixel_count: int) -> bool:
    return type(value) is int and 0 <= value < pixel_count


def check_structure(nodes: Sequence[Question], pixel_count: int) -> None:
    """Raise unless children follow their parents and no path asks about a pixel twice."""
    if not 1 <= len(nodes) <= MAX_NODES:
        raise ValueError(f"a tree has 1 to {MAX_NODES} nodes, not {len(nodes)}")
    asked, depths = [0] * len(nodes), [1] * len(nodes)
    for index, node in enumerate(nodes):
        if not is_pixel(node.pixel, pixel_count):
            raise ValueError(
                f"node {index} asks about pixel {node.pixel!r:.40}, not 0 to {pixel_count - 1}"
            )
        if depths[index] > MAX_DEPTH:
            raise ValueError(f"node {index} lies deeper than the limit of {MAX_DEPTH} questions")
        if asked[index] >> node.pixel & 1:
            raise ValueError(f"node {index} asks about pixel {node.pixel} a second time on a path")
        for child in node.children:
            if isinstance(child, Leaf):
                continue
            if type(child) is not int or not 0 <= child < len(nodes):
                raise ValueError(f"node {index} leads to {child!r:.40}: no such node or verdict")
            if child <= index:
                raise ValueError(
                    f"node {index} leads back to node {child}: "
                    "children must follow their parents, so that there is no cycle"
                )
            asked[child] |= asked[index] | 1 << node.pixel
            depths[child] = max(depths[child], depths[index] + 1)


def merged(nodes: Sequence[Question]) -> tuple[Question, ...]:
    """Return the tree with equal subtrees merged, and idle and unreachable questions dropped.

    The order of the result depends on the tree alone: depth first, parents before children.
    """
    distinct: dict[tuple[int, tuple[Child, ...]], int] = {}
    visited: dict[int, Child] = {}

    def visit(child: Child) -> Child:
        if isinstance(child, Leaf):
            return child
        if child not in visited:
            children = tuple(map(visit, nodes[child].children))
            if child and len(set(children)) == 1:
                visited[child] = children[0]
            else:
                visited[child] = distinct.setdefault((nodes[child].pixel, children), len(distinct))
        return visited[child]

    visit(0)
    last = len(distinct) - 1
    return tuple(
        Question(pixel, *(child if isinstance(child, Leaf) else last - child for child in children))
        for pixel, children in reversed(distinct)
    )
