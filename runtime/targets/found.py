"""What a locator reports."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornersmith.runtime.geometry.pose import Pose, planar_pose


@dataclass(frozen=True, eq=False)
class Found:
    """One sighting of a target.

    Attributes:
        name: The target's name.
        homography: (3, 3) float64, from reference pixels to frame pixels.
        outline: (4, 2) float64: the reference's corner pixels in the frame, clockwise from its
            top left.
        inliers: How many small blocks of the reference were seen where the homography puts them.
        confidence: The share of the target's detail in view that agrees with the frame, up to 1.
            What hides, blurs or alters the target lowers it.
        uncertainty: A cautious estimate of the error at the target's corners, in pixels.
        size: The reference's width and height.
        source_xy: (inliers, 2): the centres of those blocks in the reference.
        seen_xy: (inliers, 2): where each fits best in the frame.
    """

    name: str
    homography: NDArray[np.float64]
    outline: NDArray[np.float64]
    inliers: int
    confidence: float
    uncertainty: float
    size: tuple[int, int]
    source_xy: NDArray[np.float64] = field(repr=False)
    seen_xy: NDArray[np.float64] = field(repr=False)

    def pose(
        self, camera_matrix: ArrayLike, width: float, distortion: ArrayLike | None = None
    ) -> Pose:
        """Return the target's rotation and translation, given its real width. See `planar_pose`."""
        points = self.source_xy, self.seen_xy
        return planar_pose(self.homography, self.size, camera_matrix, width, distortion, *points)


@dataclass(frozen=True, eq=False)
class Survey:
    """A frame's sightings, and the work that they took.

    Attributes:
        found: What `locate` returns.
        corners: The patches described, over all octaves.
        comparisons: The pairs of a patch and a feature that were scored.
        matches: Those of them that voted.
        hypotheses: The views that were aligned with the frame.
    """

    found: list[Found]
    corners: int
    comparisons: int
    matches: int
    hypotheses: int
