"""The frames that a learner is given, in whatever form."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from cornersmith.runtime.frames import Footage
from cornersmith.runtime.io.gray import ImageLike, Pixels, as_pixels


def each_source(frames: ImageLike | Iterable[ImageLike]) -> Iterable[Any]:
    """Return the pictures and paths in an argument that is one of those, a stack or an iterable."""
    if isinstance(frames, np.ndarray):
        is_stack = frames.ndim == 4 or (frames.ndim == 3 and frames.shape[2] > 4)
        is_many = is_stack or (frames.ndim == 1 and frames.dtype.kind in "OU")
    else:
        is_many = not isinstance(frames, str | bytes)
    return frames if is_many and isinstance(frames, Iterable) else [frames]


def named_pictures(images: Any, unnamed: str = "in memory") -> Iterator[tuple[Pixels, str]]:
    """Yield each picture of some footage or arrays, with the name of its source."""
    for source in each_source(images):
        if isinstance(source, str | os.PathLike):
            yield from ((frame.pixels, frame.source.name) for frame in Footage(source))
        else:
            yield as_pixels(source), unnamed
