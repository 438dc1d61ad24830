"""Checks a taught tree on parts of the pictures that it was not taught from."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cornersmith.codegen.trees.model import Tree
from cornersmith.codegen.trees.walking import walk
from cornersmith.evaluation.reports import text_table
from cornersmith.learner.detectors.labels import Labels, over_neighbours

Strip = tuple[NDArray[np.uint8], Labels]

_THRESHOLDS = (5, 7, 10, 14, 20, 28, 40, 56, 80)
_MAX_PIXELS = 1 << 20


@dataclass(frozen=True, eq=False)
class HeldOut:
    """How a tree's corner pixels, before suppression, agree with labels that it has not seen.

    A pixel agrees with a point on it or beside it, and with a region only inside it.

    Attributes:
        pixels: The number that were checked.
        labels: The number of labels among them.
        thresholds: Those tried, in the pictures' units. The arrays have a value for each.
        corners: The pixels that the tree accepts.
        precision: The share of those that agree with a label.
        recall: The share of the labels that one of those agrees with.
    """

    pixels: int
    labels: int
    thresholds: tuple[int, ...]
    corners: NDArray[np.int64]
    precision: NDArray[np.float64]
    recall: NDArray[np.float64]

    @property
    def f1(self) -> NDArray[np.float64]:
        """The harmonic mean of precision and recall."""
        return 2 * self.precision * self.recall / np.maximum(self.precision + self.recall, 1e-12)

    @property
    def best_threshold(self) -> int:
        """The threshold at which the tree comes closest to the labels."""
        return self.thresholds[int(self.f1.argmax())]

    def __str__(self) -> str:
        rows = zip(self.thresholds, self.corners, self.precision, self.recall, self.f1, strict=True)
        return text_table(
            f"Held out: {self.labels:,} labels among {self.pixels:,} pixels",
            ["Threshold", "Corner pixels", "Precision", "Recall", "F1"],
            ([str(t), f"{n:,}", *(f"{x:.3f}" for x in shares)] for t, n, *shares in rows),
        )


def first_held_out(labels: Labels, width: int, share: float, margin: int) -> int:
    """Return the column where the strip starts that holds a share of the labels.

    A strip, unlike whole frames, is not mostly shown by the frames of a video around it.
    """
    if not share or not len(labels.xy):
        return round(width * (1 - share))
    last_taught = np.quantile(labels.xy[:, 0], 1 - share, method="inverted_cdf")
    return int(np.clip(last_taught + margin + 1, width // 2, width))


class Strips:
    """Keeps a bounded, even selection of the strips that it is given."""

    def __init__(self) -> None:
        self.kept: list[Strip] = []
        self._seen, self._step = 0, 1

    def add(self, strip: Strip) -> None:
        if self._seen % self._step == 0:
            self.kept.append(strip)
        self._seen += 1
        if len(self.kept) > 2 and sum(image.size for image, _ in self.kept) > _MAX_PIXELS:
            self.kept, self._step = self.kept[::2], 2 * self._step


def check(tree: Tree, strips: list[Strip], threshold: int | None) -> HeldOut:
    """Run a tree over some strips at a ladder of thresholds, `threshold` among them."""
    thresholds = tuple(sorted({*_THRESHOLDS, *([] if threshold is None else [threshold])}))
    inner = (slice(tree.border, -tree.border),) * 2
    pixels = wanted = 0
    counts = np.zeros((len(thresholds), 3), np.int64)
    for image, labels in strips:
        slack, marked = 0 if labels.exact else 1, labels.mask(image.shape)
        near_label, marked = over_neighbours(marked, np.maximum, slack), marked[inner]
        pixels, wanted = pixels + marked.size, wanted + int(marked.sum())
        for row, each in enumerate(thresholds):
            found = walk(tree, image, each).is_corner
            recalled = marked & over_neighbours(found, np.maximum, slack)[inner]
            counts[row] += found.sum(), (found & near_label).sum(), recalled.sum()
    corners, right, recalled = counts.T
    precision, recall = right / np.maximum(corners, 1), recalled / max(wanted, 1)
    return HeldOut(pixels, wanted, thresholds, corners, precision, recall)
