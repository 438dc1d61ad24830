"""Counts the corners that are found again in another view (Rosten, Porter and Drummond, 2010).

Over all ordered pairs of views, a corner is useful if it lands in view, and repeated if a corner
of the other view lies closer than epsilon. Repeatability is repeated / useful, pooled over pairs.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornersmith.evaluation.neighbours import close_pairs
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
    for (i, j), warp in sequence.warps.items():
        # One call serves all detectors, since a warp may have a large file to read.
        starts = [views[i].xy for views in sweeps]
        landed = np.split(warp(np.concatenate(starts)), np.cumsum([*map(len, starts)]))
        for index, views in enumerate(sweeps):
            here, there, xy = views[i], views[j], landed[index]
            useful[index] += here.count(here.found * ~np.isnan(xy[:, 0]))
            first, second, distance = close_pairs(xy, there.xy, max(epsilons))
            for row, epsilon in enumerate(epsilons):
                met, close = np.zeros_like(here.found), distance < epsilon
                np.bitwise_or.at(met, first[close], there.found[second[close]])
                repeated[index, row] += here.count(met)
    return repeated / np.maximum(useful, 1)


def repeat_rate(sequence: ImageSequence, points: Sequence[ArrayLike], epsilon: float = 5) -> float:
    """Return the repeatability of given corners: one (N, 2) array for each view."""
    if len(points) != len(sequence.images):
        raise ValueError(f"{len(sequence.images)} views need as many sets of points")
    sweeps = [Sweep.of([np.asarray(xy, np.float64).reshape(-1, 2)]) for xy in points]
    return float(repeat_rates(sequence, [sweeps], [positive(epsilon, "epsilon")]).item())
