"""Tells a video file that was cut short from a sound one.

FFmpeg ends a truncated file early without an error, and frame counts cannot settle it, since a
sound clip may hold fewer frames than it declares. The container's length in bytes does.
"""

from pathlib import Path
from typing import BinaryIO

_EBML, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"free", b"wide", b"skip")
_VITAL_BOXES = (b"moov", b"mdat", b"moof")


def check_whole(path: Path) -> None:
    """Refuse an AVI, MP4, QuickTime, Matroska or WebM file that is shorter than it declares."""
    size = path.stat().st_size
    if not size:
        raise ValueError(f"{path} is empty")
    with path.open("rb") as file:
        head = file.read(8)
        if head.startswith(b"RIFF"):
            declared = _riff_end(file)
        elif head.startswith(_EBML):
            declared = _matroska_end(file)
        else:
            declared = _boxes_end(file, size) if head[4:] in _FIRST_BOXES else 0
    if declared > size:
        raise ValueError(f"{path} is truncated: it has {size:,} bytes and declares {declared:,}")


def _riff_end(file: BinaryIO) -> int:
    """An AVI is one RIFF chunk, or several past a gigabyte."""
    end = 0
    while True:
        file.seek(end + end % 2)
        head = file.read(8)
        length = int.from_bytes(head[4:], "little")
        if not head.startswith(b"RIFF") or length == 0xFFFFFFFF:  # unknown, as written to a pipe
            return end
        end += end % 2 + 8 + length


def _boxes_end(file: BinaryIO, size: int) -> int:
    """An MP4 is a row of boxes. Phones append trailers that are not, so only vital boxes count."""
    position = end = 0
    while position < size:
        file.seek(position)
        head = file.read(16)
        length = int.from_bytes(head[:4])
        if length == 1:
            length = int.from_bytes(head[8:])
        if length < 8:  # 0 means the rest of the file
            break
        position += length
        if head[4:8] in _VITAL_BOXES:
            end = position
    return end


def _matroska_end(file: BinaryIO) -> int:
    """A Matroska file is a header and a segment, whose length a live recording leaves unknown."""
    file.seek(len(_EBML))
    file.seek(_ebml_length(file), 1)
    if file.read(len(_SEGMENT)) != _SEGMENT:
        return 0
    return _ebml_length(file) + file.tell()


def _ebml_length(file: BinaryIO) -> int:
    """Read a length whose leading zeros give its width. All ones means unknown, and gives 0."""
    first = file.read(1)
    width = 9 - int.from_bytes(first).bit_length()
    ones = (1 << 7 * width) - 1
    length = int.from_bytes(first + file.read(width - 1)) & ones
    return 0 if length == ones or width > 8 else length
