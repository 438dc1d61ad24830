"""The structs of locate.h and patches.h, as NumPy record types."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import lib

Records: TypeAlias = NDArray[np.void]


def _struct(*fields: Any) -> np.dtype[np.void]:
    return np.dtype(list(fields), align=True)


PATCH = _struct(("levels", "u8", 5), ("x", "u2"), ("y", "u2"), ("code", "u2"), ("turn", "u2"))
FEATURE = _struct(
    ("rare", "u8", 5),
    *((name, "f4") for name in ("x", "y")),
    ("shape", "i2", 4),
    *((name, "u2") for name in ("target", "turn", "limit", "strength")),
)
BLOCK = _struct(
    ("filters", "i1", (3, 64)),
    *((name, "f4") for name in ("x", "y")),
    *((name, "f4", 2) for name in ("axis", "slopes")),
    ("trust", "f4"),
)
LAYER = _struct(("first_block", "u4"), ("block_count", "u4"), ("step", "f4"))
ECHO = _struct(("map", "f4", 8))
TARGET = _struct(
    *((name, "i4") for name in ("width", "height")),
    ("bounds", "f4", 4),
    *((name, "u4") for name in ("first_layer", "layer_count", "first_echo", "echo_count")),
)
GUESS = _struct(("homography", "f8", (3, 3)), ("target", "i4"))
FOUND = _struct(
    ("homography", "f8", (3, 3)),
    *((name, "f8", (4, 2)) for name in ("outline", "bounds")),
    *((name, "f8") for name in ("confidence", "uncertainty")),
    *((name, "i4") for name in ("target", "inliers")),
    *((name, "f8", (lib.CS_MAX_INLIERS, 2)) for name in ("source", "seen")),
)


def own_unit(size: tuple[int, int]) -> float:
    """Return the reference pixels in one unit of a target's own coordinates."""
    return max(size) / 2
