"""Turns the files, folders and globs that users name into a list of files, in natural order."""

import errno
import glob
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from cornersmith.runtime.io.atomic import StrPath

_PICTURES = """.apng .avif .bmp .gif .heic .heif .j2k .jfif .jp2 .jpe .jpeg .jpg .mpo .pbm .pgm .png
    .pnm .ppm .tif .tiff .webp"""
_VIDEOS = """.264 .265 .3gp .asf .avi .dv .flv .h264 .h265 .hevc .ivf .m2ts .m4v .mjpeg .mjpg .mkv
    .mov .mp4 .mpeg .mpg .mts .mxf .nut .ogv .ts .vob .webm .wmv .y4m"""
PICTURE_SUFFIXES = frozenset(_PICTURES.split())
VIDEO_SUFFIXES = frozenset(_VIDEOS.split())
_MEDIA_SUFFIXES = PICTURE_SUFFIXES | VIDEO_SUFFIXES

Sources = StrPath | Iterable[StrPath]
OnError = Callable[[Path, ValueError | OSError], object]

_CAMERA = re.compile(r"camera:[0-9]+(\?.*)?")


def list_files(sources: Sources, on_error: OnError | None = None) -> list[Path]:
    """List the files that one source, or several, stand for. Each must yield at least one.

    With `on_error`, a source or a folder that cannot be listed is reported to it and passed over.
    """
    named = [sources] if isinstance(sources, str | os.PathLike) else sources
    if not isinstance(named, Iterable):
        raise TypeError(f"a source is a path or a glob, not {type(sources).__name__}")
    files = []
    for source in named:
        with _reporting(source, on_error):
            files += _expand(source, on_error)
    return files


def is_camera(path: Path) -> bool:
    """Tell whether `path` is camera:N, or leads to a device such as /dev/video0."""
    name = str(path)
    if name.startswith("/dev/"):
        return path.is_char_device() and path.resolve().name.startswith("video")
    return bool(_CAMERA.fullmatch(name)) and not path.exists()


@contextmanager
def _reporting(source: StrPath, on_error: OnError | None) -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError) as error:
        if on_error is None:
            raise
        on_error(Path(source), error)


def _expand(source: StrPath, on_error: OnError | None) -> list[Path]:
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"a source is a path or a glob, not {type(source).__name__}")
    path, text = Path(source), os.fspath(source)
    if not text:
        raise ValueError("the source's name is empty")
    if path.is_file() or is_camera(path):
        return [path]
    if path.is_dir():
        matches = [path]
    elif path.exists():
        raise ValueError(f"{text} is a device or a pipe, not a file, a folder or a camera")
    elif not (matches := _matches(path)):
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), text)
    # ** matches both a folder and its files.
    files = list(dict.fromkeys(_media(matches, frozenset(), on_error)))
    if not files:
        raise ValueError(f"there are no pictures or videos in {text}")
    return files


def _matches(pattern: Path) -> list[Path]:
    """Expand a glob. Leading folders that exist are literal, even with brackets in their names."""
    root = next((parent for parent in pattern.parents if parent.is_dir()), Path())
    names = glob.iglob(str(pattern.relative_to(root)), root_dir=root, recursive=True)  # noqa: PTH207
    return [root / name for name in names]


def _media(
    paths: Iterable[Path], above: frozenset[Path], on_error: OnError | None
) -> Iterator[Path]:
    """Walk `paths`. `above` holds the folders that lead here, so that a link cannot loop."""
    for path in sorted(paths, key=_natural):
        with _reporting(path, on_error):
            if not path.is_dir():
                if path.suffix.lower() in _MEDIA_SUFFIXES and not path.is_fifo():
                    yield path
            elif (real := path.resolve()) not in above:
                visible = (child for child in path.iterdir() if not child.name.startswith("."))
                yield from _media(visible, above | {real}, on_error)


def _natural(path: Path) -> list[tuple[list[str | float], str]]:
    return [(_numbered(part), part) for part in path.parts]


def _numbered(name: str) -> list[str | float]:
    """Split a name so that frame2 sorts before frame10."""
    pieces = re.split(r"([0-9]+)", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]
