"""Reads pictures with Pillow, as upright gray arrays."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile, ImageSequence

from cornersmith.runtime.io.atomic import StrPath
from cornersmith.runtime.io.gray import ImageLike, Pixels, as_pixels, check_size, quantised
from cornersmith.runtime.io.pillow_limit import raised_limit

_FORMATS = ("PNG", "JPEG", "PPM", "BMP", "GIF", "TIFF", "WEBP", "AVIF", "JPEG2000")
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


class NotAPictureError(ValueError):
    """The file begins like none of the picture formats."""


def read_image(path: StrPath) -> Pixels:
    """Read a picture as 2-D gray, upright: uint16 for a 16-bit gray file, and otherwise uint8.

    Colour is weighted by BT.601. What is transparent is laid over white.
    """
    with _opened(path) as picture:
        return from_pillow(_upright(picture, path), str(path))


def read_pages(path: StrPath) -> Iterator[tuple[Pixels, float]]:
    """Yield each page of a TIFF or frame of an animation, with its seconds on show (or 0)."""
    with _opened(path) as picture:
        # An MPO is a camera's JPEG, whose further pictures are previews, depth or gain maps.
        pages = iter([picture]) if picture.format == "MPO" else ImageSequence.Iterator(picture)
        while True:
            with _decoding(path):
                page = next(pages, None)
            if page is None:
                return
            if page.format == "TIFF" and page.tell() and _is_preview(page):
                continue
            pixels = from_pillow(_upright(page, path), str(path))
            yield pixels, page.info.get("duration", 0) / 1000


def read_alpha(image: ImageLike) -> NDArray[np.bool_] | None:
    """Return where a picture is at least half opaque, upright, or None if that is everywhere."""
    if isinstance(image, np.ndarray):
        return None
    if not isinstance(image, Image.Image):
        with _opened(image) as picture:
            return read_alpha(_upright(picture, image))
    if not image.has_transparency_data:
        return None
    opaque = np.asarray(image.convert("RGBA").getchannel("A")) >= 128
    return None if opaque.all() else opaque


def read_mask(path: StrPath) -> NDArray[np.bool_]:
    """Read a mask: the opaque part of a picture with transparency, or else its bright part.

    Bright means over half the largest value, so 0/1 labels and JPEG's ringing both read rightly.
    """
    opaque = read_alpha(path)
    if opaque is not None:
        return opaque
    pixels = read_image(path)
    return pixels > int(pixels.max()) // 2


def from_pillow(picture: Image.Image, name: str = "the image") -> Pixels:
    """Convert a PIL image to gray, without turning it."""
    check_size(*picture.size, name)
    if picture.mode.startswith("I;16"):
        return as_pixels(np.array(picture))
    if picture.mode in ("I", "F"):
        return _from_wide(np.asarray(picture), name)
    if picture.mode == "LAB":
        picture = picture.getchannel("L")
    if picture.has_transparency_data:
        layer = picture if picture.mode in ("LA", "RGBA") else picture.convert("RGBA")
        picture = Image.new("L", layer.size, 255)
        picture.paste(layer.convert("L"), mask=layer.getchannel("A"))
    return np.array(picture if picture.mode == "L" else picture.convert("L"))


def _from_wide(values: NDArray[np.int32 | np.float32], name: str) -> Pixels:
    """Narrow 32-bit pixels: Pillow gives 16-bit PGM as int32, and scientific TIFFs hold floats."""
    low, high = values.min(initial=0), values.max(initial=0)
    if values.dtype.kind == "f" and 0 <= low <= high <= 1:
        return quantised(values)
    if values.dtype.kind == "i" and 0 <= low <= high <= 0xFFFF:
        return values.astype(np.uint16)
    raise ValueError(
        f"{name} has {values.dtype} pixels that span {low:g}..{high:g}: "
        "scale them to 0..1 and use to_gray, or save them as 8 or 16 bits"
    )


def _is_preview(page: Image.Image) -> bool:
    """Whether a TIFF's page is a thumbnail or a pyramid level of another."""
    return bool(page.getexif().get(ExifTags.Base.NewSubfileType, 0) & 1)


@contextmanager
def _decoding(path: StrPath) -> Iterator[None]:
    try:
        with raised_limit():
            yield
    except Image.DecompressionBombError as error:
        raise ValueError(f"{path} is too large: {error}") from error
    except MemoryError:
        raise
    except Exception as error:  # Pillow's decoders share no class of error
        raise ValueError(f"{path} is truncated or damaged: {error}") from error


@contextmanager
def _opened(path: StrPath) -> Iterator[ImageFile.ImageFile]:
    with Path(path).open("rb") as file, _identified(file, path) as picture:
        yield picture


def _identified(file: BinaryIO, path: StrPath) -> ImageFile.ImageFile:
    """Do as `Image.open` does, but tell a damaged picture from a file of another kind."""
    prefix = file.read(16)
    if not prefix:
        raise ValueError(f"{path} is empty")
    for register in (Image.preinit, Image.init):  # the common formats load sooner
        register()
        for factory, accepts in (Image.OPEN[name] for name in _FORMATS if name in Image.OPEN):
            if accepts and accepts(prefix) is True:
                with _decoding(path):
                    file.seek(0)
                    return factory(file, "")
    raise NotAPictureError(f"{path} is not a picture in a known format ({', '.join(_FORMATS)})")


def _upright(picture: Image.Image, path: StrPath) -> Image.Image:
    """Decode a picture and apply its EXIF orientation."""
    check_size(*picture.size, str(path))
    with _decoding(path):
        if picture.format == "TIFF":
            _check_tiff_length(picture, Path(path).stat().st_size)
        picture.draft("L", None)  # a JPEG gives its stored luma, as in OpenCV, and skips colour
        picture.load()
    turn = None
    with suppress(Exception):  # like a viewer, show a sound picture whose EXIF is unreadable
        turn = _UPRIGHT.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
    return picture if turn is None else picture.transpose(turn)


def _check_tiff_length(page: Image.Image, file_size: int) -> None:
    tags, tag = page.getexif(), ExifTags.Base
    starts = tags.get(tag.StripOffsets, tags.get(tag.TileOffsets, 0))
    lengths = tags.get(tag.StripByteCounts, tags.get(tag.TileByteCounts, 0))
    if page.info.get("compression") != "raw" and np.add(starts, lengths).max() > file_size:
        raise EOFError("its pixels run past its end")  # libtiff would also write to stderr
