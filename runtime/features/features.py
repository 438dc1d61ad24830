"""The result of a feature extractor."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.runtime.keypoints import to_keypoints

PATCH_DIAMETER = 31


@dataclass(frozen=True, eq=False)
class Features:
    """Points with a descriptor each.

    Attributes:
        xy: (N, 2) float32 positions in the full image, x first.
        angle: (N,) float32 radians from 0 to 2 pi, turning from the x axis towards the y axis.
        level: (N,) int32, the pyramid level that each was found on.
        scale: (N,) float32, the width of a pixel of that level in pixels of the full image.
        score: (N,) float32; larger is stronger.
        descriptors: (N, bytes) uint8 for binary descriptors, or (N, length) float32.
    """

    xy: NDArray[np.float32]
    angle: NDArray[np.float32]
    level: NDArray[np.int32]
    scale: NDArray[np.float32]
    score: NDArray[np.float32]
    descriptors: NDArray[Any]

    def __len__(self) -> int:
        return len(self.xy)

    def to_keypoints(self) -> list[Any]:
        """Return `cv2.KeyPoint`s as OpenCV's ORB fills them: size 31 × scale, angle in degrees."""
        return to_keypoints(
            self.xy,
            size=PATCH_DIAMETER * self.scale,
            response=self.score,
            degrees=np.degrees(self.angle) % 360,
            octave=self.level,
        )
