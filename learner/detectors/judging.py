"""Measures the repeatability of a formula's corners as users get them: suppressed, best first."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from cornersmith.codegen.trees.offsets import MAX_RADIUS, reach
from cornersmith.codegen.trees.ring import RADIUS
from cornersmith.evaluation.neighbours import close_pairs
from cornersmith.evaluation.sequences import ImageSequence
from cornersmith.evaluation.warps import Points, clipped
from cornersmith.generated._native import ffi, lib
from cornersmith.learner.detectors.shapes import Formula
from cornersmith.runtime.detection.detector import Detector
from cornersmith.runtime.io.gray import Pixels

EPSILONS = {2.0: 0.75, 5.0: 0.25}  # pixels, and the weight of each
_PIXELS_PER_CORNER = 256  # at the end of the curve: 2000 corners in 800x640
_STEPS = 32
_FLOOR = 2  # fainter corners are noise


class Candidate:
    """A formula as a detector that needs no compiler."""

    def __init__(self, formula: Formula) -> None:
        self._formula = formula
        self._by_width: dict[int, Detector] = {}

    def detector(self, width: int) -> Detector:
        """Return one for contiguous 8-bit pictures of a width."""
        formula = self._formula
        if width not in self._by_width:
            step = [dy * width + dx for dx, dy in formula.offsets]
            sets = (*formula.screen, (), *formula.terms, ())
            steps = ffi.new("int32_t[]", [*chain(*([*(step[i] for i in s), 0] for s in sets))])
            memory = ffi.new("char[]", lib.cs_terms_workspace())
            kernels = lib.cs_terms_detector(steps, max(RADIUS, reach(formula.offsets)), memory)
            # In place of a recipe for pickling, it holds the memory that the kernels point to.
            self._by_width[width] = Detector(kernels, (Detector, (steps, memory)))
        return self._by_width[width]


class Batch:
    """Sequences that are measured together."""

    def __init__(self, sequences: Sequence[ImageSequence]) -> None:
        self._sequences = sequences
        self._floors: dict[
            int, int
        ] = {}  # by picture: a guess that saves time, and changes nothing

    def _ranked(self, candidate: Candidate, image: Pixels) -> tuple[Points, NDArray[np.intp]]:
        """Return a picture's corners, and the step of the curve at which each joins."""
        quota = image.size // _PIXELS_PER_CORNER
        floor = self._floors.get(id(image), _FLOOR)
        detector = candidate.detector(image.shape[1])
        corners = detector.detect(image, floor, max_corners=quota)
        if len(corners) < quota and floor > _FLOOR:
            corners = detector.detect(image, _FLOOR, max_corners=quota)
        if len(corners) == quota:
            self._floors.setdefault(id(image), max(_FLOOR, int(corners.score.min()) * 4 // 5))
        xy = corners.xy[np.argsort(-corners.score, kind="stable")]
        return xy.astype(np.float64), np.arange(len(xy)) * _STEPS // quota

    def repeatability(self, candidate: Candidate) -> float:
        """Return the mean height of the curve against corners a frame, pooled over all pairs.

        Corners that a picture falls short of its quota count as missed.
        """
        pairs = []
        found = wanted = top = 0
        for sequence in self._sequences:
            views = [self._ranked(candidate, image) for image in sequence.images]
            found += sum(len(xy) for xy, _ in views)
            wanted += sum(image.size // _PIXELS_PER_CORNER for image in sequence.images)
            for (i, j), warp in sequence.warps.items():
                # A margin counts as out of view, or small pictures would favour small shapes.
                height, width = (side - 2 * MAX_RADIUS for side in sequence.images[j].shape)
                landed = clipped(warp(views[i][0]) - MAX_RADIUS, (width, height)) + MAX_RADIUS
                # The pairs lie one below another, so that one search serves them all.
                shift = np.array((0, top))
                pairs.append((landed + shift, views[i][1], views[j][0] + shift, views[j][1]))
                top += len(sequence.images[j])
        return _height(*map(np.concatenate, zip(*pairs, strict=True))) * found / wanted


def _height(
    landed: Points, joins: NDArray[np.intp], there: Points, there_joins: NDArray[np.intp]
) -> float:
    first, second, distance = close_pairs(landed, there, max(EPSILONS))
    both_join = np.maximum(joins[first], there_joins[second])
    useful = np.bincount(joins[~np.isnan(landed[:, 0])], minlength=_STEPS).cumsum()
    height = 0.0
    for epsilon, weight in EPSILONS.items():
        repeats, close = np.full(len(landed), _STEPS), distance < epsilon
        np.minimum.at(repeats, first[close], both_join[close])
        repeated = np.bincount(repeats, minlength=_STEPS)[:_STEPS].cumsum()
        height += weight * float(np.mean(repeated / np.maximum(useful, 1)))
    return height
