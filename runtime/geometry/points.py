"""Users' points and numbers, checked and laid out for C."""

from math import inf
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornersmith.generated._native import ffi, lib

MAX_COORDINATE = 1e12
_MAX_MATCHES = lib.CS_HOMOGRAPHY_MAX_MATCHES
_POINTS = ffi.typeof("cs_vec2[]")
_FLOAT64 = np.dtype(np.float64)
_ROWS = (2,), (1, 2)
# Calls on a few points feel each look-up.
_from_buffer, _first_unbounded, _ndarray = ffi.from_buffer, lib.cs_first_unbounded, np.ndarray


class _Positioned(Protocol):
    @property
    def xy(self) -> NDArray[Any]: ...


Points: TypeAlias = ArrayLike | _Positioned  # such as `Corners` and `Features`


def real_array(values: ArrayLike, name: str) -> NDArray[np.float64]:
    """Return real numbers as a contiguous, aligned float64 array."""
    if type(values) is _ndarray:
        array = values
        if array.dtype is _FLOAT64 and array.flags.carray:
            return array
    else:
        try:
            array = np.asarray(values)
        except ValueError:
            raise ValueError(f"{name} has rows of different lengths") from None
    if array.dtype.kind not in "fiu":
        found = array.dtype if isinstance(values, np.ndarray) else type(values).__name__
        raise TypeError(f"{name} must be an array of real numbers, not this {found}")
    return array.astype(_FLOAT64, "C")


def point_array(xy: Points, name: str) -> NDArray[np.float64]:
    """Return points of shape (N, 2), or (N, 1, 2) as OpenCV has them, as they lie in memory."""
    values: Any = xy if type(xy) is _ndarray else getattr(xy, "xy", xy)
    array = real_array(values, name)
    if array.shape[1:] not in _ROWS and array.shape != (0,):
        raise ValueError(f"{name} must have shape (N, 2) or (N, 1, 2), not {array.shape}")
    return array


def c_points(xy: ArrayLike, name: str) -> Any:
    """Return a `cs_vec2[]` for finite points."""
    array = point_array(xy, name)
    points = _from_buffer(_POINTS, array)
    bad = _first_unbounded(points, len(array), MAX_COORDINATE)
    if bad >= 0:
        raise ValueError(
            f"{name}[{bad}] is ({points[bad].x}, {points[bad].y}): "
            f"coordinates must be finite, not NaN, and within ±{MAX_COORDINATE:g}"
        )
    return points


def c_correspondences(source_xy: ArrayLike, seen_xy: ArrayLike) -> tuple[Any, Any, int]:
    """Return the fields of a `cs_correspondences`. Hold them for as long as C reads the points."""
    source, seen = c_points(source_xy, "source_xy"), c_points(seen_xy, "seen_xy")
    count = len(source)
    if count != len(seen):
        raise ValueError(f"source_xy has {count} points but seen_xy has {len(seen)}")
    if count > _MAX_MATCHES:
        raise ValueError(f"{count} matches are past the limit of {_MAX_MATCHES}")
    return source, seen, count


def positive(value: float, name: str) -> float:
    """Return a positive, finite number as a float."""
    kind = type(value)
    plain = kind is float or kind is int
    if not plain and (kind is bool or not isinstance(value, (float, int, np.floating, np.integer))):
        raise TypeError(f"{name} must be a number, not {value!r}")
    if not 0 < value < inf:
        raise ValueError(f"{name} must be positive and finite, not {value}")
    return float(value)
