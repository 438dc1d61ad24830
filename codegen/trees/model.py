"""A ternary decision tree for the segment test, and its file."""

import json
from dataclasses import asdict, dataclass, fields
from typing import Any

from cornersmith.codegen.trees.nodes import (
    Child,
    Leaf,
    Question,
    check_structure,
    is_ring_position,
    merged,
)
from cornersmith.codegen.trees.ring import RING, checked_arc_length
from cornersmith.codegen.trees.verification import Counterexample, find_counterexample
from cornersmith.runtime.io.atomic import StrPath, write_text
from cornersmith.runtime.io.stored import load_json

__all__ = ["Child", "Leaf", "Question", "Training", "Tree"]

_KIND, _VERSION = "tree", 1
_MAX_BYTES = 8 << 20
_CLAUSES = range(2, 9)
_VERDICTS = {leaf.value: leaf for leaf in Leaf}


@dataclass(frozen=True)
class Training:
    """What a tree was trained on. A `threshold` of None followed the range of 16-bit frames."""

    sources: tuple[str, ...]
    frames: int
    pixels: int
    threshold: int | None
    questions_per_pixel: float

    def __post_init__(self) -> None:
        names = self.sources
        if not isinstance(names, list | tuple) or not all(isinstance(n, str) for n in names):
            raise ValueError("the training sources must be a list of names")
        object.__setattr__(self, "sources", tuple(names))
        counts = (self.frames, self.pixels, 0 if self.threshold is None else self.threshold)
        if not all(type(count) is int and 0 <= count < 1 << 64 for count in counts):
            raise ValueError("the training frames, pixels and threshold must be whole numbers")
        questions = self.questions_per_pixel
        if type(questions) not in (int, float) or not 0 <= questions <= len(RING):
            raise ValueError("the training questions_per_pixel must be a number from 0 to 16")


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
            "format": f"cornersmith-{_KIND}",
            "version": _VERSION,
            "n": self.n,
            "training": self.training and asdict(self.training),
            "screen": self.screen,
        }
        lines = "".join(f' "{name}": {json.dumps(value)},\n' for name, value in head.items())
        nodes = ",\n".join(
            f"  {json.dumps(vars(node), default=lambda leaf: leaf.value)}" for node in self.nodes
        )
        write_text(path, f'{{\n{lines} "nodes": [\n{nodes}\n ]\n}}\n')

    @classmethod
    def load(cls, path: StrPath) -> "Tree":
        """Read a tree that `save` wrote. This checks its structure, and `verify` its answers."""
        document = load_json(path, _KIND, _VERSION, _MAX_BYTES)
        try:
            n, nodes, screen, training = _values(document, cls, "the file")
            return cls(
                n,
                tuple(_question(index, node) for index, node in enumerate(_list(nodes, "nodes"))),
                tuple(_list(clause, "a clause") for clause in _list(screen, "screen")),
                None if training is None else Training(*_values(training, Training, "training")),
            )
        except ValueError as error:
            raise ValueError(f"{path} is a damaged tree: {error}") from None


def _values(record: object, kind: type, name: str) -> list[Any]:
    """Return a JSON object's values for the fields of a dataclass."""
    keys = [field.name for field in fields(kind)]
    if not isinstance(record, dict):
        raise ValueError(f"{name} must be an object with {', '.join(keys)}")
    if missing := [key for key in keys if key not in record]:
        raise ValueError(f'{name} lacks "{missing[0]}"')
    return [record[key] for key in keys]


def _list(value: object, name: str) -> tuple[Any, ...]:
    if not isinstance(value, list):
        raise ValueError(f"{name} must be a list")
    return tuple(value)


def _question(index: int, record: object) -> Question:
    pixel, *children = _values(record, Question, f"node {index}")
    children = [_VERDICTS.get(each, each) if isinstance(each, str) else each for each in children]
    return Question(pixel, *children)


def _check_screen(screen: tuple[tuple[int, ...], ...]) -> None:
    if len(screen) not in _CLAUSES:
        raise ValueError(f"a screen has {_CLAUSES[0]} to {_CLAUSES[-1]} clauses, not {len(screen)}")
    for index, clause in enumerate(screen):
        if not clause or not all(map(is_ring_position, clause)) or len(set(clause)) < len(clause):
            raise ValueError(f"clause {index} of the screen must list distinct pixels from 0 to 15")
