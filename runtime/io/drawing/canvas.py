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
_SHADES = 8  # between a label's plate and its black letters


class Canvas:
    """A frame and its marks, which grow with the frame and are clipped at its edges.

    The marks lie apart as `ink`, an index into `colours` or 0 for none, so that making a video's
    frame takes colour arithmetic only where there are marks.
    """

    def __init__(self, pixels: Pixels) -> None:
        self.gray = _shown(pixels)
        self.colours: list[Colour] = [(0, 0, 0)]
        self._stroke = max(1, round(max(pixels.shape) / 1000))
        margin = 3 * self._stroke  # a ring's radius, so that rings need no clipping
        self._sheet = np.zeros([side + 2 * margin for side in pixels.shape], np.uint8)
        self.ink = self._sheet[margin:-margin, margin:-margin]

    @property
    def size(self) -> tuple[int, int]:
        """The width and height."""
        return self.gray.shape[1], self.gray.shape[0]

    @property
    def image(self) -> Image.Image:
        """A colour picture of the frame under its marks."""
        marks = Image.fromarray(self.ink)
        marks.putpalette(np.array(self.colours, np.uint8).tobytes())
        image = Image.fromarray(self.gray).convert("RGB")
        image.paste(marks, mask=Image.fromarray(self.ink != 0))
        return image

    def fitted(self, width: int, height: int) -> "Canvas":
        """Return a copy that is scaled to fit this size, and centred on black."""
        scale = min(width / self.size[0], height / self.size[1])
        across, down = (max(1, round(side * scale)) for side in self.size)
        left, top = (width - across) // 2, (height - down) // 2
        place = np.s_[top : top + down, left : left + across]
        copy = Canvas(np.zeros((height, width), np.uint8))
        gray = Image.fromarray(self.gray).resize((across, down))
        ink = Image.fromarray(self.ink).resize((across, down), Image.Resampling.NEAREST)
        copy.gray[place], copy.ink[place] = np.asarray(gray), np.asarray(ink)
        copy.colours = self.colours.copy()
        return copy

    @classmethod
    def side_by_side(cls, left: Pixels, right: Pixels) -> "Canvas":
        """Join two frames at the top. Add `left.shape[1]` to the x of the right one's points."""
        height = max(len(left), len(right))
        halves = [np.pad(_shown(half), ((0, height - len(half)), (0, 0))) for half in (left, right)]
        return cls(np.hstack(halves))

    def points(self, xy: ArrayLike, colour: Colour = GREEN) -> None:
        """Put a ring around each (x, y), which leaves the point itself in view."""
        x, y = np.rint(np.asarray(xy, np.float64).reshape(-1, 2)).T
        inside = (x >= 0) & (x < self.size[0]) & (y >= 0) & (y < self.size[1])
        stride = self._sheet.shape[1]
        starts = (y[inside] * stride + x[inside]).astype(np.intp)
        sheet, ink = self._sheet.ravel(), self._ink_for(colour)
        for dy, dx in _ring(self._stroke):
            sheet[dy * stride + dx :][starts] = ink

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
        plate = Image.new("L", (int(width) + margin + 1, int(height) + 1), 255)
        ImageDraw.Draw(plate).text((margin, 0), text, 0, font)
        shades = np.linspace(0, colour, _SHADES).round().astype(int).tolist()
        inks = np.array([self._ink_for(tuple(shade)) for shade in shades], np.uint8)
        inked = inks[np.asarray(plate) // (256 // _SHADES)]
        for x, y in _rounded(xy, 1)[:, 0].tolist():
            left = max(0, min(x, self.size[0] - plate.width + 1))
            top = max(0, min(y, self.size[1]) - plate.height + 1)
            place = self.ink[top : top + plate.height, left : left + plate.width]
            place[:] = inked[: len(place), : place.shape[1]]

    def _segments(self, ends: ArrayLike, colour: Colour, width: int) -> None:
        points = _rounded(ends, 2)
        if not len(points):
            return
        left, top = (points.min(axis=(0, 1)) - width).clip(0)
        right, bottom = (points.max(axis=(0, 1)) + width + 1).clip(0)
        place = self.ink[top:bottom, left:right]
        mask = Image.new("L", place.shape[::-1])
        draw = ImageDraw.Draw(mask)
        for segment in (points - (left, top)).reshape(-1, 4).tolist():
            draw.line(segment, 1, width)
        place[np.asarray(mask).view(np.bool_)] = self._ink_for(colour)

    def _ink_for(self, colour: Colour) -> int:
        if colour not in self.colours[1:]:
            self.colours.append(colour)
        return self.colours.index(colour, 1)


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
def _ring(stroke: int) -> list[list[int]]:
    """Return a ring's pixels as (y, x) from the top left of its square."""
    radius = 3 * stroke
    distance = np.rint(np.hypot(*np.ogrid[-radius : radius + 1, -radius : radius + 1]))
    return list(np.argwhere((distance <= radius) & (distance > radius - stroke)).tolist())


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
