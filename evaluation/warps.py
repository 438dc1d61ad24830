"""Warps: where the points of one picture lie in another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornersmith.runtime.geometry.points import real_array
from cornersmith.runtime.geometry.warping import project

Matrix = NDArray[np.floating[Any]]
Points = NDArray[np.float64]
Size = tuple[int, int]  # width, height
Span = tuple[float, float]
Warp = Callable[[Points], Points]  # (N, 2) to (N, 2), with NaN for what is hidden or out of view

_FOCAL_LENGTH = 1.2  # in longer sides of the frame: a 45 degree lens


def size_of(image: NDArray[Any]) -> Size:
    return image.shape[1], image.shape[0]


def in_view(xy: Points, size: Size) -> NDArray[np.bool_]:
    """Tell which points lie on a pixel of a picture."""
    x, y = xy[..., 0], xy[..., 1]
    return (x >= -0.5) & (x < size[0] - 0.5) & (y >= -0.5) & (y < size[1] - 0.5)


def clipped(xy: Points, size: Size) -> Points:
    """Replace the points outside a picture by NaN."""
    return np.where(in_view(xy, size)[..., None], xy, np.nan)


def pixel_grid(size: Size) -> Points:
    """Return the position of every pixel, (width * height, 2) in raster order."""
    return np.indices(size[::-1], np.float64)[::-1].reshape(2, -1).T


@dataclass(frozen=True, eq=False)
class PlanarWarp:
    """A homography into a picture of `size`, as (width, height)."""

    matrix: Matrix
    size: Size

    def __call__(self, xy: Points) -> Points:
        return clipped(project(self.matrix, xy), self.size)


@dataclass(frozen=True, eq=False)
class PixelWarp:
    """A table, (H, W, 2), of where each pixel lands in a picture of `size`. (-1, -1) is nowhere.

    A point between pixels moves as its nearest pixel does, since interpolation would blend the
    two sides of an occluding edge.
    """

    table: NDArray[np.floating[Any]]
    size: Size

    def __call__(self, xy: Points) -> Points:
        inside = in_view(xy, size_of(self.table))
        pixel = np.where(inside[:, None], np.floor(xy + 0.5), 0).astype(np.intp)
        landed = clipped(self.table[pixel[:, 1], pixel[:, 0]].astype(np.float64), self.size)
        return clipped(np.where(inside[:, None], landed + (xy - pixel), np.nan), self.size)


def checked_homography(matrix: ArrayLike, name: str = "the homography") -> Matrix:
    """Return an invertible 3x3 matrix, scaled so that its last element is 1 where it can be."""
    values = real_array(matrix, name)
    if values.shape != (3, 3):
        raise ValueError(f"{name} must be 3 rows of 3 numbers, not of shape {values.shape}")
    if not np.isfinite(values).all() or np.linalg.matrix_rank(values) < 3:
        raise ValueError(f"{name} must be finite and invertible")
    return values / values[2, 2] if values[2, 2] else values


def affine(linear: Any, shift: Any) -> NDArray[np.float64]:
    """Return the homography of a 2×2 matrix, or a scale, and then a shift."""
    matrix = np.eye(3)
    matrix[:2, :2] = linear if np.ndim(linear) else linear * np.eye(2)
    matrix[:2, 2] = shift
    return matrix


def translation(x: float, y: float) -> Matrix:
    return affine(1, (x, y))


def rotations(angles: ArrayLike) -> NDArray[np.float64]:
    """Return (..., 2, 2) matrices that turn from x towards y."""
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([cos, -sin, sin, cos], axis=-1).reshape(*np.shape(angles), 2, 2)


def random_homography(
    rng: np.random.Generator,
    size: Size,
    *,
    rotation: Span = (-30, 30),
    scale: Span = (0.8, 1.25),
    tilt: Span = (0, 30),
    shift: float = 0.05,
) -> Matrix:
    """Return the homography from a picture of `size` to another view of it, of the same size.

    Args:
        rng: The source of all randomness.
        size: (width, height).
        rotation: The range of turns about the centre, in degrees.
        scale: The range of magnifications at the centre, drawn evenly in the logarithm.
        tilt: The range of angles, in degrees, by which the plane leans about a random axis.
        shift: The centre moves by up to this share of the width and of the height.
    """
    if min(scale) <= 0 or max(map(abs, tilt)) >= 90:
        raise ValueError(f"scales must be positive and tilts under 90, not {scale} and {tilt}")
    turn, lean, axis = np.radians([rng.uniform(*span) for span in (rotation, tilt, (0, 360))])
    zoom = np.exp(rng.uniform(*np.log(scale)))
    depth = np.sin(lean) / (_FOCAL_LENGTH * max(size))
    leaning = np.array([[zoom * np.cos(lean), 0, 0], [0, zoom, 0], [depth, 0, 1]])
    centre = (np.array(size) - 1) / 2
    moved = centre + rng.uniform(-shift, shift, 2) * size
    view = affine(rotations(turn + axis), 0) @ leaning @ affine(rotations(-axis), 0)
    return checked_homography(translation(*moved) @ view @ translation(*-centre))


def outline(homography: Matrix, shape: tuple[int, ...]) -> Points:
    """Return where the four corner pixels of a picture of `shape` land."""
    right, bottom = shape[1] - 1, shape[0] - 1
    return project(homography, np.array([(0, 0), (right, 0), (right, bottom), (0, bottom)], float))


def outline_error(found: Matrix | None, truth: Matrix, shape: tuple[int, ...]) -> float:
    """Return the mean distance in pixels between two outlines' corners; infinite for None."""
    if found is None:
        return np.inf
    error = np.linalg.norm(outline(found, shape) - outline(truth, shape), axis=1).mean()
    return float(error) if np.isfinite(error) else np.inf
