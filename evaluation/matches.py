"""How well features match between views."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.curves import MAX_CORNERS, checked_epsilons
from cornersmith.evaluation.detectors import named
from cornersmith.evaluation.extractors import Described, Extractors, described, extractor
from cornersmith.evaluation.folders import Sequences, each_sequence
from cornersmith.evaluation.pair_scores import MEASURES, estimate_homography, one_way
from cornersmith.evaluation.reports import Progress, Report, draw_curves, text_table
from cornersmith.evaluation.sequences import ImageSequence
from cornersmith.evaluation.warps import outline_error
from cornersmith.runtime.arguments import whole_number

_TOLERANCES = (1, 3, 5)
_HEADINGS = ("Repeatability", "Error, px", "Matching score", "NN mAP")


def _mean(values: NDArray[Any]) -> NDArray[np.float64]:
    """Average over the first axis, without the NaNs; NaN if there is nothing else."""
    counts = (~np.isnan(values)).sum(axis=0)
    return np.asarray(np.nansum(values, axis=0) / np.where(counts, counts, np.nan))


@dataclass(frozen=True, eq=False)
class Matching(Report):
    """The scores of each method on each pair of views.

    Attributes:
        methods: Their names.
        pairs: The name of a sequence, and the two views counted from 0.
        measures: The names of the last axis of `scores`.
        scores: By method, pair and measure.
        outline_errors: By method and pair, the mean error in pixels at the picture's corners under
            the estimated homography. It is infinite without one, and NaN if the scene is not flat.
        features: By method and pair, the mean number of features in a view.
        epsilon: The distance in pixels under which a point or a match is right.
    """

    kind: ClassVar[str] = "matching"
    methods: tuple[str, ...]
    pairs: tuple[tuple[str, int, int], ...]
    measures: tuple[str, ...]
    scores: NDArray[np.float64]
    outline_errors: NDArray[np.float64]
    features: NDArray[np.float64]
    epsilon: float

    def _within(self, pixels: float) -> NDArray[np.float64]:
        errors = self.outline_errors.T
        return _mean(np.where(np.isnan(errors), np.nan, errors <= pixels))

    def summary(self) -> dict[str, dict[str, Any]]:
        columns = {f"homography_{pixels}px": self._within(pixels) for pixels in _TOLERANCES}
        columns |= zip(self.measures, _mean(self.scores.swapaxes(0, 1)).T, strict=True)
        return {
            name: {key: float(column[row]) for key, column in columns.items()}
            for row, name in enumerate(self.methods)
        }

    def table(self) -> str:
        rows = [
            [name, *("-" if np.isnan(x) else f"{x:.3f}" for x in figures.values()), f"{count:.0f}"]
            for (name, figures), count in zip(
                self.summary().items(), self.features.mean(axis=1), strict=True
            )
        ]
        return text_table(
            f"Matching over {len(self.pairs)} pairs; a point is right within {self.epsilon:g} px",
            ["Method", *(f"H at {pixels} px" for pixels in _TOLERANCES), *_HEADINGS, "Features"],
            rows,
        )

    def _draw(self, figure: Any) -> None:
        left, right = figure.subplots(1, 2)
        tolerances = np.linspace(0, 10, 101).tolist()
        draw_curves(left, tolerances, np.array([*map(self._within, tolerances)]).T, self.methods)
        left.set(xlabel="error at the picture's corners, px", ylabel="share of homographies")
        width, places = 0.8 / len(self.methods), np.arange(len(_HEADINGS))
        for row, means in enumerate(_mean(self.scores.swapaxes(0, 1))):
            right.bar(places - 0.4 + row * width, means, width, align="edge")
        right.set_xticks(places, _HEADINGS)
        figure.legend(loc="outside right upper")


def _scored(
    sequence: ImageSequence,
    views: list[Described],
    pair: tuple[int, int],
    epsilon: float,
    seed: int,
) -> list[float]:
    """Return the MEASURES as a mean of both directions, the outline's error and the features."""
    ways = [(i, j) for i, j in (pair, pair[::-1]) if (i, j) in sequence.warps]
    scores = [one_way(views[i], views[j], partial(sequence.carry, i, j), epsilon) for i, j in ways]
    first, second = (views[index] for index in pair)
    error = np.nan
    if sequence.homographies:
        found = estimate_homography(first, second, epsilon, seed)
        error = outline_error(found, sequence.homographies[pair[1] - 1], sequence.first.shape)
    return [*_mean(np.array(scores)), error, (len(first.xy) + len(second.xy)) / 2]


def matching(
    extractors: Extractors,
    sequences: Sequences,
    *,
    max_features: int = 1000,
    epsilon: float = 3,
    seed: int = 0,
    progress: Progress | None = None,
) -> Matching:
    """Match the first view of each sequence with each later one, by nearest descriptor.

    Args:
        extractors: One, a list, or a mapping from names. Each is "orb", "opencv-orb", "sift",
            "superpoint", `function(image)` or `function(image, count)`. A function returns
            `Features`, or points and descriptors as OpenCV's `detectAndCompute` does. An object
            with that method serves too, as does a `SuperPoint`.
        sequences: One or several, or their folders.
        max_features: The most features of each view.
        epsilon: A point or a match is right if it lies closer than this many pixels to the truth.
        seed: For the estimation of homographies.
        progress: Is called with the number of sequences done.
    """
    methods = {name: extractor(method) for name, method in named(extractors).items()}
    count = whole_number("max_features", max_features, 1, MAX_CORNERS)
    (epsilon,) = checked_epsilons([epsilon])
    pairs: list[tuple[str, int, int]] = []
    rows: dict[str, list[list[float]]] = {name: [] for name in methods}
    for done, sequence in enumerate(each_sequence(sequences), 1):
        first = min(sequence.warps)[0]
        ends = sorted(pair for pair in sequence.warps if pair[0] == first)
        pairs += [(sequence.name, *pair) for pair in ends]
        for name, extract in methods.items():
            views = [described(extract(x.copy(), count), x, count, name) for x in sequence.images]
            rows[name] += [_scored(sequence, views, pair, epsilon, seed) for pair in ends]
        if progress:
            progress(done)
    table = np.array([*rows.values()])
    scores, errors, features = table[..., :-2], table[..., -2], table[..., -1]
    return Matching(tuple(methods), tuple(pairs), MEASURES, scores, errors, features, epsilon)
