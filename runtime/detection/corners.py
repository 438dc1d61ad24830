"""The result of a detection."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Corners:
    """Corners in raster order.

    Attributes:
        xy: (N, 2) int32 positions, x first.
        score: (N,) int32, the largest threshold at which each is still a corner.
    """

    xy: NDArray[np.int32]
    score: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.xy)

    @property
    def points(self) -> NDArray[np.float32]:
        """The positions as (N, 2) float32, which OpenCV's trackers need."""
        return self.xy.astype(np.float32)
