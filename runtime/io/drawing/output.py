"""Writes canvases atomically, as the picture or video that a file's suffix asks for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, Protocol

from cornersmith.runtime.io.atomic import StrPath, creating
from cornersmith.runtime.io.drawing.canvas import Canvas

_PICTURES = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".bmp": "BMP",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WEBP",
}
_VIDEOS = {".mp4": "mp4", ".mov": "mov", ".mkv": "matroska", ".avi": "avi", ".webm": "webm"}


class Drawing(Protocol):
    """A picture or video that is being written."""

    @property
    def full(self) -> bool:
        """Whether further canvases would be ignored: a picture holds only the first."""

    def add(self, canvas: Canvas, rate: float | None = None) -> None:
        """Append a frame. The first sets a video's size and its frames per second."""


@contextmanager
def drawing_to(path: StrPath) -> Iterator[Drawing]:
    """Yield a drawing that replaces `path` if the block succeeds."""
    suffix = Path(path).suffix.lower()
    if suffix not in _PICTURES | _VIDEOS:
        raise ValueError(f"cannot draw to {path}: use one of {', '.join(_PICTURES | _VIDEOS)}")
    with creating(path) as file:
        if suffix in _PICTURES:
            picture = _Picture(file, _PICTURES[suffix])
            yield picture
            drawn = picture.full
        else:
            from cornersmith.runtime.io.drawing.encoding import encoding  # PyAV is slow to import

            with encoding(file, _VIDEOS[suffix], str(path)) as video:
                yield video
            drawn = video.stream is not None
        if not drawn:
            raise ValueError(f"there was no frame to draw in {path}")


class _Picture:
    def __init__(self, file: BinaryIO, format_name: str) -> None:
        self._file, self._format = file, format_name
        self.full = False

    def add(self, canvas: Canvas, rate: float | None = None) -> None:
        if not self.full:
            # Chroma subsampling would smear the thin marks.
            options = {"PNG": {"compress_level": 1}, "JPEG": {"quality": 92, "subsampling": 0}}
            canvas.image.save(self._file, self._format, **options.get(self._format, {}))
            self.full = True
