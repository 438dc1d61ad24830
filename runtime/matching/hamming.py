"""Matches binary descriptors by Hamming distance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.geometry.points import c_points, positive
from cornersmith.runtime.native import backend_code, workspace

_SEARCH = ffi.typeof("cs_hamming_search *")
_FILTER = ffi.typeof("cs_hamming_filter *")
_BYTES = ffi.typeof("uint8_t[]")
_INTEGERS = ffi.typeof("int32_t[]")
_STEP = lib.CS_HAMMING_LENGTH_STEP
_FARTHEST = 8 * lib.CS_HAMMING_MAX_LENGTH


@dataclass(frozen=True, eq=False)
class Matches:
    """Matched descriptors, by rising distance and then by row of `a`.

    Attributes:
        pairs: (M, 2) int32, a row of `a` and its row of `b`.
        distance: (M,) int32, the number of bits in which they differ.
    """

    pairs: NDArray[np.int32]
    distance: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.distance)


@dataclass(frozen=True, eq=False)
class Neighbours:
    """The two nearest rows of `b` for each row of `a`. Both arrays hold -1 where there is none.

    Attributes:
        index: (N, 2) int32, the nearest and the second nearest.
        distance: (N, 2) int32, their Hamming distances.
    """

    index: NDArray[np.int32]
    distance: NDArray[np.int32]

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
        a: (N, bytes) uint8 descriptors, or None, which OpenCV gives when it finds none.
        b: Descriptors of the same length.
        ratio: Keep a match only if its distance is under this share of the second nearest's.
            A lone candidate passes. None skips the test.
        mutual: Keep a match only if the row of `a` is also the nearest to the row of `b`.
        max_distance: Keep a match only if it differs in at most this many bits.
        radius: Compare `a[i]` with `b[j]` only if `b_xy[j]` is at most this far from
            `predicted_xy[i]`. The ratio test and the mutual check see only those pairs.
        predicted_xy: (N, 2), where each feature of `a` is expected in the image of `b`.
        b_xy: The positions of the features of `b`.
        backend: One of `backends()`.
    """
    if ratio is not None and positive(ratio, "ratio") > 1:
        raise ValueError(f"ratio must be at most 1, or None for no test, not {ratio}")
    if max_distance is None or max_distance == np.inf:
        max_distance = _FARTHEST
    elif max_distance != 0:
        max_distance = min(positive(max_distance, "max_distance"), _FARTHEST)
    fields = _search_fields(a, b, radius, predicted_xy, b_xy)
    search = ffi.new(_SEARCH, fields)
    pairs = np.empty((search.query_count, 2), np.int32)
    distance = np.empty(search.query_count, np.int32)
    count = lib.cs_hamming_match(
        backend_code(backend),
        search,
        ffi.new(_FILTER, (ratio or 0, int(max_distance), bool(mutual))),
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
    fields = _search_fields(a, b, radius, predicted_xy, b_xy)
    search = ffi.new(_SEARCH, fields)
    index = np.empty((search.query_count, 2), np.int32)
    distance = np.empty_like(index)
    lib.cs_hamming_nearest(
        backend_code(backend),
        search,
        ffi.from_buffer(_INTEGERS, index),
        ffi.from_buffer(_INTEGERS, distance),
        workspace(lib.cs_hamming_workspace_size(search)),
    )
    return Neighbours(index, distance)


def _search_fields(
    a: ArrayLike | None,
    b: ArrayLike | None,
    radius: float | None,
    predicted_xy: ArrayLike | None,
    b_xy: ArrayLike | None,
) -> tuple[Any, ...]:
    """Return the fields of a `cs_hamming_search`, which own the memory that it points to."""
    queries, candidates = _descriptors(a, "a"), _descriptors(b, "b")
    (query_count, a_length), (candidate_count, b_length) = queries.shape, candidates.shape
    if a_length != b_length and query_count and candidate_count:
        raise ValueError(f"a has descriptors of {a_length} bytes but b has {b_length}")
    length = -(-max(a_length, b_length, 1) // _STEP) * _STEP
    fields = (
        _padded(queries, length),
        _padded(candidates, length),
        query_count,
        candidate_count,
        length,
    )
    if radius is None and predicted_xy is None and b_xy is None:
        return fields
    if radius is None or predicted_xy is None or b_xy is None:
        raise ValueError("radius, predicted_xy and b_xy must be given together")
    predicted, positions = c_points(predicted_xy, "predicted_xy"), c_points(b_xy, "b_xy")
    if len(predicted) != query_count:
        raise ValueError(f"a has {query_count} descriptors but predicted_xy has {len(predicted)}")
    if len(positions) != candidate_count:
        raise ValueError(f"b has {candidate_count} descriptors but b_xy has {len(positions)}")
    return *fields, predicted, positions, positive(radius, "radius")


def _descriptors(values: ArrayLike | None, name: str) -> NDArray[np.uint8]:
    array = np.asarray(() if values is None else values)
    if array.shape == (0,) or (array.ndim == 2 and not len(array)):
        return np.empty((0, 0), np.uint8)
    if array.dtype == object:
        raise TypeError(f"{name} must be an array of descriptors, not {type(values).__name__}")
    if array.dtype != np.uint8:
        advice = {
            "b": "pack the bits with np.packbits(descriptors, axis=1)",
            "f": "float descriptors, such as SIFT's, have no Hamming distance",
        }.get(array.dtype.kind, "give packed bits, eight to a byte")
        raise TypeError(f"{name} must be uint8, not {array.dtype}: {advice}")
    if array.ndim != 2 or not 0 < array.shape[1] <= lib.CS_HAMMING_MAX_LENGTH:
        raise ValueError(
            f"{name} must have shape (N, bytes), with 1 to {lib.CS_HAMMING_MAX_LENGTH} bytes, "
            f"not {array.shape}"
        )
    if len(array) > lib.CS_HAMMING_MAX_COUNT:
        raise ValueError(f"{name} has more than {lib.CS_HAMMING_MAX_COUNT} descriptors")
    return array


def _padded(descriptors: NDArray[np.uint8], length: int) -> Any:
    count, given = descriptors.shape
    if given == length:
        return ffi.from_buffer(_BYTES, np.ascontiguousarray(descriptors))
    # Ones, because the search spends its time on a query's zeros.
    padded = np.full((count, length), 255, np.uint8)
    padded[:, :given] = descriptors
    return ffi.from_buffer(_BYTES, padded)
