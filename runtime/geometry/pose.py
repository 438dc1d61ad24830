"""The rotation and translation of a flat target, in OpenCV's convention."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.geometry.points import c_correspondences, positive, real_array
from cornersmith.runtime.native import backend_code

_CAMERA = ffi.typeof("cs_camera *")
_MATCHES = ffi.typeof("cs_correspondences *")
_POSE = ffi.typeof("cs_pose *")
_DISTORTION_LENGTHS = (0, 4, 5, 8, 12, 14)
_GRID = np.mgrid[0.1:0.9:5j, 0.1:0.9:5j].reshape(2, -1).T


@dataclass(frozen=True, eq=False)
class Pose:
    """Where a target is: its point p lies at `rotation @ p + translation` from the camera.

    The target's origin is its centre, with x to the right, y down and z into it. The camera looks
    along its own z. A pose unpacks as `rotation, translation`.

    Attributes:
        rotation: (3, 3) float64.
        translation: (3,), in the units of the target's width.
        rvec: (3,), the rotation as `cv2.Rodrigues` and `cv2.projectPoints` take it.
        error: The root mean square reprojection error, in pixels.
    """

    rotation: NDArray[np.float64]
    translation: NDArray[np.float64]
    rvec: NDArray[np.float64]
    error: float

    def __iter__(self) -> Iterator[NDArray[np.float64]]:
        return iter((self.rotation, self.translation))


def planar_pose(
    homography: ArrayLike,
    size: tuple[int, int],
    camera_matrix: ArrayLike,
    width: float,
    distortion: ArrayLike | None = None,
    source_xy: ArrayLike | None = None,
    seen_xy: ArrayLike | None = None,
    *,
    backend: str = "auto",
) -> Pose:
    """Return the pose of a flat picture that gives the least reprojection error.

    Args:
        homography: (3, 3), from the picture's pixels to the frame's.
        size: The picture's width and height in pixels.
        camera_matrix: [[fx, skew, cx], [0, fy, cy], [0, 0, 1]].
        width: The picture's real width, from edge to edge, in any unit.
        distortion: OpenCV's 4, 5, 8, 12 or 14 coefficients. Its fisheye model is another thing.
        source_xy: The homography's inliers in the picture. Without them a grid is mapped through
            the homography, which cannot bend as a lens does.
        seen_xy: The same points in the frame.
        backend: One of `backends()`. All give the same result.
    """
    camera = _camera(camera_matrix, distortion)
    matrix = _matrix(homography, "homography")
    if len(size) != 2:
        raise ValueError(f"size must be (width, height), not {size}")
    columns, rows = positive(size[0], "size"), positive(size[1], "size")
    if source_xy is None and seen_xy is None:
        source_xy, seen_xy = _mapped_grid(np.reshape(matrix, (3, 3)), columns, rows)
    if source_xy is None or seen_xy is None:
        raise ValueError("source_xy and seen_xy must be given together")
    matches = c_correspondences(source_xy, seen_xy)
    pose = np.empty(16)
    if not lib.cs_planar_pose(
        backend_code(backend),
        camera,
        ffi.new(_MATCHES, matches),
        matrix,
        ((columns - 1) / 2, (rows - 1) / 2),
        positive(width, "width") / columns,
        ffi.from_buffer(_POSE, pose),
    ):
        raise ValueError(
            "no pose puts these points in front of this camera: there must be four or more, "
            "not on one line, and the camera matrix and distortion must be the frame's"
        )
    return Pose(pose[:9].reshape(3, 3), pose[9:12], pose[12:15], pose.item(15))


def _mapped_grid(
    homography: NDArray[np.float64], columns: float, rows: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    source = _GRID * (columns, rows) - 0.5
    image = source @ homography[:, :2].T + homography[:, 2]
    # Part of a near, tilted picture may lie beside or behind the camera.
    depth = image[:, 2] * np.sign(image[len(image) // 2, 2])
    ahead = depth > 0.2 * depth.max()
    return source[ahead], image[ahead, :2] / image[ahead, 2:]


def _finite(array: NDArray[np.float64], name: str) -> list[float]:
    values: list[float] = array.ravel().tolist()
    if not math.isfinite(sum(values)):
        raise ValueError(f"{name} must be finite, not {array.tolist()}")
    return values


def _matrix(values: ArrayLike, name: str) -> list[float]:
    array = real_array(values, name)
    if array.shape != (3, 3):
        raise ValueError(f"{name} must have shape (3, 3), not {array.shape}")
    return _finite(array, name)


def _camera(camera_matrix: ArrayLike, distortion: ArrayLike | None) -> Any:
    k = _matrix(camera_matrix, "camera_matrix")
    if not (k[0] > 0 and k[4] > 0 and k[3] == 0 and k[6:] == [0, 0, 1]):
        raise ValueError(
            "camera_matrix must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]] with positive fx and "
            f"fy, not {[k[:3], k[3:6], k[6:]]}"
        )
    if distortion is None:
        return ffi.new(_CAMERA, (k,))
    array = real_array(distortion, "distortion")
    if array.size not in _DISTORTION_LENGTHS or array.size not in array.shape:
        raise ValueError(
            "distortion must be a vector of OpenCV's 4, 5, 8, 12 or 14 coefficients, "
            f"not of shape {array.shape}"
        )
    return ffi.new(_CAMERA, (k, _finite(array, "distortion")))
