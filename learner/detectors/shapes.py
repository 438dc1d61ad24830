"""What annealing changes: a few shapes, each a set of offsets.

A pixel is a corner if all the pixels of some shape are brighter than it, or all darker, in any of
the shape's eight turns and mirror images. Those are FAST-ER's 16 symmetries, and a shape is a path
of its tree that ends in "corner".
"""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from random import Random

from cornersmith.codegen.trees.offsets import Offset
from cornersmith.codegen.trees.ring import mask_of

Shape = tuple[Offset, ...]

MAX_SHAPES = 10
_STEPS = [step for step in product((-1, 0, 1), repeat=2) if any(step)]
_EDITS = ((True, True), (True, True), (True, False), (False, True))  # drop the old, add the new


def images(shape: Iterable[Offset]) -> list[Shape]:
    """Return a shape's eight turns and mirror images."""
    sides = list(shape), [(dy, dx) for dx, dy in shape]
    return [
        tuple(sorted((across * dx, down * dy) for dx, dy in side))
        for side, across, down in product(sides, (1, -1), (1, -1))
    ]


def fires_on_edges(shape: Shape) -> bool:
    """Tell whether a straight line through the centre has the whole shape on one side."""
    return any(
        all(x * dy - y * dx > 0 or (x * dy == y * dx and x * dx + y * dy > 0) for dx, dy in shape)
        for x, y in shape
    )


@dataclass(frozen=True)
class Formula:
    """Some shapes, and the terms that their symmetries give."""

    shapes: tuple[Shape, ...]

    @classmethod
    def of(cls, shapes: Iterable[Iterable[Offset]]) -> "Formula":
        """Drop the shapes that another implies, and put the rest in one order and pose."""
        distinct = sorted({min(images(set(shape))) for shape in shapes}, key=lambda s: (len(s), s))
        kept: list[Shape] = []
        poses: list[Shape] = []
        for shape in distinct:
            if not any(map(set(shape).issuperset, poses)):
                kept.append(shape)
                poses += images(shape)
        return cls(tuple(kept))

    @cached_property
    def _poses(self) -> list[Shape]:
        return sorted({pose for shape in self.shapes for pose in images(shape)})

    @cached_property
    def offsets(self) -> tuple[Offset, ...]:
        """The offsets in use, in order round the centre."""
        used = {offset for pose in self._poses for offset in pose}
        return tuple(sorted(used, key=lambda at: (round(math.atan2(*at) % math.tau, 6), at)))

    @cached_property
    def terms(self) -> tuple[tuple[int, ...], ...]:
        """Every pose of every shape, as indices into `offsets`."""
        index = {offset: pixel for pixel, offset in enumerate(self.offsets)}
        return tuple(sorted(tuple(sorted(map(index.__getitem__, pose))) for pose in self._poses))

    def clause(self, start: Sequence[int]) -> tuple[int, ...]:
        """Add to some pixels, greedily, until every term has one of them."""
        pixels, missed = list(start), (1 << len(self.terms)) - 1
        for pixel in pixels:
            missed &= ~self._touched[pixel]
        while missed:
            gains = [(touched & missed).bit_count() for touched in self._touched]
            pixels.append(gains.index(max(gains)))
            missed &= ~self._touched[pixels[-1]]
        return tuple(sorted(pixels))

    @cached_property
    def screen(self) -> tuple[tuple[int, ...], ...]:
        """Two short clauses, at right angles."""
        quarter = len(self.offsets) // 4
        first = min(range(quarter), key=lambda pixel: len(self.clause([pixel])))
        return self.clause([first]), self.clause([first + quarter])

    @cached_property
    def _touched(self) -> list[int]:
        return [
            mask_of(index for index, term in enumerate(self.terms) if pixel in term)
            for pixel in range(len(self.offsets))
        ]

    def is_allowed(self, reachable: Iterable[Offset]) -> bool:
        """Tell whether it stays among some offsets, has few shapes and ignores edges.

        Points strung along edges would count as repeated, since one is always near another.
        """
        return (
            1 <= len(self.shapes) <= MAX_SHAPES
            and all(shape and not fires_on_edges(shape) for shape in self.shapes)
            and set(self.offsets).issubset(reachable)
        )


def segment_test(radius: float, pixels: int) -> Formula:
    """Return FAST on any circle: the shortest arc that ignores edges, of a multiple of 4 pixels."""
    ring = [_nearest(cmath.rect(radius, math.tau * step / pixels)) for step in range(pixels)]
    return Formula.of((2 * ring)[start : start + pixels // 2 + 1] for start in range(pixels))


def _nearest(point: complex) -> Offset:
    return round(point.real), round(point.imag)


def _reshaped(formula: Formula, rng: Random) -> Formula:
    """Move in or out, or drop, the same part of every shape, on both sides of its axis."""
    middle, half_width = math.radians(rng.uniform(0, 100)), math.radians(rng.uniform(5, 25))
    outwards = rng.choice((-1, 1)) * rng.uniform(0.5, 1.2)
    drops, adds = rng.choice(_EDITS)
    shapes = []
    for shape in formula.shapes:
        points = [complex(*offset) for offset in shape]
        axis = sum(point / abs(point) for point in points) or 1
        part = [p for p in points if abs(abs(cmath.phase(p / axis)) - middle) < half_width]
        kept = [point for point in points if not drops or point not in part]
        moved = [point * (1 + outwards / abs(point)) for point in part if adds]
        shapes.append(list(map(_nearest, kept + moved)))
    return Formula.of(shapes)


def mutated(formula: Formula, rng: Random) -> Formula:
    """Move, add or drop a pixel, in one shape or in all; copy or drop a shape; or reshape all."""
    scope = rng.choices(("one", "all", "copy", "drop", "reshape"), (10, 3, 4, 1, 3))[0]
    if scope == "reshape":
        return _reshaped(formula, rng)
    shapes = [set(shape) for shape in formula.shapes]
    shape = rng.choice(shapes)
    old, (dx, dy) = rng.choice(sorted(shape)), rng.choice(_STEPS)
    new = old[0] + dx, old[1] + dy
    if scope == "drop":
        shapes.remove(shape)
        return Formula.of(shapes)
    if scope == "copy":
        shapes.append(set(shape))
    drops, adds = rng.choice(_EDITS)
    moves = zip(images([old]), images([new]), strict=True) if scope == "all" else [((old,), (new,))]
    before = [frozenset(each) for each in shapes]
    for (source,), (target,) in moves:
        for each, former in zip(shapes, before, strict=True):
            if source in former and (scope == "all" or each is shape):
                each -= {source} if drops else set()
                each |= {target} if adds else set()
    return Formula.of(shapes)
