"""Finds the homography behind matched points, of which many may be wrong."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.geometry.points import c_correspondences, positive
from cornersmith.runtime.native import backend_code, workspace

_DOUBLES = ffi.typeof("double[]")
_BOOL = np.dtype(np.bool_)
# Calls on a few points feel each look-up.
_from_buffer, _empty = ffi.from_buffer, np.empty
_find, _workspace_size = lib.cs_find_homography, lib.cs_homography_workspace_size


@dataclass(frozen=True, eq=False)
class HomographyFit:
    """A homography and the matches that agree with it.

    Attributes:
        matrix: (3, 3) float64, from source pixels to seen pixels. Its last element is 1, unless
            the source's origin maps to infinity.
        inliers: (N,) bool, true for exactly the matches within the threshold under `matrix`.
    """

    matrix: NDArray[np.float64]
    inliers: NDArray[np.bool_]

    def __init__(self, matrix: NDArray[np.float64], inliers: NDArray[np.bool_]) -> None:
        fields = self.__dict__  # quicker than the object.__setattr__ of a frozen dataclass
        fields["matrix"], fields["inliers"] = matrix, inliers


def find_homography(
    source_xy: ArrayLike,
    seen_xy: ArrayLike,
    threshold: float = 3.0,
    seed: int = 0,
    *,
    confidence: float = 0.999,
    max_iterations: int = 100_000,
    allow_mirror: bool = True,
    backend: str = "auto",
) -> HomographyFit | None:
    """Return the homography that takes `source_xy[i]` to `seen_xy[i]` for the most matches.

    Returns None if there is none: the matches are fewer than four, or those that agree are
    collinear, many-to-one or no more than chance would give.

    Args:
        source_xy: (N, 2) or (N, 1, 2) points. Any order works, and best match first is quickest.
        seen_xy: The same points in the other image.
        threshold: An inlier's greatest error, in pixels of the seen image.
        seed: The same input and seed give the same fit on every back end.
        confidence: The search ends when it is this sure that it missed no better homography.
        max_iterations: The most samples of four matches to draw.
        allow_mirror: Whether one image may be a mirror image of the other.
        backend: One of `backends()`.
    """
    matches = c_correspondences(source_xy, seen_xy)
    if positive(confidence, "confidence") >= 1:
        raise ValueError(f"confidence must be below 1, not {confidence}")
    options = (
        positive(threshold, "threshold"),
        confidence,
        whole_number("max_iterations", max_iterations, 1, 2**31 - 1),
        bool(allow_mirror),
        whole_number("seed", seed, 0, 2**64 - 1),
    )
    count = matches[2]
    matrix, inliers = _empty((3, 3)), _empty(count, _BOOL)
    found = _find(
        backend_code(backend),
        [matches],
        [options],
        _from_buffer(_DOUBLES, matrix),
        _from_buffer(inliers),
        workspace(_workspace_size(count)),
    )
    return HomographyFit(matrix, inliers) if found else None
