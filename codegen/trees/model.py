"""A ternary decision tree for the segment test, and its file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from cornersmith.codegen.trees.nodes import (
    Child,
    Leaf,
    Question,
    check_structure,
    is_ring_position,
    merged,
)
from cornersmith.codegen.trees.ring import checked_arc_length
from cornersmith.codegen.trees.verification import Counterexample, find_counterexample
from cornersmith.runtime.io.atomic import StrPath, write_text

__all__ = ["Child", "Leaf", "Question", "Training", "Tree"]

_CLAUSES = range(2, 9)


@dataclass(frozen=True)
class Training:
    """What a tree was trained on. A `threshold` of None followed the range of 16-bit frames."""

    sources: tuple[str, ...]
    frames: int
    pixels: int
    threshold: int | None
    questions_per_pixel: float


@dataclass(frozen=True, repr=False)
class Tree:
    """Decides whether a pixel's ring holds `n` contiguous darker, or brighter, pixels.

    Node 0 is the root, and children follow their parents. Construction checks the structure and
    merges equal subtrees; `verify` checks the answers.

    `screen` holds the vector kernels' early-out questions. Each clause is a set of ring positions
    that every arc touches, so a corner has a brighter pixel in every clause, or a darker one.
    """

    n: int
    nodes: tuple[Question, ...]
    screen: tuple[tuple[int, ...], ...]
    training: Training | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "n", checked_arc_length(self.n))
        check_structure(self.nodes)
        object.__setattr__(self, "nodes", merged(self.nodes))
        object.__setattr__(self, "screen", tuple(map(tuple, self.screen)))
        _check_screen(self.screen)

    def __repr__(self) -> str:
        return f"<Tree: FAST-{self.n}, {self.node_count} nodes, depth {self.depth}>"

    @property
    def node_count(self) -> int:
        """The number of questions, with equal subtrees counted once."""
        return len(self.nodes)

    @property
    def depth(self) -> int:
        """The most questions asked about one pixel."""
        below: dict[Child, int] = dict.fromkeys(Leaf, 0)
        for index in reversed(range(len(self.nodes))):
            below[index] = 1 + max(below[child] for child in self.nodes[index].children)
        return below[0]

    def counterexample(self) -> Counterexample | None:
        """Return a ring pattern that the tree or its screen gets wrong, or None if it is exact."""
        return find_counterexample(self.n, self.nodes, self.screen)

    def verify(self) -> bool:
        """Return True if exact on all 3^16 patterns; else raise ValueError with one that fails."""
        if wrong := self.counterexample():
            raise ValueError(f"not an exact FAST-{self.n} tree: {wrong}")
        return True

    def save(self, path: StrPath) -> None:
        """Write the tree as JSON, a node to a line."""
        head = {
            "format": "cornersmith-tree",
            "version": 1,
            "n": self.n,
            "training": self.training and asdict(self.training),
            "screen": self.screen,
        }
        rows = (
            [node.pixel, *(c.value if isinstance(c, Leaf) else c for c in node.children)]
            for node in self.nodes
        )
        fields = "".join(f'  "{key}": {json.dumps(value)},\n' for key, value in head.items())
        nodes = ",\n".join(f"    {json.dumps(row)}" for row in rows)
        write_text(path, f'{{\n{fields}  "nodes": [\n{nodes}\n  ]\n}}\n')

    @classmethod
    def load(cls, path: StrPath) -> "Tree":
        """Read a tree that `save` wrote."""
        document: Any = json.loads(Path(path).read_bytes())
        nodes = tuple(
            Question(pixel, *(Leaf(c) if isinstance(c, str) else c for c in children))
            for pixel, *children in document["nodes"]
        )
        return cls(document["n"], nodes, document["screen"])


def _check_screen(screen: tuple[tuple[int, ...], ...]) -> None:
    if len(screen) not in _CLAUSES:
        raise ValueError(f"a screen has {_CLAUSES[0]} to {_CLAUSES[-1]} clauses, not {len(screen)}")
    for index, clause in enumerate(screen):
        if not clause or not all(map(is_ring_position, clause)) or len(set(clause)) < len(clause):
            raise ValueError(f"clause {index} of the screen must list distinct pixels from 0 to 15")
