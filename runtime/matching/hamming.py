"""Matches binary descriptors by Hamming distance, and float ones by Euclidean distance."""

from dataclasses import dataclass
from math import inf
from typing import Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.geometry.points import c_points, positive
from cornersmith.runtime.native import backend_code, workspace

_SEARCH = ffi.typeof("cs_search *")
_MAX_LENGTH = lib.CS_MATCH_MAX_LENGTH
_MAX_COUNT = lib.CS_MATCH_MAX_COUNT
_MAX_FLOAT = float(lib.CS_MATCH_MAX_FLOAT)
_UINT8, _INT32, _FLOAT32 = np.dtype(np.uint8), np.dtype(np.int32), np.dtype(np.float32)
_DISTANCES = _INT32, _FLOAT32
# Small searches feel each look-up.
_from_buffer, _new, _empty, _ndarray = ffi.from_buffer, ffi.new, np.empty, np.ndarray
_match, _nearest, _workspace_size = lib.cs_match, lib.cs_nearest, lib.cs_match_workspace_size


@dataclass(frozen=True, eq=False)
class Matches:
    """Matched descriptors, by rising distance and then by row of `a`.

    Attributes:
        pairs: (M, 2) int32, a row of `a` and its row of `b`.
        distance: (M,) int32, the number of bits in which they differ. For float descriptors,
            their Euclidean distance as float32.
    """

    pairs: NDArray[np.int32]
    distance: NDArray[Any]

    def __init__(self, pairs: NDArray[np.int32], distance: NDArray[Any]) -> None:
        fields = self.__dict__  # quicker than the object.__setattr__ of a frozen dataclass
        fields["pairs"], fields["distance"] = pairs, distance

    def __len__(self) -> int:
        return len(self.distance)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The two nearest rows of `b` for each row of `a`. Both arrays hold -1 where there is none.

    Attributes:
        index: (N, 2) int32, the nearest and the second nearest.
        distance: (N, 2), their distances, as in `Matches`.
    """

    index: NDArray[np.int32]
    distance: NDArray[Any]

    def __init__(self, index: NDArray[np.int32], distance: NDArray[Any]) -> None:
        fields = self.__dict__
        fields["index"], fields["distance"] = index, distance

    def __len__(self) -> int:
        return len(self.distance)


def match(
    a: ArrayLike | None,
    b: ArrayLike | None,
    ratio: float | None = 0.8,
    mutual: bool = True,
    max_distance: float | None = None,
    *,
    radius: float | None = None,
    predicted_xy: ArrayLike | None = None,
    b_xy: ArrayLike | None = None,
    backend: str = "auto",
) -> Matches:
    """Match each row of `a` with its nearest row of `b`. A tie goes to the lower row.

    Args:
        a: (N, bytes) uint8 descriptors, (N, length) floats, or None, which OpenCV gives when it
            finds none.
        b: Descriptors of the same kind and length.
        ratio: Keep a match only if its distance is under this share of the second nearest's.
            A lone candidate passes. None skips the test.
        mutual: Keep a match only if the row of `a` is also the nearest to the row of `b`.
        max_distance: Keep a match only if its distance is at most this.
        radius: Compare `a[i]` with `b[j]` only if `b_xy[j]` is at most this far from
            `predicted_xy[i]`. The ratio test and the mutual check see only those pairs.
        predicted_xy: (N, 2), where each feature of `a` is expected in the image of `b`.
        b_xy: The positions of the features of `b`.
        backend: One of `backends()`.
    """
    if ratio is not None and (ratio := positive(ratio, "ratio")) > 1:
        raise ValueError(f"ratio must be at most 1, or None for no test, not {ratio}")
    if max_distance is None:
        max_distance = inf
    elif max_distance not in (0, inf):
        max_distance = positive(max_distance, "max_distance")
    fields = _search_fields(a, b, radius, predicted_xy, b_xy)
    search, rows = _new(_SEARCH, fields), fields[2]
    pairs, distance = _empty((rows, 2), _INT32), _empty(rows, _DISTANCES[fields[5]])
    count = _match(
        backend_code(backend),
        search,
        ratio or 0.0,
        max_distance,
        1 if mutual else 0,
        _from_buffer(pairs),
        _from_buffer(distance),
        workspace(_workspace_size(search)),
    )
    if count < 0:
        _refuse("b" if _is_bounded(np.asarray(a)) else "a")
    return Matches(pairs[:count], distance[:count])


def nearest(
    a: ArrayLike | None,
    b: ArrayLike | None,
    *,
    radius: float | None = None,
    predicted_xy: ArrayLike | None = None,
    b_xy: ArrayLike | None = None,
    backend: str = "auto",
) -> Neighbours:
    """Return the two nearest rows of `b` for each row of `a`. The arguments are as in `match`."""
    fields = _search_fields(a, b, radius, predicted_xy, b_xy)
    search, shape = _new(_SEARCH, fields), (fields[2], 2)
    index, distance = _empty(shape, _INT32), _empty(shape, _DISTANCES[fields[5]])
    room = workspace(_workspace_size(search))
    if _nearest(backend_code(backend), search, _from_buffer(index), _from_buffer(distance), room):
        _refuse("b" if _is_bounded(np.asarray(a)) else "a")
    return Neighbours(index, distance)


def _search_fields(a: Any, b: Any, radius: Any, predicted_xy: Any, b_xy: Any) -> tuple[Any, ...]:
    """Return the fields of a `cs_search`, which own the memory that it points to."""
    if type(a) is type(b) is _ndarray and radius is predicted_xy is b_xy is None:
        dtype = a.dtype
        if dtype is b.dtype and (
            dtype is _UINT8 or (dtype is _FLOAT32 and a.flags.aligned and b.flags.aligned)
        ):
            try:
                (queries, length), (candidates, b_length) = a.shape, b.shape
                if 0 < length == b_length <= _MAX_LENGTH and queries + candidates <= _MAX_COUNT:
                    floats = dtype is _FLOAT32
                    return _from_buffer(a), _from_buffer(b), queries, candidates, length, floats
            except ValueError:  # not 2-D, or not contiguous
                pass
    a, b, places = _checked(a, b, radius, predicted_xy, b_xy)
    length = max(a.shape[1], b.shape[1], 1)
    # An empty side's type counts only if both are empty.
    floats = any(each.dtype == _FLOAT32 for each in (a, b) if len(each) or not len(a) + len(b))
    return _from_buffer(a), _from_buffer(b), len(a), len(b), length, floats, *places


def _checked(
    a: ArrayLike | None,
    b: ArrayLike | None,
    radius: float | None,
    predicted_xy: ArrayLike | None,
    b_xy: ArrayLike | None,
) -> tuple[NDArray[Any], NDArray[Any], tuple[Any, ...]]:
    """Return both sets of descriptors, then their `cs_vec2[]` and the radius if there is one."""
    queries, candidates = _descriptors(a, "a"), _descriptors(b, "b")
    (query_count, a_length), (candidate_count, b_length) = queries.shape, candidates.shape
    if query_count and candidate_count:
        if queries.dtype != candidates.dtype:
            raise TypeError(f"a has {queries.dtype} descriptors but b has {candidates.dtype}")
        if a_length != b_length:
            unit = "bytes" if queries.dtype == np.uint8 else "floats"
            raise ValueError(f"a has descriptors of {a_length} {unit} but b has {b_length}")
    if radius is None and predicted_xy is None and b_xy is None:
        return queries, candidates, ()
    if radius is None or predicted_xy is None or b_xy is None:
        raise ValueError("radius, predicted_xy and b_xy must be given together")
    predicted, positions = c_points(predicted_xy, "predicted_xy"), c_points(b_xy, "b_xy")
    if len(predicted) != query_count:
        raise ValueError(f"a has {query_count} descriptors but predicted_xy has {len(predicted)}")
    if len(positions) != candidate_count:
        raise ValueError(f"b has {candidate_count} descriptors but b_xy has {len(positions)}")
    return queries, candidates, (predicted, positions, positive(radius, "radius"))


def _descriptors(values: ArrayLike | None, name: str) -> NDArray[Any]:
    array = np.asarray(() if values is None else values)
    if array.shape == (0,) or (array.ndim == 2 and not len(array)):
        floats = array.ndim == 2 and array.dtype.kind == "f"
        return np.empty((0, 0), np.float32 if floats else np.uint8)
    if array.dtype == object:
        raise TypeError(f"{name} must be an array of descriptors, not {type(values).__name__}")
    if array.dtype != np.uint8 and array.dtype.kind != "f":
        raise TypeError(
            f"{name} must be uint8 or float, not {array.dtype}: "
            "np.packbits(descriptors, axis=1) packs single bits into bytes"
        )
    if array.ndim != 2 or not 0 < array.shape[1] <= _MAX_LENGTH:
        raise ValueError(
            f"{name} must have shape (N, length), with a length from 1 to "
            f"{_MAX_LENGTH}, not {array.shape}"
        )
    if len(array) > _MAX_COUNT:
        raise ValueError(f"{name} has more than {_MAX_COUNT} descriptors")
    if array.dtype == np.uint8:
        return np.ascontiguousarray(array)
    # C checks the values, but wider ones could overflow on the way there.
    if array.itemsize > 4 and not _is_bounded(array):
        _refuse(name)
    return np.require(array, _FLOAT32, ("C", "A"))


def _is_bounded(array: NDArray[Any]) -> bool:
    if array.ndim < 2 or not array.size:
        return True
    return max(-float(array.min()), float(array.max())) <= _MAX_FLOAT


def _refuse(name: str) -> NoReturn:
    raise ValueError(f"{name} must be finite, not NaN, and within ±{_MAX_FLOAT:g}")
