"""Scores a detector on rendered shapes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.pair_scores import average_precision
from cornersmith.learner.neural.degrading import degraded
from cornersmith.learner.neural.shapes import CORNERLESS, KINDS, render

Scored = Callable[[NDArray[np.uint8]], tuple[NDArray[Any], NDArray[Any]]]  # to (x, y) and scores
_SHAPE = (120, 160)
_BORDER = 4
_TEST_STREAM = (1,)  # no training seed reaches it


def shapes_precision(
    detector: Scored, *, noisy: bool, pictures: int = 100, radius: float = 3, seed: int = 0
) -> dict[str, float]:
    """Return the average precision on `pictures` unseen pictures of each kind that has corners.

    A corner is found once, by the best point within `radius`, and further points are false. What
    the detector finds in a fifth as many pictures of ellipses, and of noise, counts against it in
    every kind. Corners within 4 pixels of the edge, where detectors do not look, are ignored.
    """
    rng = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=_TEST_STREAM))
    found: dict[str, list[tuple[float, bool]]] = {kind: [] for kind in KINDS}
    corners = dict.fromkeys(KINDS, 0)
    for kind in KINDS:
        for _ in range(pictures // 5 if kind in CORNERLESS else pictures):
            image, truth = render(kind, _SHAPE, rng)
            spoilt = degraded(image, rng)
            xy, score = detector(spoilt if noisy else image)
            found[kind] += _judged(xy, score, truth, radius)
            corners[kind] += int(_inside(truth).sum())
    false = [point for kind in CORNERLESS for point in found[kind]]
    precisions = {}
    for kind in (kind for kind in KINDS if kind not in CORNERLESS):
        score, right = np.reshape(found[kind] + false, (-1, 2)).T
        precisions[kind] = average_precision(-score, right > 0, corners[kind])
    return precisions


def _inside(xy: NDArray[Any]) -> NDArray[np.bool_]:
    return np.asarray(((xy >= _BORDER) & (xy <= np.array(_SHAPE[::-1]) - 1 - _BORDER)).all(axis=1))


def _judged(
    xy: NDArray[Any], score: NDArray[Any], truth: NDArray[Any], radius: float
) -> list[tuple[float, bool]]:
    distance = np.linalg.norm(xy[:, None] - truth, axis=2)
    right, counted = np.zeros(len(xy), bool), _inside(xy)
    for corner, inside in enumerate(_inside(truth)):
        near = np.flatnonzero((distance[:, corner] <= radius) & ~right)
        if len(near):
            best = near[score[near].argmax()]
            right[best], counted[best] = True, inside
    return list(zip(score[counted].tolist(), right[counted].tolist(), strict=True))
