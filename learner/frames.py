"""The frames that a learner is given, in whatever form."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from cornersmith.runtime.io.gray import ImageLike


def each_source(frames: ImageLike | Iterable[ImageLike]) -> Iterable[Any]:
    """Return the pictures and paths in an argument that is one of those, a stack or an iterable."""
    if isinstance(frames, np.ndarray):
        is_stack = frames.ndim == 4 or (frames.ndim == 3 and frames.shape[2] > 4)
        is_many = is_stack or (frames.ndim == 1 and frames.dtype.kind in "OU")
    else:
        is_many = not isinstance(frames, str | bytes)
    return frames if is_many and isinstance(frames, Iterable) else [frames]
