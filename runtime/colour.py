"""Conversion to gray, in C for a camera's frames, where NumPy would cost more than detection."""

from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.io import gray
from cornersmith.runtime.native import backend_code

_ORDERS = {"rgb": lib.CS_RGB, "bgr": lib.CS_BGR}
_BYTES = ffi.typeof("uint8_t[]")


def to_gray(
    array: NDArray[Any], order: Literal["rgb", "bgr"] | None = None, *, backend: str = "auto"
) -> gray.Pixels:
    """Convert a colour or float array to gray, by BT.601 weights, exactly as OpenCV does.

    `array` is (H, W) or (H, W, C) with 1, 3 or 4 channels; a fourth is ignored. Colour needs its
    `order`: "bgr" from OpenCV, "rgb" from most other libraries. uint8 and uint16 keep their type,
    and floats in 0..1 become uint8.
    """
    code = backend_code(backend)
    array = np.asarray(array)
    interleaved = array.shape[2:] in ((3,), (4,)) and array.strides[1:] == (array.shape[2], 1)
    if not interleaved or array.dtype != np.uint8 or order not in ("rgb", "bgr"):
        return gray.to_gray(array, order)
    height, width, channels = array.shape
    gray.check_size(width, height)
    pixels = np.empty((height, width), np.uint8)
    colour = ffi.from_buffer(_BYTES, np.ascontiguousarray(array))
    out = ffi.from_buffer(_BYTES, pixels)
    lib.cs_to_gray(code, colour, pixels.size, channels, _ORDERS[order], out)
    return pixels
