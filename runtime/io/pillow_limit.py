"""Pillow's pixel limit, which is under 200 MP and which only a global setting can raise."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image

from cornersmith.runtime.io.gray import MAX_PIXELS

_lock = threading.Lock()
_displaced: list[int | None] = []  # an entry for each read under way; the first is the program's


@contextmanager
def raised_limit() -> Iterator[None]:
    """Raise the limit to ours while any thread is in the block, then restore the program's."""
    with _lock:
        _displaced.append(Image.MAX_IMAGE_PIXELS)
        Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    try:
        yield
    finally:
        with _lock:
            Image.MAX_IMAGE_PIXELS = _displaced.pop()
