"""Keeps points apart from each other and from those already tracked."""

from typing import Any

import numpy as np

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.detection.corners import Corners
from cornersmith.runtime.geometry.points import Points, point_array, positive
from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.native import workspace

DEFAULT_DISTANCE = 10.0
# Points dropped at random jam at 0.7 to a square of their distance. Near that, all are needed.
_CROWDED = 0.5
_NUMBERS = (int, float, np.number)
_SPACING = ffi.typeof("cs_spacing *")
_DOUBLES = ffi.typeof("double[]")
_POINTS = ffi.typeof("cs_point[]")
_SCORES = ffi.typeof("int32_t[]")


def _c_avoid(avoid: Points) -> tuple[Any, int]:
    points = point_array(avoid, "avoid")
    if len(points) > lib.CS_SPACING_MAX_AVOID:
        raise ValueError(f"avoid has {len(points)} points, past {lib.CS_SPACING_MAX_AVOID}")
    return ffi.from_buffer(_DOUBLES, points), len(points)


class Spacing:
    """A checked `cs_spacing *`, as `.rule`, with the memory that it points to."""

    def __init__(self, distance: float, avoid: Points | None, shape: tuple[int, ...]) -> None:
        self._avoid, count = (ffi.NULL, 0) if avoid is None else _c_avoid(avoid)
        self.rule = ffi.new(_SPACING, (distance, self._avoid, count, shape[1], shape[0]))

    def likely_needed(self, quota: int) -> int:
        """Guess how many of the best corners it takes to keep `quota` of them.

        The formula is fitted to suffice for nine photos in ten: a second try costs a whole scan.
        """
        if quota == 0:
            return 0
        rule = self.rule
        distance, area = rule.distance, rule.width * rule.height
        points = quota + rule.avoid_count
        claimed = points * distance * distance
        if claimed >= _CROWDED * area:
            return int(area) + 1
        return int(points * (1.5 + distance * (0.1 + 2.2 * claimed / area)))

    def thin(
        self, corners: Corners, pixels: Pixels, quota: int, *, spread: bool = False
    ) -> Corners:
        """Return at most `quota` of the corners of an image. It overwrites `corners`."""
        xy, score, count = corners.xy, corners.score, len(corners.score)
        quota = min(quota, count)
        kept = lib.cs_space_corners(
            self.rule,
            ffi.from_buffer(_POINTS, xy),
            ffi.from_buffer(_SCORES, score),
            8 * pixels.itemsize,
            count,
            quota,
            spread,
            workspace(lib.cs_space_corners_workspace(self.rule, count, quota)),
        )
        return Corners(xy[:kept].copy(), score[:kept].copy())


def spacing_for(
    min_distance: float | None, avoid: Points | None, shape: tuple[int, ...]
) -> Spacing | None:
    """Check a user's options for an image of `shape`. Return None if they ask for nothing."""
    if min_distance is None:
        return None if avoid is None else Spacing(DEFAULT_DISTANCE, avoid, shape)
    if isinstance(min_distance, _NUMBERS) and min_distance == 0:
        return None
    return Spacing(positive(min_distance, "min_distance"), avoid, shape)
