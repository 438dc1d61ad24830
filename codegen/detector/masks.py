"""Any tree as logic on planes of bits, one bit for each pixel, and as a table.

A question picks, bit by bit, among the values of its children. Working from the lowest question to
the root so tells for hundreds of pixels at once which may be corners. The table scores those.
"""

from collections.abc import Collection
from dataclasses import dataclass

from cornersmith.codegen.trees.model import Child, Leaf, Tree
from cornersmith.codegen.trees.offsets import Offset

_RUN = 8  # pixels of a row that are fetched together
_ANSWERS = ("darker", "similar", "brighter")


def state_of(child: Child) -> int:
    """Return the row of the table for a child. The two verdicts come first."""
    return 2 + child if isinstance(child, int) else int(child is Leaf.CORNER)


def table(tree: Tree) -> list[tuple[int, ...]]:
    """Return, for each state, the next after darker, similar and brighter, then the pixel."""
    verdicts = [(state, state, state, len(tree.offsets)) for state in range(2)]
    return verdicts + [(*map(state_of, node.children), node.pixel) for node in tree.nodes]


@dataclass(frozen=True)
class Cover:
    """Runs of pixels in a row, which between them hold all of a tree's offsets.

    Attributes:
        runs: The first offset of each run.
        places: For each offset, `8 * i + j` if it is pixel j of run i; last, one for verdicts.
    """

    runs: tuple[Offset, ...]
    places: tuple[int, ...]

    @property
    def right(self) -> int:
        """How far right the runs reach, which is one pixel past a border of 3."""
        return max(dx for dx, _ in self.runs) + _RUN - 1


def cover(tree: Tree) -> Cover:
    """Return few runs, which stay inside the tree's border if that is wide enough."""
    runs: list[Offset] = []
    places = {}
    last_start = max(-tree.border, tree.border + 1 - _RUN)
    for dy, dx in sorted((dy, dx) for dx, dy in tree.offsets):
        if not runs or runs[-1][1] != dy or dx >= runs[-1][0] + _RUN:
            runs.append((min(dx, last_start), dy))
        places[dx, dy] = _RUN * (len(runs) - 1) + dx - runs[-1][0]
    return Cover(tuple(runs), (*map(places.__getitem__, tree.offsets), (_RUN * len(runs)) | 15))


@dataclass(frozen=True)
class Way:
    """Pixels that give `answer`, or that do not, go on to a node, or pass if that is None."""

    answer: str
    is_negated: bool
    node: int | None


@dataclass(frozen=True)
class Sieve:
    """Logic that passes every corner, and other pixels only if they come to a node left out.

    Attributes:
        nodes: For each node, children first, its pixel and its ways.
        root: The node whose value is the result, or the verdict on all pixels.
    """

    nodes: dict[int, tuple[int, tuple[Way, ...]]]
    root: Child


def _ways(children: list[Child]) -> tuple[Way, ...]:
    """Return a way for each of two or three different children, unless it is "not corner"."""
    ways = []
    for child in dict.fromkeys(children):
        is_shared = children.count(child) == 2
        named = next(i for i, each in enumerate(children) if (each == child) != is_shared)
        if child is not Leaf.NOT_CORNER:
            ways.append(Way(_ANSWERS[named], is_shared, child if isinstance(child, int) else None))
    return tuple(ways)


def sieve(tree: Tree, chosen: Collection[int]) -> Sieve:
    """Order the `chosen` nodes depth first, which keeps few values in registers."""
    nodes: dict[int, tuple[int, tuple[Way, ...]]] = {}
    values: dict[Child, Child] = {leaf: leaf for leaf in Leaf}

    def value(child: Child) -> Child:
        if isinstance(child, int) and child in chosen and child not in values:
            node = tree.nodes[child]
            children = list(map(value, node.children))
            values[child] = children[0] if len(set(children)) == 1 else child
            if values[child] == child:
                nodes[child] = node.pixel, _ways(children)
        return values.get(child, Leaf.CORNER)

    return Sieve(nodes, value(0))


def flat_path(tree: Tree) -> tuple[int, ...] | None:
    """Return the pixels asked about on a flat patch, or None if the tree calls that a corner."""
    pixels = []
    at: Child = 0
    while isinstance(at, int):
        pixels.append(tree.nodes[at].pixel)
        at = tree.nodes[at].similar
    return None if at is Leaf.CORNER else tuple(pixels)
