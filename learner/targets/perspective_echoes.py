"""Finds the echoes of a pattern that was itself seen in perspective, such as a wall of bricks.

Its period changes across the picture, so no shift fits the whole. Shifts that fit the middle are
grown into homographies by Lucas and Kanade's method, in its inverse compositional form.
"""

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.photometric import blurred
from cornersmith.evaluation.resampling import sample
from cornersmith.evaluation.warps import affine, pixel_grid, size_of
from cornersmith.learner.targets.reference import Matrix, Plane
from cornersmith.runtime.geometry.warping import project

_RADII = (0.35, 0.5, 0.7, 1.0, 1.5)  # of the part that is fitted, in halves of the longer side
_STEPS_A_RADIUS = 3
_MOST_POINTS = 900
_STIFFNESS = 0.003  # holds what a straight edge leaves undecided


def _sampled(plane: Plane, xy: NDArray[np.float64]) -> NDArray[np.float64]:
    """Interpolate, giving 0 outside."""
    last = np.array(plane.shape[::-1]) - 1
    inside = ((xy >= 0) & (xy < last)).all(axis=1)
    return np.asarray(sample(plane, np.where(inside[:, None], xy, 0)) * inside)


class PerspectiveFitter:
    """Fits homographies of a picture's detail, which has no mean, to itself."""

    def __init__(self, detail: Plane) -> None:
        self._detail, self._smooth = detail, blurred(detail, 0.7)
        half = max(detail.shape) / 2
        self._to_pixels = affine(half, (np.array(detail.shape[::-1]) - 1) / 2)
        self._from_pixels = np.linalg.inv(self._to_pixels)
        self._xy = project(self._from_pixels, pixel_grid(size_of(detail)))
        (x, y), (gy, gx) = self._xy.T, (half * each.ravel() for each in np.gradient(self._smooth))
        outward = -(gx * x + gy * y)
        self._slopes = np.stack([gx * x, gx * y, gx, gy * x, gy * y, gy, outward * x, outward * y])
        distance = np.hypot(x, y)
        rng = np.random.default_rng(0)  # a regular sample could keep step with the pattern
        self._parts = [rng.permutation(np.flatnonzero(distance < r))[:_MOST_POINTS] for r in _RADII]
        self.middle = (distance < _RADII[0]).reshape(detail.shape)

    def grown(self, shift: NDArray[np.intp]) -> Matrix | None:
        """Return the homography, in pixels, that a shift of the middle leads to."""
        fit = self._from_pixels @ affine(1, shift) @ self._to_pixels
        for part in self._parts:
            xy, own = self._xy[part], self._smooth.ravel()[part]
            for _ in range(_STEPS_A_RADIUS):
                seen = _sampled(self._smooth, project(self._to_pixels @ fit, xy))
                slopes = self._slopes[:, part] * (seen != 0)
                normal = slopes @ slopes.T
                normal += np.eye(8) * (_STIFFNESS * np.trace(normal) / 8 + 1e-9)
                change = np.linalg.solve(normal, slopes @ (seen - own))
                fit = fit @ np.linalg.inv(np.eye(3) + np.append(change, 0).reshape(3, 3))
                fit /= fit[2, 2]
            if own @ seen < 0.3 * (own @ own) or np.abs(fit[2, :2]).sum() > 0.5:
                return None
        return np.asarray(self._to_pixels @ fit @ self._from_pixels)

    def likeness(self, homography: Matrix) -> float:
        """Return the detail's correlation with itself under a homography."""
        own = self._detail.ravel()
        seen = _sampled(self._detail, project(homography @ self._to_pixels, self._xy))
        return float(own @ seen / (own @ own))
