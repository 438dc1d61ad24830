"""The frames that a learner is given, in whatever form."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator
from itertools import islice
from typing import Any

import numpy as np

from cornersmith.evaluation.arguments import each_source
from cornersmith.runtime.frames import Footage
from cornersmith.runtime.io.gray import Pixels, as_pixels

_MAX_NAMES = 100


def named_pictures(images: Any, unnamed: str = "in memory") -> Iterator[tuple[Pixels, str]]:
    """Yield each picture of some footage or arrays, with the name of its source."""
    for source in each_source(images):
        if isinstance(source, str | os.PathLike):
            yield from ((frame.pixels, frame.source.name) for frame in Footage(source))
        else:
            yield as_pixels(source), unnamed


def sample_slot(seen: int, size: int, rng: np.random.Generator) -> int | None:
    """Return where a stream's next item goes in an even sample of it, or None to pass it over."""
    slot = seen if seen < size else int(rng.integers(seen + 1))
    return slot if slot < size else None


def listed_names(names: Collection[str]) -> tuple[str, ...]:
    """Return the names of the sources as a file records them."""
    more = [f"and {len(names) - _MAX_NAMES} more"] if len(names) > _MAX_NAMES else []
    return (*islice(names, _MAX_NAMES), *more)
