"""The geometry of rendered scenes that are not flat. Each gives exact warps between its views."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.photometric import Light
from cornersmith.evaluation.resampling import sample
from cornersmith.evaluation.warps import Matrix, Points, Size, clipped, in_view, size_of
from cornersmith.runtime.geometry.warping import project

_TOLERANCE = 0.005  # pixels


@dataclass(frozen=True, eq=False)
class Layers:
    """A cut-out in front of a backdrop, each with its own homography into every view.

    `claimed` marks the cut-out and a thin margin round it, since a detector may place a corner of
    the silhouette just outside it.
    """

    claimed: NDArray[np.bool_]
    front: tuple[Matrix, ...]
    back: tuple[Matrix, ...]
    size: Size

    def _in_front(self, view: int, xy: Points) -> NDArray[np.bool_]:
        on_layer = project(np.linalg.inv(self.front[view]), xy)
        inside = in_view(on_layer, size_of(self.claimed))
        x, y = np.where(inside[:, None], on_layer + 0.5, 0).astype(np.intp).T
        claimed: NDArray[np.bool_] = inside & self.claimed[y, x]
        return claimed

    def carry(self, start: int, end: int, xy: Points) -> Points:
        front, back = (
            project(layer[end] @ np.linalg.inv(layer[start]), xy)
            for layer in (self.front, self.back)
        )
        back[self._in_front(end, back)] = np.nan
        return clipped(np.where(self._in_front(start, xy)[:, None], front, back), self.size)


@dataclass(frozen=True, eq=False)
class Relief:
    """A height field. A view shifts each point by its height times a parallax, then projects it.

    Slope times parallax must stay below 1. Then no point hides another, and `ground` converges.
    """

    heights: Light
    parallax: tuple[Points, ...]
    homographies: tuple[Matrix, ...]
    size: Size

    def ground(self, view: int, xy: Points) -> Points:
        """Return the points of the height field that a view shows at `xy`."""
        shifted = project(np.linalg.inv(self.homographies[view]), xy)
        ground, moving = shifted.copy(), np.flatnonzero(np.isfinite(shifted).all(axis=1))
        while len(moving):
            before = ground[moving]
            after = shifted[moving] - sample(self.heights, before)[:, None] * self.parallax[view]
            ground[moving] = after
            moving = moving[np.hypot(*(after - before).T) > _TOLERANCE]
        return ground

    def carry(self, start: int, end: int, xy: Points) -> Points:
        ground = self.ground(start, xy)
        shift = sample(self.heights, np.nan_to_num(ground))[:, None] * self.parallax[end]
        return clipped(project(self.homographies[end], ground + shift), self.size)
