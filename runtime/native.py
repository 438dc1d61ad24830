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
BEST_BACKEND: int = lib.cs_best_backend()
_CODES = {"auto": BEST_BACKEND, **_USABLE}
_KEPT_WORKSPACE_BYTES = 64 << 20
_IMAGE = ffi.typeof("cs_image *")
_thread = threading.local()
# ffi is no module, so Python looks its methods up afresh on every call.
_from_buffer, _new = ffi.from_buffer, ffi.new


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
    fresh = _from_buffer(np.empty(size, np.uint8))
    if size <= _KEPT_WORKSPACE_BYTES:
        _thread.workspace = fresh
    return fresh


def address(array: NDArray[Any]) -> Any:
    """Return a pointer to the first element of a 2-D array of any strides. It keeps the array."""
    return _from_buffer(array if array.flags.c_contiguous else array[0, 0, ...])


def with_adjacent_pixels(pixels: NDArray[Any]) -> NDArray[Any]:
    """Return an aligned 2-D uint8 or uint16 array as it is, or packed if its rows have gaps."""
    down, across = pixels.strides
    size = pixels.itemsize
    if across == size:
        return pixels
    height, width = pixels.shape
    packed = np.empty((height, width), pixels.dtype)
    view = (address(pixels), width, height, down, across, size)
    lib.cs_pack(BEST_BACKEND, [view], address(packed))
    return packed


def c_image(pixels: NDArray[Any]) -> tuple[Any, NDArray[Any]]:
    """Return a `cs_image *` for what `as_pixels` gave, and the array that it points into.

    Hold that array for as long as the pointer is in use: it is a copy where C cannot read the
    original in place.
    """
    height, width = pixels.shape
    size = pixels.itemsize
    if pixels.flags.c_contiguous:  # whose strides may be anything along a side of 1
        first, stride = _from_buffer(pixels), width
    else:
        pixels = with_adjacent_pixels(pixels)
        first, stride = address(pixels), pixels.strides[0] // size
    return _new(_IMAGE, (first, stride, width, height, 8 * size)), pixels
