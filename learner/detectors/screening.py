"""Learns a formula's early-out clauses: two for every block, and more for those that pass.

It counts whole blocks, not pixels. A clause that passes a little of every long edge loses there
to one that passes more of a few.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from cornersmith.codegen.trees.offsets import reach
from cornersmith.learner.detectors.shapes import Formula
from cornersmith.learner.trees.screen import Clause
from cornersmith.runtime.io.gray import Pixels

_THRESHOLD = 30
_BLOCKS, _LANES = 1 << 15, 32
_CANDIDATES, _CLAUSES = 60, 8
_LOAD_PRICE = 0.01  # a load in every block costs as much as passing this share of them


def _answers(formula: Formula, images: Sequence[Pixels]) -> NDArray[np.uint32]:
    """Return, by offset, polarity and block, a bit for each lane that differs from its centre."""
    border, parts = reach(formula.offsets), []
    spacing = sum(image.size for image in images) // (_BLOCKS * _LANES) + 1
    for image in images:
        rows = np.arange(border, len(image) - border, spacing)[:, None]
        columns = border + np.arange((image.shape[1] - 2 * border) // _LANES * _LANES)
        around = np.array([image[rows + dy, columns + dx] for dx, dy in formula.offsets], np.int16)
        changes = (around - image[rows, columns]).reshape(len(around), 1, -1) * [[-1], [1]]
        parts.append(np.packbits(changes > _THRESHOLD, axis=2))
    return np.concatenate(parts, axis=2).view(np.uint32)


def _short_clauses(formula: Formula) -> list[Clause]:
    pixels = range(len(formula.offsets))
    clauses = set(map(formula.clause, [*combinations(pixels, 1), *combinations(pixels, 2)]))
    minimal = [one for one in clauses if not any(set(other) < set(one) for other in clauses)]
    return sorted(minimal, key=lambda clause: (len(clause), clause))[:_CANDIDATES]


def learn_screen(formula: Formula, images: Sequence[Pixels]) -> tuple[Clause, ...]:
    """Choose the best pair of clauses, then add one at a time for as long as that pays."""
    answers = _answers(formula, images)
    passing = {each: np.bitwise_or.reduce(answers[list(each)]) for each in _short_clauses(formula)}

    def passed(screen: Sequence[Clause]) -> float:
        lanes = np.bitwise_and.reduce([passing[clause] for clause in screen])
        return float(lanes.any(axis=0).mean())

    def cost(screen: Sequence[Clause], share: float = 1) -> float:
        return passed(screen) + share * _LOAD_PRICE * sum(map(len, screen))

    screen: tuple[Clause, ...] = min(combinations(passing, 2), key=cost)
    share = passed(screen) / 2  # the second stage sees few blocks, and each that it stops is dear
    while len(screen) < _CLAUSES:
        longer = [(*screen, clause) for clause in passing if clause not in screen]
        best = min([screen, *longer], key=lambda each: cost(each, share))
        if best is screen:
            break
        screen = best
    return screen
