"""The boundary with the compiled module: back ends, workspaces and images as C sees them."""

import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import ffi, lib

_USABLE: dict[str, int] = {
    ffi.string(lib.cs_backend_name(code)).decode(): code
    for code in range(lib.CS_BACKEND_COUNT)
    if lib.cs_backend_usable(code)
}
_CODES = {"auto": lib.cs_best_backend(), **_USABLE}
_KEPT_WORKSPACE_BYTES = 64 << 20
_BYTES = ffi.typeof("char[]")
_IMAGE = ffi.typeof("cs_image *")
_thread = threading.local()


def backends() -> list[str]:
    """Return the back ends that this processor can run, best first."""
    return list(_USABLE)


def backend_code(backend: str) -> int:
    """Return the `cs_backend` for a name from `backends()`, or for "auto"."""
    try:
        code: int = _CODES[backend]
    except (KeyError, TypeError):
        raise ValueError(
            f"backend {backend!r} is not usable here; choose from {', '.join(_CODES)}"
        ) from None
    return code


def workspace(size: int) -> Any:
    """Return `size` bytes of scratch memory, good until this thread's next call.

    It is reused, because faulting in fresh pages can cost more than the work done in them.
    """
    kept = getattr(_thread, "workspace", None)
    if kept is not None and len(kept) >= size:
        return kept
    fresh = ffi.from_buffer(_BYTES, np.empty(size, np.uint8))
    if size <= _KEPT_WORKSPACE_BYTES:
        _thread.workspace = fresh
    return fresh


def _packed(pixels: NDArray[Any]) -> NDArray[Any]:
    """Return a copy with adjacent pixels. NumPy is slow at this for transposed and turned views."""
    if pixels.itemsize != 1 or abs(pixels.strides[0]) != 1 or min(pixels.shape) < 8:
        return pixels.copy()
    height, width = pixels.shape
    down, across = pixels.strides
    packed = np.empty((height, width), pixels.dtype)
    column, rows = ffi.from_buffer(pixels[::down, 0]), ffi.from_buffer(packed[::down][0])
    lib.cs_transpose(column, across, height, width, rows, down * width)
    return packed


def c_image(pixels: NDArray[Any]) -> tuple[Any, NDArray[Any]]:
    """Return a `cs_image *` for a 2-D uint8 or uint16 array, and the array that it points into.

    Hold that array for as long as the pointer is in use: it is a copy where C cannot read the
    original in place.
    """
    height, width = pixels.shape
    size = pixels.itemsize
    flags = pixels.flags
    if flags.c_contiguous and flags.aligned:
        address, stride = ffi.from_buffer(_BYTES, pixels), width
    elif pixels.strides[1] == size and flags.aligned:
        address, stride = ffi.from_buffer(_BYTES, pixels[0]), pixels.strides[0] // size
    else:
        return c_image(_packed(pixels))
    return ffi.new(_IMAGE, (address, stride, width, height, 8 * size)), pixels
