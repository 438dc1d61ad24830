"""The result of a detection."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.runtime.keypoints import to_keypoints

_RING_DIAMETER = 7


@dataclass(frozen=True, eq=False, init=False)
class Corners:
    """Corners in raster order.

    Attributes:
        xy: (N, 2) int32 positions, x first.
        score: (N,) int32, the threshold up to which each stays a corner.
    """

    xy: NDArray[np.int32]
    score: NDArray[np.int32]

    def __init__(self, xy: NDArray[np.int32], score: NDArray[np.int32]) -> None:
        fields = self.__dict__  # quicker than the object.__setattr__ of a frozen dataclass
        fields["xy"], fields["score"] = xy, score

    def __len__(self) -> int:
        return len(self.xy)

    @property
    def points(self) -> NDArray[np.float32]:
        """The positions as (N, 2) float32, which OpenCV's trackers need."""
        return self.xy.astype(np.float32)

    def to_keypoints(self) -> list[Any]:
        """Return `cv2.KeyPoint`s like those of OpenCV's FAST: size 7, and the score as response."""
        return to_keypoints(self.xy, size=_RING_DIAMETER, response=self.score)
