"""Marks in colour on a gray frame."""

import unicodedata
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw, ImageFont

from cornersmith.runtime.io.gray import Pixels

Colour = tuple[int, int, int]

GREEN: Colour = (0, 255, 64)
PALETTE: tuple[Colour, ...] = (
    GREEN,
    (255, 64, 192),
    (255, 208, 0),
    (0, 192, 255),
    (255, 112, 0),
    (176, 128, 255),
)
_FAR = 1 << 20  # Pillow's coordinates are C ints, and a homography can send a point anywhere


class Canvas:
    """A colour copy of a frame. Marks grow with the frame, and are clipped at its edges."""

    def __init__(self, pixels: Pixels) -> None:
        self.image = Image.fromarray(_shown(pixels)).convert("RGB")
        self._stroke = max(1, round(max(pixels.shape) / 1000))

    @classmethod
    def side_by_side(cls, left: Pixels, right: Pixels) -> "Canvas":
        """Join two frames at the top. Add `left.shape[1]` to the x of the right one's points."""
        height = max(len(left), len(right))
        halves = [np.pad(_shown(half), ((0, height - len(half)), (0, 0))) for half in (left, right)]
        return cls(np.hstack(halves))

    def points(self, xy: ArrayLike, colour: Colour = GREEN) -> None:
        """Put a ring around each (x, y), which leaves the point itself in view."""
        radius = 3 * self._stroke
        centres = _rounded(xy, 1)[:, 0]
        centres = centres[((centres >= 0) & (centres < self.image.size)).all(axis=1)]
        width, height = (side + 2 * radius for side in self.image.size)
        inked = np.zeros((height, width), np.bool_)
        starts = centres[:, 1] * width + centres[:, 0]
        distance = np.rint(np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]))
        for dy, dx in np.argwhere((distance <= radius) & (distance > radius - self._stroke)):
            inked.ravel()[starts + (dy * width + dx)] = True
        self.image.paste(colour, mask=Image.fromarray(inked[radius:-radius, radius:-radius]))

    def lines(self, starts: ArrayLike, ends: ArrayLike, colour: Colour = GREEN) -> None:
        """Join each of the (N, 2) `starts` to its end."""
        self._segments(np.hstack([starts, ends]), colour, self._stroke)

    def polygon(self, xy: ArrayLike, colour: Colour = GREEN) -> None:
        """Outline the closed shape with these (N, 2) vertices."""
        self._segments(np.hstack([xy, np.roll(xy, -1, axis=0)]), colour, 2 * self._stroke + 1)

    def label(self, xy: ArrayLike, text: str, colour: Colour = GREEN) -> None:
        """Write a line of text above and to the right of (x, y), moved as needed to be in view."""
        font = _font(6 + 10 * self._stroke)
        # Pillow's built-in font has no accented letters, and shows each as a box.
        letters = unicodedata.normalize("NFKD", " ".join(text.split()))
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
        margin = 3 * self._stroke
        _, _, width, height = (extent + margin for extent in font.getbbox(text))
        draw = ImageDraw.Draw(self.image)
        for x, y in _rounded(xy, 1)[:, 0].tolist():
            left = max(0, min(x, self.image.width - width - margin))
            top = max(0, min(y, self.image.height) - height)
            draw.rectangle((left, top, left + width + margin, top + height), colour)
            draw.text((left + margin, top), text, (0, 0, 0), font)

    def _segments(self, ends: ArrayLike, colour: Colour, width: int) -> None:
        draw = ImageDraw.Draw(self.image)
        for segment in _rounded(ends, 2).reshape(-1, 4).tolist():
            draw.line(segment, colour, width)


def _shown(pixels: Pixels) -> Pixels:
    """Stretch 16-bit pixels over their actual range, which is often a sliver of the type's."""
    if pixels.dtype == np.uint8:
        return pixels
    low, high = int(pixels.min()), int(pixels.max())
    levels = np.zeros(high + 1, np.uint8)
    levels[low:] = np.linspace(0, 255, high + 1 - low).round()
    return levels[pixels]


def _rounded(xy: ArrayLike, group: int) -> NDArray[np.int64]:
    """Round to (N, group, 2), leaving out the groups with a point that is not within reach."""
    points = np.asarray(xy, np.float64).reshape(-1, group, 2)
    return np.rint(points[(np.abs(points) < _FAR).all(axis=(1, 2))]).astype(np.int64)


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
