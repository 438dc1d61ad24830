"""Writes NumPy arrays and users' text as C initialisers."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

_NUMBERS_A_LINE = 16


@dataclass(frozen=True)
class Array:
    """A constant C array, with the lines of its initialiser."""

    name: str
    ctype: str
    lines: list[str]


def _initialiser(value: Any) -> str:
    if isinstance(value, np.ndarray | np.void):
        parts: Any = value  # NumPy's stubs deny that a record can be iterated
        return "{" + ", ".join(map(_initialiser, parts)) + "}"
    if isinstance(value, np.floating):
        return str(value) + "f" * (value.itemsize == 4)  # the shortest digits that read back
    return f"{value:#x}u" if isinstance(value, np.uint64) else str(value)


def c_array(name: str, values: NDArray[Any]) -> Array:
    """Lay out a 1-D array. Records in the array `things` are of the struct `cs_thing`."""
    if values.dtype.names:
        singular = name[:-2] if name.endswith("oes") else name.removesuffix("s")
        records = values if len(values) else np.zeros(1, values.dtype)  # C has no empty arrays
        return Array(name, f"cs_{singular}", list(map(_initialiser, records)))
    starts = range(0, len(values), _NUMBERS_A_LINE)
    lines = [_initialiser(values[start : start + _NUMBERS_A_LINE])[1:-1] for start in starts]
    return Array(name, f"{values.dtype}_t", lines)


def c_string(text: str) -> str:
    """Return a literal of the text's UTF-8 bytes.

    All but letters, digits and a few harmless marks are escaped, so that the text can form no
    code, trigraph or symbol for the prefix to change.
    """
    characters = (
        chr(byte) if bytes([byte]).isalnum() or byte in b" ,-()" else f"\\{byte:03o}"
        for byte in text.encode(errors="replace")
    )
    return f'"{"".join(characters)}"'
