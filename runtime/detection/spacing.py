"""Keeps points apart from each other and from those already tracked."""

import numpy as np

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.detection.corners import Corners
from cornersmith.runtime.geometry.points import Points, point_array, positive
from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.native import workspace

DEFAULT_DISTANCE = 10.0
# Points dropped at random jam at 0.7 to a square of their distance. Near that, all are needed.
_CROWDED = 0.5
_SPACING = ffi.typeof("cs_spacing *")
_DOUBLES = ffi.typeof("double[]")
_POINTS = ffi.typeof("cs_point[]")
_SCORES = ffi.typeof("int32_t[]")


class Spacing:
    """A checked `cs_spacing *`, as `.rule`, with the memory that it points to."""

    def __init__(self, distance: float, avoid: Points, shape: tuple[int, ...]) -> None:
        points = point_array(avoid, "avoid")
        if len(points) > lib.CS_SPACING_MAX_AVOID:
            raise ValueError(f"avoid has {len(points)} points, past {lib.CS_SPACING_MAX_AVOID}")
        self._avoid = ffi.from_buffer(_DOUBLES, points)
        self.rule = ffi.new(_SPACING, (distance, self._avoid, len(points), shape[1], shape[0]))

    def likely_needed(self, quota: int) -> int:
        """Guess how many of the best corners it takes to keep `quota` of them."""
        rule = self.rule
        points, area = quota + rule.avoid_count, rule.width * rule.height
        if quota and rule.distance > (_CROWDED * area / points) ** 0.5:
            return int(area) + 1
        return int(points * min(2 + rule.distance / 3, 16))

    def thin(
        self, corners: Corners, pixels: Pixels, quota: int, *, spread: bool = False
    ) -> Corners:
        """Return at most `quota` of the corners of an image. It overwrites `corners`."""
        count = len(corners)
        quota = min(quota, count)
        kept = lib.cs_space_corners(
            self.rule,
            ffi.from_buffer(_POINTS, corners.xy),
            ffi.from_buffer(_SCORES, corners.score),
            8 * pixels.itemsize,
            count,
            quota,
            spread,
            workspace(lib.cs_space_corners_workspace(self.rule, count, quota)),
        )
        return Corners(corners.xy[:kept].copy(), corners.score[:kept].copy())


def spacing_for(
    min_distance: float | None, avoid: Points | None, shape: tuple[int, ...]
) -> Spacing | None:
    """Check a user's options for an image of `shape`. Return None if they ask for nothing."""
    if min_distance is None:
        return None if avoid is None else Spacing(DEFAULT_DISTANCE, avoid, shape)
    if np.isscalar(min_distance) and min_distance == 0:
        return None
    distance = positive(min_distance, "min_distance")
    return Spacing(distance, () if avoid is None else avoid, shape)
