"""Arguments that take one thing or many."""

from collections.abc import Iterable
from typing import Any

import numpy as np


def each_source(sources: Any) -> Iterable[Any]:
    """Return the pictures, paths or sequences in one of those, a stack of pictures or an iterable.

    A colour picture counts as one, so that it is refused as such.
    """
    if isinstance(sources, np.ndarray):
        is_stack = sources.ndim == 4 or (sources.ndim == 3 and sources.shape[2] > 4)
        is_many = is_stack or (sources.ndim == 1 and sources.dtype.kind in "OU")
    else:
        is_many = not isinstance(sources, str | bytes)
    return sources if is_many and isinstance(sources, Iterable) else [sources]
