"""From the features of two pictures to a homography, or to the reason why there is none."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cornersmith.runtime.features.features import Features
from cornersmith.runtime.geometry.homography import find_homography
from cornersmith.runtime.matching.hamming import match

# Any four places fit a homography, and one corner can match at several levels. Among 630 pairs
# of unrelated photos, inliers lay in 7 places at most.
_LEAST_PLACES = 10
_PLACE_RADIUS = 6


@dataclass(frozen=True, eq=False)
class Registration:
    """Matches, and the homography that they support.

    Attributes:
        source_xy: (M, 2), the matched points of the first picture.
        seen_xy: Their partners in the second.
        inliers: (M,) bool, all false without a homography.
        matrix: (3, 3) from the first picture to the second, or None.
        reason: Why it is None.
    """

    source_xy: NDArray[np.float32]
    seen_xy: NDArray[np.float32]
    inliers: NDArray[np.bool_]
    matrix: NDArray[np.float64] | None
    reason: str = ""

    def overlap(self, first: tuple[int, ...], second: tuple[int, ...]) -> NDArray[np.float64]:
        """Outline the part of the second picture that the first covers, given their shapes."""
        if self.matrix is None:
            return np.empty((0, 2))
        facing = np.sign(self.matrix[2] @ (*self.source_xy[self.inliers][0], 1))
        corners = np.array([(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)]) * (*first[::-1], 1)
        polygon = list(facing * corners @ self.matrix.T)
        # Clipping before the division also removes what lies past the horizon.
        for side in ((1, 0, 0), (0, 1, 0), (-1, 0, second[1] - 1), (0, -1, second[0] - 1)):
            edges, polygon = zip(polygon, polygon[1:] + polygon[:1], strict=True), []
            for start, end in edges:
                before, after = start @ side, end @ side
                if before >= 0:
                    polygon.append(start)
                if before * after < 0:
                    polygon.append(start + (end - start) * before / (before - after))
        points = np.reshape(polygon, (-1, 3))
        return points[:, :2] / points[:, 2:]


def _places(xy: NDArray[np.float32], enough: int) -> int:
    """Count the separate places among points, up to `enough`."""
    for count in range(enough):
        if not len(xy):
            return count
        xy = xy[np.linalg.norm(xy - xy[0], axis=1) > _PLACE_RADIUS]
    return enough


def register(first: Features, second: Features, threshold: float = 3.0) -> Registration:
    """Match two sets of features, and accept a homography only if many places agree on it."""
    pairs = match(first.descriptors, second.descriptors).pairs
    source, seen = first.xy[pairs[:, 0]], second.xy[pairs[:, 1]]
    fit = find_homography(source, seen, threshold, allow_mirror=False)
    if fit and all(
        _places(xy[fit.inliers], _LEAST_PLACES) == _LEAST_PLACES for xy in (source, seen)
    ):
        return Registration(source, seen, fit.inliers, fit.matrix)
    if len(first) and len(second):
        reason = f"too few of the feature matches ({len(pairs)}) agree on a homography"
    else:
        reason = f"the {'second' if len(first) else 'first'} has no features"
    return Registration(source, seen, np.zeros(len(pairs), np.bool_), None, reason)
