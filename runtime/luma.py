"""Video's luma as gray, in C, since FFmpeg's converter can take as long as decoding."""

import numpy as np

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.native import backend_code

_BYTES = ffi.typeof("uint8_t[]")


def stretched(plane: memoryview, width: int, height: int, backend: str = "auto") -> Pixels:
    """Return a plane of 16..235, whose rows may be padded, in 0..255."""
    gray = np.empty((height, width), np.uint8)
    luma, out = ffi.from_buffer(_BYTES, plane), ffi.from_buffer(_BYTES, gray)
    lib.cs_stretch_luma(backend_code(backend), luma, len(plane) // height, width, height, out)
    return gray
