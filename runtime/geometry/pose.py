"""The rotation and translation of a flat target, in OpenCV's convention."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.geometry.points import c_correspondences, positive, real_array
from cornersmith.runtime.native import backend_code

Floats = NDArray[np.float64]

_DOUBLES = ffi.typeof("double[]")
_POSE = ffi.typeof("cs_pose *")
_DISTORTION_LENGTHS = (0, 4, 5, 8, 12, 14)
_NO_MATCHES = ffi.NULL, ffi.NULL, 0
_NO_DISTORTION = ffi.from_buffer(_DOUBLES, np.empty(0))
# The work takes a few microseconds, and feels each look-up.
_from_buffer, _empty, _planar_pose = ffi.from_buffer, np.empty, lib.cs_planar_pose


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

    rotation: Floats
    translation: Floats
    rvec: Floats
    error: float

    def __init__(self, rotation: Floats, translation: Floats, rvec: Floats, error: float) -> None:
        fields = self.__dict__  # quicker than the object.__setattr__ of a frozen dataclass
        fields["rotation"], fields["translation"] = rotation, translation
        fields["rvec"], fields["error"] = rvec, error

    def __iter__(self) -> Iterator[Floats]:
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
    camera, matrix = _matrix(camera_matrix, "camera_matrix"), _matrix(homography, "homography")
    lens = _NO_DISTORTION if distortion is None else _coefficients(distortion)
    if len(size) != 2:
        raise ValueError(f"size must be (width, height), not {size}")
    if source_xy is not None and seen_xy is not None:
        source, seen, count = c_correspondences(source_xy, seen_xy)
    elif source_xy is seen_xy:
        source, seen, count = _NO_MATCHES
    else:
        raise ValueError("source_xy and seen_xy must be given together")
    pose = _empty(16)
    status = _planar_pose(
        backend_code(backend),
        camera,
        lens,
        len(lens),
        matrix,
        source,
        seen,
        count,
        positive(size[0], "size"),
        positive(size[1], "size"),
        positive(width, "width"),
        _from_buffer(_POSE, pose),
    )
    if status:
        _refuse(status, camera_matrix=camera, distortion=lens, homography=matrix)
    return Pose(pose[:9].reshape(3, 3), pose[9:12], pose[12:15], pose.item(15))


def _matrix(values: ArrayLike, name: str) -> Any:
    array = real_array(values, name)
    if array.shape != (3, 3):
        raise ValueError(f"{name} must have shape (3, 3), not {array.shape}")
    return _from_buffer(_DOUBLES, array)


def _coefficients(distortion: ArrayLike) -> Any:
    array = real_array(distortion, "distortion")
    length = array.size
    if length not in _DISTORTION_LENGTHS or length not in array.shape:
        raise ValueError(
            "distortion must be a vector of OpenCV's 4, 5, 8, 12 or 14 coefficients, "
            f"not of shape {array.shape}"
        )
    return _from_buffer(_DOUBLES, array)


def _refuse(status: int, **numbers: Any) -> NoReturn:
    """Name the cause of a failure. A number that is not finite always leads to one."""
    for name, values in numbers.items():
        if not np.isfinite(list(values)).all():
            raise ValueError(f"{name} must be finite, not {list(values)}")
    if status == lib.CS_NO_CAMERA:
        raise ValueError(
            "camera_matrix must be [[fx, skew, cx], [0, fy, cy], [0, 0, 1]] with positive fx and "
            f"fy, not {np.reshape(list(numbers['camera_matrix']), (3, 3)).tolist()}"
        )
    raise ValueError(
        "no pose puts these points in front of this camera: there must be four or more, "
        "not on one line, and the camera matrix and distortion must be the frame's"
    )
