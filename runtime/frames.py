"""Streams gray frames from videos, pictures, folders and globs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Generic, TypeVar

from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.io.sources import (
    PICTURE_SUFFIXES,
    VIDEO_SUFFIXES,
    Sources,
    is_camera,
    list_files,
)

R = TypeVar("R")


@dataclass(frozen=True, eq=False)
class Frame:
    """A gray frame and where it came from."""

    pixels: Pixels
    source: Path
    number: int  # within its file, from 0
    time: float | None  # seconds since its file's first frame; None for a still picture
    rate: float | None  # frames per second


@dataclass(frozen=True, eq=False)
class FrameResult(Generic[R]):
    """What a function gave for one frame.

    Attributes:
        source: The file.
        number: The frame's place in it, from 0.
        time: Seconds since the file's first frame, or None for a still picture.
        rate: Frames per second, or None.
        size: The frame's width and height.
        value: What the function returned.
        pixels: The frame, if it was asked for.
    """

    source: Path
    number: int
    time: float | None
    rate: float | None
    size: tuple[int, int]
    value: R
    pixels: Pixels | None = None


class Footage:
    """The frames of some sources. The files are listed at once, and read as they are iterated."""

    def __init__(self, sources: Sources) -> None:
        self.files = list_files(sources)

    def __iter__(self) -> Iterator[Frame]:
        for file in self.files:
            yield from read_file(file)

    def estimate_count(self) -> int | None:
        """Guess the number of frames from the files' headers, for a progress bar."""
        return estimate_count(self.files)


def read_frames(source: Sources) -> Iterator[Pixels]:
    """Lazily yield the frames of a video, a picture, a folder, a glob or a camera, or of several.

    Frames are 2-D gray and upright. Folders are searched to any depth, in natural order
    (frame2 before frame10), skipping hidden files and those that are neither picture nor video.
    A camera is "camera:0" or "/dev/video0".
    """
    return (frame.pixels for frame in Footage(source))


def read_file(path: Path, max_frames: int | None = None) -> Iterator[Frame]:
    """Yield the frames of one file or camera."""
    return islice(_read(path), max_frames)


def estimate_count(files: Iterable[Path], max_frames: int | None = None) -> int | None:
    """Guess how many frames `read_file` gives for them all."""
    counts = [_estimate_count(file) for file in files]
    if max_frames is not None:
        return sum(max_frames if count is None else min(count, max_frames) for count in counts)
    return None if None in counts else sum(filter(None, counts))


def _read(path: Path) -> Iterator[Frame]:
    # Pillow and PyAV are slow to import, so each waits its turn.
    if path.suffix.lower() not in VIDEO_SUFFIXES and not is_camera(path):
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
    from cornersmith.runtime.luma import stretched

    for number, (pixels, time, rate) in enumerate(decode(path, stretched)):
        yield Frame(pixels, path, number, time, rate)


def _estimate_count(path: Path) -> int | None:
    if is_camera(path):
        return None
    if path.suffix.lower() not in VIDEO_SUFFIXES:
        return 1
    from cornersmith.runtime.io.video import count_frames

    try:
        return count_frames(path)
    except (ValueError, OSError):
        return 0  # reading it will report why
