"""Counts the corners that are found again in another view (Rosten, Porter and Drummond, 2010).

Over all ordered pairs of views, a corner is useful if it lands in view, and repeated if a corner
of the other view lies closer than epsilon. Repeatability is repeated / useful, pooled over pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.neighbours import close_pairs
from cornersmith.evaluation.results import scored_points
from cornersmith.evaluation.sequences import ImageSequence
from cornersmith.evaluation.warps import Points
from cornersmith.runtime.geometry.points import positive

MAX_SETTINGS = 64


@dataclass(frozen=True, eq=False)
class Sweep:
    """The corners of one picture at several settings of a detector.

    Settings share most corners, so each place is kept once, with a bit for each that found it.
    """

    xy: Points
    found: NDArray[np.uint64]
    settings: int

    @classmethod
    def of(cls, points: Sequence[Points]) -> "Sweep":
        if not 1 <= len(points) <= MAX_SETTINGS:
            raise ValueError(f"a curve has 1 to {MAX_SETTINGS} points, not {len(points)}")
        every = np.concatenate(points, dtype=np.float64)
        places, index = np.unique(every[:, 0] + 1j * every[:, 1], return_inverse=True)
        bits = 1 << np.arange(len(points), dtype=np.uint64)
        found = np.zeros(len(places), np.uint64)
        np.bitwise_or.at(found, index, np.repeat(bits, [len(each) for each in points]))
        return cls(np.stack([places.real, places.imag], axis=1), found, len(points))

    def count(self, among: NDArray[np.uint64] | None = None) -> NDArray[np.int64]:
        """Count each setting's corners, or those whose bit is also set in `among`."""
        words = (self.found if among is None else self.found & among).astype("<u8")
        bits = np.unpackbits(words.view(np.uint8).reshape(-1, 8), 1, self.settings, "little")
        counts: NDArray[np.int64] = bits.sum(axis=0, dtype=np.int64)
        return counts


def repeat_rates(
    sequence: ImageSequence, sweeps: Sequence[Sequence[Sweep]], epsilons: Sequence[float]
) -> NDArray[np.float64]:
    """Return repeatability by detector, epsilon and setting, from `sweeps[detector][view]`."""
    useful = np.zeros((len(sweeps), 1, sweeps[0][0].settings))
    repeated = np.zeros((len(sweeps), len(epsilons), useful.shape[2]))
    for i, j in sequence.warps:
        # One call serves all detectors, since a warp may have a large file to read.
        starts = [views[i].xy for views in sweeps]
        carried = sequence.carry(i, j, np.concatenate(starts))
        landed = np.split(carried, np.cumsum([*map(len, starts)]))
        for index, views in enumerate(sweeps):
            here, there, xy = views[i], views[j], landed[index]
            useful[index] += here.count(here.found * ~np.isnan(xy[:, 0]))
            first, second, distance = close_pairs(xy, there.xy, max(epsilons))
            for row, epsilon in enumerate(epsilons):
                met, close = np.zeros_like(here.found), distance < epsilon
                np.bitwise_or.at(met, first[close], there.found[second[close]])
                repeated[index, row] += here.count(met)
    return repeated / np.maximum(useful, 1)


def repeat_rate(sequence: ImageSequence, points: Sequence[Any], epsilon: float = 5) -> float:
    """Return the repeatability of given corners: those of each view, as a detector returns them."""
    if len(points) != len(sequence.images):
        raise ValueError(f"{len(sequence.images)} views need as many sets of points")
    views = zip(points, sequence.images, strict=True)
    sweeps = [Sweep.of([scored_points(found, image, "a view")[0]]) for found, image in views]
    return float(repeat_rates(sequence, [sweeps], [positive(epsilon, "epsilon")]).item())
