"""Renders sequences with exact warps from a photo, in the three kinds that the FAST papers use."""

from functools import partial
from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter

from cornersmith.evaluation.photometric import (
    Light,
    blurred,
    eight_bit,
    levels,
    random_photometric,
)
from cornersmith.evaluation.resampling import sample
from cornersmith.evaluation.scenes import Layers, Relief
from cornersmith.evaluation.sequences import ImageSequence
from cornersmith.evaluation.warps import (
    Matrix,
    Size,
    outline,
    pixel_grid,
    random_homography,
    translation,
)
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.geometry.warping import warp
from cornersmith.runtime.io.gray import ImageLike, as_pixels

KINDS = ("planar", "geometric", "relief")
Picture = NDArray[np.uint8]

_SIDES = 32, 4096
_OVERSAMPLING = 3
_PIXELS_PER_SHAPE = 5000
_MARGIN = 2
_PARALLAX = 0.6  # the tangent of the steepest view of a relief, whose slopes stay below 1


def _fitted(photo: Picture, size: Size) -> Picture:
    """Shrink a photo until it just covers `size`, then crop it, or extend it by mirroring."""
    height, width = photo.shape
    scale = min(1, max(size[0] / width, size[1] / height))
    shrunk = max(1, round(width * scale)), max(1, round(height * scale))
    pixels = np.asarray(Image.fromarray(photo).resize(shrunk, Image.Resampling.LANCZOS))
    left, top = (max(0, (have - want) // 2) for have, want in zip(shrunk, size, strict=True))
    pixels = pixels[top : top + size[1], left : left + size[0]]
    return np.pad(pixels, ((0, size[1] - len(pixels)), (0, size[0] - pixels.shape[1])), "symmetric")


def _endless(texture: Picture, homography: Matrix, size: Size) -> Picture:
    """Show a texture that is mirrored at its edges, so that no blank border makes corners."""
    seen = outline(np.linalg.inv(homography), size[::-1])
    pad = int(np.clip(max(-seen.min(), (seen - size).max()) + 3, 0, 2 * max(size)))
    return warp(np.pad(texture, pad, "symmetric"), homography @ translation(-pad, -pad), size)


def _cameras(rng: np.random.Generator, size: Size, views: int) -> tuple[Matrix, ...]:
    return np.eye(3), *(random_homography(rng, size) for _ in range(views - 1))


def _cut_out(rng: np.random.Generator, size: Size) -> tuple[Picture, Picture]:
    """Draw overlapping plain polygons; return their light, already times their cover, and that."""
    fine = (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING)
    light, cover = Image.new("L", fine), Image.new("L", fine)
    for _ in range(3 + size[0] * size[1] // _PIXELS_PER_SHAPE):
        sides = rng.integers(3, 6)
        angles = (
            2 * np.pi * ((np.arange(sides) + rng.uniform(0, 0.6, sides)) / sides + rng.random())
        )
        spokes = np.c_[np.cos(angles), np.sin(angles)] * rng.uniform(0.6, 1, (sides, 1))
        vertices = rng.uniform(0.1, 0.9, 2) * fine + spokes * rng.uniform(15, 70) * _OVERSAMPLING
        for layer, value in ((light, int(rng.integers(10, 246))), (cover, 255)):
            ImageDraw.Draw(layer).polygon(vertices.ravel().tolist(), value)
    return np.asarray(light.reduce(_OVERSAMPLING)), np.asarray(cover.reduce(_OVERSAMPLING))


def _geometric(
    texture: Picture, rng: np.random.Generator, size: Size, views: int
) -> tuple[list[Light], Layers]:
    light, cover = _cut_out(rng, size)
    claimed = np.asarray(Image.fromarray(cover).filter(ImageFilter.MaxFilter(2 * _MARGIN + 1))) > 0
    scene = Layers(claimed, _cameras(rng, size, views), _cameras(rng, size, views), size)
    images: list[Light] = []
    for front, back in zip(scene.front, scene.back, strict=True):
        # The backdrop is soft and faint, so that the strongest corners are the polygons'.
        behind = 64 + blurred(levels(_endless(texture, back, size)), 1) / 2
        clear = 1 - levels(warp(cover, front, size)) / 255
        images.append(behind * clear + warp(light, front, size))
    return images, scene


def _relief(
    texture: Picture, rng: np.random.Generator, size: Size, views: int
) -> tuple[list[Light], Relief]:
    paint = levels(texture)
    # Plateaus with bevelled edges, and the photo embossed on them.
    hills = blurred(rng.standard_normal(paint.shape, np.float32), 6)
    heights = 8 * blurred(np.tanh(3 * hills / hills.std()), 1.5) + blurred(paint, 1.5) / 16
    heights /= np.hypot(*(abs(np.diff(heights, axis=axis)).max() for axis in (0, 1)))
    down, across = np.gradient(3 * heights)
    normal = np.sqrt(1 + across**2 + down**2)
    headings = rng.uniform(0, 2 * np.pi) + 2 * np.pi * np.arange(views) / views
    parallax = tuple(_PARALLAX * np.c_[np.cos(headings), np.sin(headings)])
    scene = Relief(heights, parallax, _cameras(rng, size, views), size)
    images = []
    for view, (x, y) in enumerate(parallax):
        # Part of the light comes from the camera's side, so the shading changes with the view.
        shading = (1 - across * (0.5 + x / 2) - down * (0.5 + y / 2)) / normal
        surface = (80 + paint / 2) * (0.3 + 0.7 * shading.clip(0))
        light = sample(surface.astype(np.float32), scene.ground(view, pixel_grid(size)))
        images.append(light.reshape(size[::-1]).astype(np.float32))
    return images, scene


def render_sequence(
    photo: ImageLike,
    kind: str = "planar",
    *,
    views: int = 6,
    size: Size = (640, 480),
    seed: int = 0,
    name: str | None = None,
) -> ImageSequence:
    """Render views of a scene made from a photo, each with its own light, blur and noise.

    Args:
        photo: The texture.
        kind: "planar" shows the photo as a plane. "geometric" puts plain polygons in front of it,
            which move apart from it. "relief" embosses it on a bas-relief, so that the look of a
            corner changes in ways that no affine map describes.
        views: The number of pictures.
        size: Their width and height.
        seed: The same seed gives the same sequence.
        name: The sequence's name; by default its kind.
    """
    if kind not in KINDS:
        raise ValueError(f"the kind must be one of {', '.join(KINDS)}, not {kind!r}")
    views = whole_number("views", views, 2)
    size = whole_number("the width", size[0], *_SIDES), whole_number("the height", size[1], *_SIDES)
    pixels = as_pixels(photo)
    if not pixels.size:
        raise ValueError("the photo is empty")
    texture = _fitted(eight_bit(pixels), size)
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    if kind == "planar":
        cameras = _cameras(rng, size, views)
        images = [random_photometric(_endless(texture, each, size), rng) for each in cameras]
        return ImageSequence.planar(name or kind, images, cameras[1:], kind)
    lights, scene = (_geometric if kind == "geometric" else _relief)(texture, rng, size, views)
    warps = {pair: partial(scene.carry, *pair) for pair in permutations(range(views), 2)}
    images = [random_photometric(light, rng) for light in lights]
    return ImageSequence(name or kind, tuple(images), warps, group=kind)
