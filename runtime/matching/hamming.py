"""Matches binary descriptors by Hamming distance, and hands float ones to `euclidean`."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.geometry.points import c_points, positive
from cornersmith.runtime.matching import euclidean
from cornersmith.runtime.native import backend_code, workspace

_SEARCH = ffi.typeof("cs_hamming_search *")
_FILTER = ffi.typeof("cs_hamming_filter *")
_BYTES = ffi.typeof("uint8_t[]")
_INTEGERS = ffi.typeof("int32_t[]")
_STEP = lib.CS_HAMMING_LENGTH_STEP
_MAX_LENGTH = lib.CS_HAMMING_MAX_LENGTH
_MAX_COUNT = lib.CS_HAMMING_MAX_COUNT
_FARTHEST = 8 * _MAX_LENGTH
_UINT8, _INT32 = np.dtype(np.uint8), np.dtype(np.int32)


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
    if ratio is not None and positive(ratio, "ratio") > 1:
        raise ValueError(f"ratio must be at most 1, or None for no test, not {ratio}")
    if max_distance is None:
        max_distance = np.inf
    elif max_distance not in (0, np.inf):
        max_distance = positive(max_distance, "max_distance")
    code = backend_code(backend)
    fields = _usual_fields(a, b) if radius is predicted_xy is b_xy is None else None
    if fields is None:
        queries, candidates, places = _checked(a, b, radius, predicted_xy, b_xy)
        if "f" in (queries.dtype.kind, candidates.dtype.kind):
            floats = _in_floats(queries, candidates, places)
            return Matches(*floats.match(ratio, mutual, max_distance))
        fields = _search_fields(queries, candidates, places)
    search = ffi.new(_SEARCH, fields)
    rows = search.query_count
    pairs, distance = np.empty((rows, 2), _INT32), np.empty(rows, _INT32)
    count = lib.cs_hamming_match(
        code,
        search,
        ffi.new(_FILTER, (ratio or 0, int(min(max_distance, _FARTHEST)), bool(mutual))),
        ffi.from_buffer(_INTEGERS, pairs),
        ffi.from_buffer(_INTEGERS, distance),
        workspace(lib.cs_hamming_workspace_size(search)),
    )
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
    code = backend_code(backend)
    fields = _usual_fields(a, b) if radius is predicted_xy is b_xy is None else None
    if fields is None:
        queries, candidates, places = _checked(a, b, radius, predicted_xy, b_xy)
        if "f" in (queries.dtype.kind, candidates.dtype.kind):
            return Neighbours(*_in_floats(queries, candidates, places).nearest())
        fields = _search_fields(queries, candidates, places)
    search = ffi.new(_SEARCH, fields)
    shape = search.query_count, 2
    index, distance = np.empty(shape, _INT32), np.empty(shape, _INT32)
    lib.cs_hamming_nearest(
        code,
        search,
        ffi.from_buffer(_INTEGERS, index),
        ffi.from_buffer(_INTEGERS, distance),
        workspace(lib.cs_hamming_workspace_size(search)),
    )
    return Neighbours(index, distance)


def _usual_fields(a: Any, b: Any) -> tuple[Any, ...] | None:
    """Return `_search_fields` if C can read the arrays as they are, which small searches feel."""
    if type(a) is type(b) is np.ndarray and a.dtype is b.dtype is _UINT8 and a.ndim == b.ndim == 2:
        (queries, length), (candidates, b_length) = a.shape, b.shape
        usual = 0 < length == b_length <= _MAX_LENGTH and not length % _STEP
        if usual and queries + candidates <= _MAX_COUNT and a.strides == b.strides == (length, 1):
            rows = ffi.from_buffer(_BYTES, a), ffi.from_buffer(_BYTES, b)
            return *rows, queries, candidates, length
    return None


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
        return array
    if not max(-float(array.min()), float(array.max())) <= euclidean.MAX_VALUE:
        raise ValueError(f"{name} must be finite, not NaN, and within ±{euclidean.MAX_VALUE:g}")
    return np.ascontiguousarray(array, np.float32)


def _in_floats(
    queries: NDArray[Any], candidates: NDArray[Any], places: tuple[Any, ...]
) -> euclidean.Search:
    if not places:
        return euclidean.Search(queries, candidates)
    predicted, positions = (np.frombuffer(ffi.buffer(xy)).reshape(-1, 2) for xy in places[:2])
    return euclidean.Search(queries, candidates, (predicted, positions, places[2]))


def _search_fields(
    queries: NDArray[np.uint8], candidates: NDArray[np.uint8], places: tuple[Any, ...]
) -> tuple[Any, ...]:
    """Return the fields of a `cs_hamming_search`, which own the memory that it points to."""
    length = -(-max(queries.shape[1], candidates.shape[1], 1) // _STEP) * _STEP
    rows = _padded(queries, length), _padded(candidates, length)
    return *rows, len(queries), len(candidates), length, *places


def _padded(descriptors: NDArray[np.uint8], length: int) -> Any:
    count, given = descriptors.shape
    if given == length:
        return ffi.from_buffer(_BYTES, np.ascontiguousarray(descriptors))
    # Ones, because the search spends its time on a query's zeros.
    padded = np.full((count, length), 255, np.uint8)
    padded[:, :given] = descriptors
    return ffi.from_buffer(_BYTES, padded)
