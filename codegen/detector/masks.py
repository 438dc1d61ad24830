"""The upper levels of any tree as logic on a vector of pixels, and the rest as a table.

A question picks, lane by lane, among the values of its children. Working from the lowest question
to the root so gives every lane the number of the exit by which its pixel leaves the upper levels.
"""

from collections.abc import Collection
from dataclasses import dataclass

from cornersmith.codegen.trees.model import Child, Leaf, Tree


def state_of(child: Child) -> int:
    """Return the row of the table for a child. The two verdicts come first."""
    return 2 + child if isinstance(child, int) else int(child is Leaf.CORNER)


def table(tree: Tree) -> list[tuple[int, ...]]:
    """Return, for each state, the next after darker, similar and brighter, then the pixel."""
    verdicts = [(state, state, state, len(tree.offsets)) for state in range(2)]
    return verdicts + [(*map(state_of, node.children), node.pixel) for node in tree.nodes]


@dataclass(frozen=True)
class Upper:
    """Some nodes, children first, and the number of each exit. Exit 0 is "not corner"."""

    nodes: tuple[int, ...]
    exits: dict[Child, int]

    @property
    def states(self) -> list[int]:
        return list(map(state_of, self.exits))


def upper_levels(tree: Tree, chosen: Collection[int]) -> Upper:
    """Order the `chosen` nodes depth first, which keeps few values in registers."""
    nodes: dict[int, None] = {}
    exits: dict[Child, int] = {Leaf.NOT_CORNER: 0}

    def visit(child: Child) -> None:
        if not isinstance(child, int) or child not in chosen:
            exits.setdefault(child, len(exits))
        elif child not in nodes:
            node = tree.nodes[child]
            for each in (node.similar, node.darker, node.brighter):
                visit(each)
            nodes[child] = None

    visit(0)
    return Upper(tuple(nodes), exits)


def flat_path(tree: Tree) -> tuple[int, ...] | None:
    """Return the pixels asked about on a flat patch, or None if the tree calls that a corner."""
    pixels = []
    at: Child = 0
    while isinstance(at, int):
        pixels.append(tree.nodes[at].pixel)
        at = tree.nodes[at].similar
    return None if at is Leaf.CORNER else tuple(pixels)
