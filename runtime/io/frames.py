"""Streams gray frames from videos, pictures, folders and globs."""

from collections import deque
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path

from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.io.sources import PICTURE_SUFFIXES, VIDEO_SUFFIXES, Sources, list_files

_AHEAD = 3


@dataclass(frozen=True, eq=False)
class Frame:
    """A gray frame and where it came from."""

    pixels: Pixels
    source: Path
    number: int  # within its file, from 0
    time: float | None  # seconds since its file's first frame; None for a still picture
    rate: float | None  # frames per second


class Footage:
    """The frames of some sources. The files are listed at once, and read as they are iterated."""

    def __init__(self, sources: Sources) -> None:
        self.files = list_files(sources)

    def __iter__(self) -> Iterator[Frame]:
        for file in self.files:
            yield from read_file(file)

    def read_ahead(self) -> Generator[Frame, None, None]:
        """Iterate while another thread decodes the next frames. Close it to stop that thread."""
        from concurrent.futures import ThreadPoolExecutor

        frames = iter(self)
        decoder = ThreadPoolExecutor(1, thread_name_prefix="cornersmith-decoder")
        try:
            coming = deque(decoder.submit(next, frames, None) for _ in range(_AHEAD))
            while (frame := coming.popleft().result()) is not None:
                coming.append(decoder.submit(next, frames, None))
                yield frame
        finally:
            decoder.shutdown(cancel_futures=True)

    def estimate_count(self) -> int | None:
        """Guess the number of frames from the files' headers, for a progress bar."""
        counts = [_estimate_count(file) for file in self.files]
        return None if None in counts else sum(filter(None, counts))


def read_frames(source: Sources) -> Iterator[Pixels]:
    """Lazily yield the frames of a video, a picture, a folder or a glob, or of a list of those.

    Frames are 2-D gray and upright. Folders are searched to any depth, in natural order
    (frame2 before frame10), skipping hidden files and those that are neither picture nor video.
    """
    return (frame.pixels for frame in Footage(source))


def read_file(path: Path) -> Iterator[Frame]:
    """Yield the frames of one file. Pillow and PyAV are slow to import, so each waits its turn."""
    if path.suffix.lower() not in VIDEO_SUFFIXES:
        from cornersmith.runtime.io.images import NotAPictureError, read_pages

        try:
            time = 0.0
            for number, (pixels, seconds) in enumerate(read_pages(path)):
                timing = (time, 1 / seconds) if seconds else (None, None)
                yield Frame(pixels, path, number, *timing)
                time += seconds
            return
        except NotAPictureError:
            if path.suffix.lower() in PICTURE_SUFFIXES:
                raise

    from cornersmith.runtime.io.video import decode

    for number, (pixels, time, rate) in enumerate(decode(path)):
        yield Frame(pixels, path, number, time, rate)


def _estimate_count(path: Path) -> int | None:
    if path.suffix.lower() not in VIDEO_SUFFIXES:
        return 1
    from cornersmith.runtime.io.video import count_frames

    try:
        return count_frames(path)
    except (ValueError, OSError):
        return 0  # reading it will report why
