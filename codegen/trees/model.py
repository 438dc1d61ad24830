"""A ternary decision tree over the pixels around a centre, and its file."""

import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

from cornersmith.codegen.trees.nodes import (
    MAX_DEPTH,
    Child,
    Leaf,
    Question,
    check_structure,
    is_pixel,
    merged,
)
from cornersmith.codegen.trees.offsets import MAX_RADIUS, Offset, checked_offsets, reach
from cornersmith.codegen.trees.ring import RADIUS, RING, checked_arc_length
from cornersmith.codegen.trees.terms import MAX_TERMS, departure_from_terms
from cornersmith.codegen.trees.verification import Counterexample, find_counterexample
from cornersmith.runtime.io.atomic import StrPath, write_text
from cornersmith.runtime.io.stored import load_json

__all__ = ["Child", "Leaf", "Question", "Training", "Tree"]

_KIND = "tree"
# A tree is saved in the oldest format that holds it.
_RING_VERSION, _OFFSETS_VERSION, _VERSION = 1, 2, 3
_MAX_BYTES = 8 << 20
_CLAUSES, _TERMS = range(2, 9), range(1, MAX_TERMS + 1)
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
        if type(questions) not in (int, float) or not 0 <= questions <= MAX_DEPTH:
            raise ValueError(f"the training questions_per_pixel must be from 0 to {MAX_DEPTH}")


@dataclass(frozen=True, repr=False)
class Tree:
    """Decides whether a pixel is a corner by comparing it with the pixels at `offsets`.

    Node 0 is the root, and children follow their parents. Construction checks the structure and
    merges equal subtrees; `verify` checks the answers.

    A tree with an `n` is a segment test: it looks for `n` contiguous darker, or brighter, pixels on
    the ring. A tree with `terms` looks for a term whose pixels are all darker, or all brighter, as
    those from `anneal_tree` do. Any other comes from `Tree.over`.

    A `smoothed` tree reads the picture through a 3x3 binomial filter.

    `screen` holds the vector kernels' early-out questions. Each clause is a set of pixels that
    every arc or term touches, so a corner has a brighter pixel in every clause, or a darker one.
    """

    n: int | None
    nodes: tuple[Question, ...]
    screen: tuple[tuple[int, ...], ...] = ()
    training: Training | None = None
    offsets: tuple[Offset, ...] = RING
    terms: tuple[tuple[int, ...], ...] = ()
    smoothed: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "offsets", checked_offsets(self.offsets))
        check_structure(self.nodes, len(self.offsets))
        object.__setattr__(self, "nodes", merged(self.nodes))
        object.__setattr__(self, "screen", tuple(map(tuple, self.screen)))
        object.__setattr__(self, "terms", tuple(map(tuple, self.terms)))
        if self.n is not None:
            object.__setattr__(self, "n", checked_arc_length(self.n))
            if self.offsets != RING or self.terms:
                raise ValueError("a segment test asks about the ring: give no offsets or terms")
        if type(self.smoothed) is not bool:
            raise ValueError(f"smoothed must be true or false, not {self.smoothed!r:.40}")
        if self.smoothed and (self.n or self.border > MAX_RADIUS):
            raise ValueError(f"a smoothed tree has no n, and a radius under {MAX_RADIUS}")
        if self.terms:
            _check_sets(self.terms, "term", _TERMS, len(self.offsets))
        if self.is_monotone:
            _check_sets(self.screen, "clause", _CLAUSES, len(self.offsets))
        elif self.screen:
            raise ValueError("only a tree with an n or with terms has a screen")

    @classmethod
    def over(
        cls, offsets: Iterable[Offset], nodes: Iterable[Question], training: Training | None = None
    ) -> "Tree":
        """Return a tree whose questions index `offsets`, (dx, dy) pairs at most 7 pixels away."""
        return cls(None, tuple(nodes), (), training, tuple(offsets))

    def __repr__(self) -> str:
        return f"<Tree: {self.title}, {self.node_count} nodes, depth {self.depth}>"

    @property
    def title(self) -> str:
        """What the tree is, as in "FAST-9" or "a detector of radius 4"."""
        kind = "smoothed detector" if self.smoothed else "detector"
        return f"FAST-{self.n}" if self.n else f"a {kind} of radius {self.radius}"

    @property
    def radius(self) -> int:
        """How far the offsets reach along either axis."""
        return reach(self.offsets)

    @property
    def border(self) -> int:
        """The margin of an image that has no corners. Ties are broken on the ring, so 3 or more."""
        return max(self.radius, RADIUS) + self.smoothed

    @property
    def is_monotone(self) -> bool:
        """Whether a corner at one threshold is known to be a corner at all lower ones."""
        return bool(self.n or self.terms)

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
        """Return a pattern that the tree or its screen gets wrong, or None if it is exact."""
        if self.terms:
            wrong = departure_from_terms(self.terms, self.nodes, self.screen)
            return wrong and replace(wrong, pixel_count=len(self.offsets))
        return find_counterexample(self.n, self.nodes, self.screen) if self.n else None

    def verify(self) -> bool:
        """Return True if the tree is what it claims; else raise ValueError with a failing pattern.

        A segment test must be exact on all 3^16 patterns, and a tree with terms must equal them.
        Any other tree is its own definition, and construction has checked its structure.
        """
        if wrong := self.counterexample():
            claim = f"an exact {self.title} tree" if self.n else "a tree that equals its terms"
            raise ValueError(f"not {claim}: {wrong}")
        return True

    def save(self, path: StrPath) -> None:
        """Write the tree as JSON, a node to a line."""
        head: dict[str, object] = {
            "format": f"cornersmith-{_KIND}",
            "version": _RING_VERSION if self.n else _OFFSETS_VERSION,
            "n": self.n,
            "training": self.training and asdict(self.training),
            "screen": self.screen,
        }
        if not self.n:
            head |= {"offsets": self.offsets, "terms": self.terms}
        if self.smoothed:
            head |= {"version": _VERSION, "smoothed": True}
        lines = "".join(f' "{name}": {json.dumps(value)},\n' for name, value in head.items())
        nodes = ",\n".join(
            f"  {json.dumps(vars(node), default=lambda leaf: leaf.value)}" for node in self.nodes
        )
        write_text(path, f'{{\n{lines} "nodes": [\n{nodes}\n ]\n}}\n')

    @classmethod
    def load(cls, path: StrPath) -> "Tree":
        """Read a tree that `save` wrote. This checks its structure, and `verify` its answers."""
        document = load_json(path, _KIND, _VERSION, _MAX_BYTES, oldest=_RING_VERSION)
        try:
            if document.get("n") is not None:  # all that the first format could hold
                document = {"offsets": list(RING)} | document
            n, nodes, screen, training, offsets, terms, smoothed = _values(
                {"terms": [], "smoothed": False} | document, cls, "the file"
            )
            return cls(
                n,
                tuple(_question(index, node) for index, node in enumerate(_list(nodes, "nodes"))),
                tuple(_list(clause, "a clause") for clause in _list(screen, "screen")),
                None if training is None else Training(*_values(training, Training, "training")),
                _list(offsets, "offsets"),
                tuple(_list(term, "a term") for term in _list(terms, "terms")),
                smoothed,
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


def _check_sets(sets: tuple[tuple[int, ...], ...], name: str, sizes: range, pixels: int) -> None:
    if len(sets) not in sizes:
        raise ValueError(f"a tree has {sizes[0]} to {sizes[-1]} {name}s, not {len(sets)}")
    for index, each in enumerate(sets):
        are_pixels = all(is_pixel(pixel, pixels) for pixel in each)
        if not each or not are_pixels or len(set(each)) < len(each):
            raise ValueError(f"{name} {index} must list distinct pixels from 0 to {pixels - 1}")
