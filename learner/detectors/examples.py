"""Turns labelled pictures into examples that teach a tree to rank corners, not only to find them.

A corner's score is the threshold at which the tree stops accepting it. So each pixel gets a
strength in gray levels, and an example asks about it at a random threshold: it is a corner just
below its strength. The pixels beside a point get part of its strength, so the score peaks at the
point and suppression keeps the right pixel.
"""

from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.codegen.trees.offsets import Offset, disc, reach
from cornersmith.learner.detectors.id3 import Examples
from cornersmith.learner.detectors.labels import Labels, over_neighbours

# Questions can tell about a corner only at thresholds that part its neighbours. Its strength is
# therefore a little under the contrast that a quarter of them exceed.
_CONTRAST_QUANTILE, _CONTRAST_SHARE = 0.75, 0.9
_FALL_OFF = 0.75  # to the power of the squared distance from a point
_THRESHOLDS = (2, 254)
_UNLABELLED = (20, 80)  # the thresholds for a picture without labels
# One in so many is drawn of the labelled pixels, of the busy ones and of the flat ones.
_WEIGHTS = np.array([1, 8, 64], np.uint16)
_CHUNK = 1 << 14


@dataclass(frozen=True)
class Sampler:
    """Draws examples. `threshold`, if given, is the only one that they use."""

    offsets: tuple[Offset, ...]
    threshold: int | None
    rotate: bool
    invert: bool

    def _steps(self, width: int) -> NDArray[np.intp]:
        """Return the offsets as steps through the pixels, under each turn and reflection."""
        axes = [(1, width)]
        if self.rotate:
            signs = product((1, -1), repeat=2)
            axes = [each for x, y in signs for each in ((x, y * width), (x * width, y))]
        return np.asarray(np.inner(axes, self.offsets))

    def _strengths(self, image: NDArray[np.uint8], labels: Labels) -> NDArray[np.float64]:
        """Return each label's strength. Ranked labels share out their contrasts in order."""
        margin = reach(self.offsets)
        padded = np.pad(image, margin, "symmetric")
        at = (labels.xy + margin) @ (1, padded.shape[1])
        steps = self._steps(padded.shape[1])[0]
        quantile = round(_CONTRAST_QUANTILE * (len(steps) - 1))
        contrasts = [
            np.sort(abs(_changes(padded, part, steps)))[:, quantile]
            for part in np.array_split(at, 1 + len(at) // _CHUNK)
        ]
        strengths = np.asarray(_CONTRAST_SHARE * np.concatenate(contrasts), np.float64)
        if labels.scores is not None:
            strengths[np.argsort(labels.scores, kind="stable")] = np.sort(strengths)
        return strengths if self.threshold is None else strengths.clip(self.threshold + 1)

    def _thresholds(
        self, strengths: NDArray[np.float64], count: int, rng: np.random.Generator
    ) -> NDArray[np.int16]:
        if self.threshold is not None:
            return np.full(count, self.threshold, np.int16)
        # Labels stop somewhere, so below the weakest a pixel without one may yet be a corner. The
        # tree needs no examples from there: it sees a faint corner as it does a strong one.
        span = np.percentile(strengths, [10, 99]) * (0.8, 1.1) if len(strengths) else _UNLABELLED
        low, high = np.log(np.clip(span, *_THRESHOLDS))
        thresholds: NDArray[np.int16] = np.rint(np.exp(rng.uniform(low, high, count))).astype(
            np.int16
        )
        return thresholds

    def draw(
        self, image: NDArray[np.uint8], labels: Labels, count: int, rng: np.random.Generator
    ) -> Examples:
        """Return `count` examples in random order. The picture must be larger than its margins."""
        strengths = self._strengths(image, labels)
        field = _strength_field(image.shape, labels, strengths)
        thresholds = self._thresholds(strengths, count, rng)
        low = int(thresholds.min())
        highest, lowest = (over_neighbours(image, each, 2) for each in (np.maximum, np.minimum))
        groups = np.where(field > low, np.uint8(0), 2 - (highest - lowest > 2 * low).view(np.uint8))
        at, weights = _drawn(groups, reach(self.offsets), count, rng)

        steps, pixels = self._steps(image.shape[1]), np.ascontiguousarray(image)
        answers = np.empty((count, len(self.offsets)), np.int8)
        for start in range(0, count, _CHUNK):
            part = slice(start, start + _CHUNK)
            turned = steps[rng.integers(len(steps), size=len(at[part]))]
            changes, limit = _changes(pixels, at[part], turned), thresholds[part, None]
            answers[part] = (changes > limit).view(np.int8) - (changes < -limit).view(np.int8)
        if self.invert:
            answers *= rng.choice(np.array([-1, 1], np.int8), (count, 1))
        return Examples(answers, field.take(at) > thresholds + 0.5, weights)


def _changes(image: NDArray[np.uint8], at: NDArray[Any], steps: NDArray[Any]) -> NDArray[np.int16]:
    around, centre = image.take(at[:, None] + steps), image.take(at)[:, None]
    return np.asarray(np.subtract(around, centre, dtype=np.int16))


def _strength_field(
    shape: tuple[int, ...], labels: Labels, strengths: NDArray[np.float64]
) -> NDArray[np.float32]:
    field = np.zeros((shape[0] + 2, shape[1] + 2), np.float32)
    x, y = labels.xy.T + 1
    for dx, dy in ((0, 0), *(() if labels.exact else disc(1.5))):
        np.maximum.at(field, (y + dy, x + dx), strengths * _FALL_OFF ** (dx * dx + dy * dy))
    return field[1:-1, 1:-1].copy()


def _drawn(
    groups: NDArray[np.uint8], margin: int, count: int, rng: np.random.Generator
) -> tuple[NDArray[np.intp], NDArray[np.uint16]]:
    """Draw pixels inside the margin, those of each group as rarely as its weight makes up for."""
    inner = np.pad(groups[margin:-margin, margin:-margin], margin, constant_values=len(_WEIGHTS))
    members = [np.flatnonzero(inner == group) for group in range(len(_WEIGHTS))]
    shares = np.array([*map(len, members)]) / _WEIGHTS
    chosen = rng.choice(len(_WEIGHTS), count, p=shares / shares.sum())
    at = np.empty(count, np.intp)
    for group, pixels in enumerate(members):
        at[chosen == group] = rng.choice(pixels, np.count_nonzero(chosen == group))
    return at, _WEIGHTS[chosen]


class Pool:
    """Holds about `size` examples, equally many of each picture, however many pictures come."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._parts: list[tuple[NDArray[Any], ...]] = []

    @property
    def share(self) -> int:
        """The number of examples to add next."""
        return -(-self._size // (len(self._parts) + 1))

    def add(self, examples: Examples) -> None:
        share = self.share
        self._parts.append((examples.answers, examples.is_corner, examples.weights))
        if len(self._parts).bit_count() == 1:
            self._parts = [tuple(each[:share].copy() for each in part) for part in self._parts]

    def examples(self) -> Examples:
        share = -(-self._size // len(self._parts))
        columns = zip(*self._parts, strict=True)
        return Examples(*(np.concatenate([each[:share] for each in column]) for column in columns))
