"""ID3 (Quinlan, 1986) over ternary answers, best split first so that a budget is well spent."""

import heapq
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.codegen.trees.nodes import Child, Leaf, Question

MAX_WEIGHT = 1 << 12
_CHUNK = (1 << 24) // MAX_WEIGHT  # so that sums are exact in float32, and alike in every BLAS


@dataclass(frozen=True, eq=False)
class Examples:
    """Pixels to learn from.

    Attributes:
        answers: (N, offsets) int8: -1 for darker, 0 for similar and 1 for brighter.
        is_corner: (N,) bool.
        weights: (N,) whole numbers up to MAX_WEIGHT: how many pixels each stands for.
    """

    answers: NDArray[np.int8]
    is_corner: NDArray[np.bool_]
    weights: NDArray[np.uint16]

    def counts(self, rows: NDArray[np.intp]) -> NDArray[np.float64]:
        """Return the weight of some rows by offset, answer and class."""
        totals = np.zeros((3, 2, self.answers.shape[1]))
        for start in range(0, len(rows), _CHUNK):
            chunk = rows[start : start + _CHUNK]
            answers = self.answers.take(chunk, axis=0).astype(np.float32)
            by_class = (self.is_corner[chunk] == [[False], [True]]) * self.weights[chunk]
            weights = by_class.astype(np.float32)
            totals[0] += weights @ answers
            totals[1] += weights @ np.abs(answers, out=answers)
            totals[2] += weights.sum(axis=1, keepdims=True)
        signed, unlike, every = totals
        by_answer = [(unlike - signed) / 2, every - unlike, (unlike + signed) / 2]
        return np.transpose(by_answer, (2, 0, 1))


def _entropy(classes: NDArray[Any]) -> NDArray[np.float64]:
    shares = np.divide(
        classes, classes.sum(axis=-1, keepdims=True), np.ones(classes.shape), where=classes > 0
    )
    return np.asarray(-(classes * np.log2(shares)).sum(axis=-1))


def information_gain(counts: NDArray[Any]) -> NDArray[np.float64]:
    """Return what each question tells, in bits times weight, from (..., answers, classes)."""
    return np.asarray(_entropy(counts.sum(axis=-2)) - _entropy(counts).sum(axis=-1))


@dataclass(eq=False)
class _Node:
    verdict: Leaf
    depth: int
    weight: float = 0  # of the pixels that arrive
    mistakes: float = 0  # the weight of those that the verdict gets wrong
    pixel: int = 0
    children: list["_Node"] = field(default_factory=list)


def _prune(node: _Node, price: float) -> float:
    """Drop the subtrees whose questions cost more than the mistakes they save; return the cost."""
    if node.children:
        asking = price * node.weight + sum(_prune(child, price) for child in node.children)
        if asking < node.mistakes:
            return asking
        node.children = []
    return node.mistakes


def grow(
    examples: Examples,
    *,
    max_nodes: int,
    max_depth: int,
    corner_weight: float = 1,
    question_price: float = 0,
) -> tuple[Question, ...]:
    """Return a tree's questions, parents first.

    A corner counts `corner_weight` times. `question_price` is the share of the corners that may
    be lost to save one question a pixel. Without it, flat pixels are asked nearly every question.
    """
    bias = np.array([1, corner_weight])
    frontier: list[tuple[float, int, _Node, NDArray[np.intp], NDArray[np.float64]]] = []
    made: list[_Node] = []

    def leaf(rows: NDArray[np.intp], counts: NDArray[Any], parent: _Node) -> _Node:
        others, corners = counts[0].sum(axis=0) * bias
        verdict = Leaf.CORNER if corners > others else Leaf.NOT_CORNER
        verdict = verdict if len(rows) else parent.verdict
        node = _Node(verdict, parent.depth + 1, counts[0].sum(), min(others, corners))
        made.append(node)
        if others and corners and node.depth < max_depth:
            # A pixel that was asked about before has one answer here, and so gains nothing.
            gains = information_gain(counts * bias).round(4)
            node.pixel = int(gains.argmax())
            if gains[node.pixel] > 0:
                heapq.heappush(frontier, (-gains[node.pixel], len(made), node, rows, counts))
        return node

    everything = np.arange(len(examples.answers))
    root = leaf(everything, examples.counts(everything), _Node(Leaf.NOT_CORNER, -1))
    for _ in range(max_nodes):
        if not frontier:
            break
        _, _, node, rows, counts = heapq.heappop(frontier)
        answers = examples.answers[rows, node.pixel]
        parts = [rows[answers == answer] for answer in (-1, 0, 1)]
        largest = max(parts, key=len)
        counted = [0 * counts if part is largest else examples.counts(part) for part in parts]
        rest = counts - sum(counted)
        node.children = [
            leaf(part, rest if part is largest else own, node)
            for part, own in zip(parts, counted, strict=True)
        ]
    corners = corner_weight * examples.weights[examples.is_corner].sum(dtype=np.float64)
    _prune(root, question_price * corners / root.weight)
    asked = {node: index for index, node in enumerate(node for node in made if node.children)}

    def child(node: _Node) -> Child:
        return asked.get(node, node.verdict)

    questions = tuple(Question(node.pixel, *map(child, node.children)) for node in asked)
    return questions or (Question(0, *[root.verdict] * 3),)
