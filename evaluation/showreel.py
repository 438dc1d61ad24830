"""A clip that needs no footage: a poster that is carried past a street of drawn houses."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from cornersmith.evaluation.photometric import quantised
from cornersmith.evaluation.warps import affine, rotations, translation
from cornersmith.runtime.geometry.warping import warp

SIZE = 640, 480
_POSTER = 240, 300
_PAN = 120  # pixels, over the whole clip
_FINE = 3  # drawn this much larger, then shrunk, for smooth edges


def poster() -> NDArray[np.uint8]:
    """Return the picture that moves through the clip."""
    rng = np.random.default_rng(3)
    width, height = (_FINE * side for side in _POSTER)
    picture = Image.new("L", (width, height), 225)
    draw = ImageDraw.Draw(picture)
    for radius in np.geomspace(150, 30, 130):
        vertices = rng.uniform((0, 0), (width, 0.7 * height)) + rng.uniform(-radius, radius, (3, 2))
        draw.polygon(vertices.ravel().tolist(), int(rng.integers(15, 250)))
    draw.rectangle((0, 0.72 * height, width, height), 30)
    for text, size, y in (("Cornersmith", 112, 0.81), ("learn, compile, detect, locate", 48, 0.93)):
        draw.text((width / 2, y * height), text, 240, ImageFont.load_default(size), "mm")
    draw.rectangle((0, 0, width - 1, height - 1), outline=245, width=14)
    return np.asarray(picture.reduce(_FINE))


def _street() -> NDArray[np.uint8]:
    rng = np.random.default_rng(1)
    width, height = _FINE * (SIZE[0] + _PAN + 2), _FINE * SIZE[1]
    ground = 0.88 * height
    picture = Image.linear_gradient("L").resize((width, height)).point(lambda v: 170 + v // 4)
    draw = ImageDraw.Draw(picture)
    left = 0
    while left < width:
        columns, rows = rng.integers((2, 3), (5, 8)).tolist()
        right, top = left + 110 * columns + 50, ground - 130 * rows - 60
        wall = int(rng.integers(70, 150))
        draw.rectangle((left, top, right, ground), wall)
        draw.polygon((left, top, right, top, (left + right) / 2, top - 130), wall - 45)
        for column, row in np.ndindex(columns, rows):
            x, y = left + 50 + 110 * column, top + 50 + 130 * row
            draw.rectangle((x, y, x + 60, y + 80), int(wall + rng.choice((-55, -40, 90))))
        left = right + int(rng.integers(0, 60))
    draw.rectangle((0, ground, width, height), 60)
    return np.asarray(picture.reduce(_FINE))


def poster_view(time: float) -> NDArray[np.float64]:
    """Return the homography from the poster to the frame, at a time from 0 to 1."""
    sine, cosine = np.sin(2 * np.pi * time), np.cos(2 * np.pi * time)
    roll, turn = 0.5 * sine, 0.6 * cosine
    x, y, z = 130 * sine, 20 * cosine, 680 + 90 * sine
    placed = [[np.cos(turn), 0, x], [0, 1, y], [np.sin(turn), 0, z]]
    centred = translation(-_POSTER[0] / 2, -_POSTER[1] / 2)
    camera = affine(600, np.divide(SIZE, 2))
    view: NDArray[np.float64] = camera @ affine(rotations(roll), 0) @ np.array(placed) @ centred
    return view


def film(frames: int) -> Iterator[NDArray[np.uint8]]:
    """Yield the clip in so many frames, with a little sensor noise."""
    rng = np.random.default_rng(0)
    street, picture = _street(), poster()
    # A clear margin lets the interpolation smooth the poster's edges.
    picture, cover = np.pad(picture, 1), np.pad(np.full_like(picture, 255), 1)
    for time in np.arange(frames) / frames:
        view = poster_view(time) @ translation(-1, -1)
        behind = warp(street, translation(-_PAN * time, 0), SIZE)
        clear = 1 - warp(cover, view, SIZE) / np.float32(255)
        light = behind * clear + warp(picture, view, SIZE)
        light += 1.5 * rng.standard_normal(light.shape, np.float32)
        yield quantised(light)
