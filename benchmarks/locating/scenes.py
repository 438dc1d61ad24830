"""Renders flat targets into clutter through a pinhole camera, with OpenCV alone.

Nothing here is shared with training, so that a fault in training's renderer cannot hide.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from benchmarks.sequences import Matrix, outline
from cornersmith.runtime.io.gray import Pixels

Span = tuple[float, float]
Light = NDArray[np.float32]
_FOCAL_LENGTH = 0.9  # in frame widths: a 58 degree lens


@dataclass(frozen=True)
class Conditions:
    """What a scene is drawn from. Each span is sampled uniformly."""

    size: tuple[int, int] = (640, 480)
    across: Span = (140, 460)  # the target's longer side before tilting, in pixels
    tilt: Span = (0, 45)  # degrees
    hidden: Span = (0, 0.2)  # share of the target
    contrast: Span = (0.7, 1.1)  # of the target alone
    gain: Span = (0.7, 1.1)  # of the whole scene
    shade: Span = (0, 0.2)  # share of the light lost at the dark side of the frame
    blur: Span = (0.3, 1.2)  # sigma of the defocus, in pixels
    shake: Span = (0, 3)  # length of the motion blur, in pixels
    noise: Span = (1, 5)  # sigma in gray levels
    quality: Span = (60, 95)  # of the JPEG
    copies: int = 1


@dataclass(frozen=True)
class Scene:
    """A frame, and the true homography of each copy of the target in it."""

    frame: Pixels
    truths: list[Matrix]


def shrunk(photo: Pixels, side: int) -> Pixels:
    """Shrink a photo until its longer side is at most `side`."""
    scale = min(1, side / max(photo.shape))
    return cv2.resize(photo, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def crop(photo: Pixels, size: tuple[int, int], rng: np.random.Generator) -> Pixels:
    """Cut a random part of a photo, half its extent or more, and scale it to `size`."""
    scale = min(photo.shape[1] / size[0], photo.shape[0] / size[1]) * rng.uniform(0.5, 1)
    width, height = (max(1, int(side * scale)) for side in size)
    x, y = rng.integers(photo.shape[1] - width + 1), rng.integers(photo.shape[0] - height + 1)
    method = cv2.INTER_AREA if scale > 1 else cv2.INTER_CUBIC
    return cv2.resize(photo[y : y + height, x : x + width], size, interpolation=method)


def clutter(photos: Sequence[Pixels], size: tuple[int, int], rng: np.random.Generator) -> Light:
    """Return a collage of parts of photos."""
    collage = crop(photos[rng.integers(len(photos))], size, rng).astype(np.float32)
    for _ in range(3):
        width, height = (int(side * rng.uniform(0.25, 0.5)) for side in size)
        x, y = rng.integers(size[0] - width), rng.integers(size[1] - height)
        photo = photos[rng.integers(len(photos))]
        collage[y : y + height, x : x + width] = crop(photo, (width, height), rng)
    return collage


def _shift(x: float, y: float) -> Matrix:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def view(
    shape: tuple[int, ...], frame_width: int, across: float, turn: float, tilt: float, axis: float
) -> Matrix:
    """Return the homography that shows a picture at the origin, turned, then tilted about `axis`.

    Angles are in degrees.
    """
    turn, tilt, axis = np.radians([turn, tilt, axis])
    tilting = cv2.Rodrigues(tilt * np.array([np.cos(axis), np.sin(axis), 0]))[0]
    plane = tilting @ cv2.Rodrigues(np.array([0, 0, turn]))[0] * across / max(shape)
    focal = _FOCAL_LENGTH * frame_width
    plane[:, 2] = 0, 0, focal
    return np.diag([1, 1, 1 / focal]) @ plane @ _shift((1 - shape[1]) / 2, (1 - shape[0]) / 2)


def paste(scene: Light, picture: Light, homography: Matrix) -> None:
    """Draw a picture into a scene, averaging over each pixel's area as a sensor does."""
    corners = outline(homography, picture.shape)
    left, top = np.maximum(corners.min(axis=0) - 2, 0).astype(int)
    right, bottom = np.minimum(corners.max(axis=0) + 3, scene.shape[::-1]).astype(int)
    region = scene[top:bottom, left:right]
    shortest_side = np.linalg.norm(corners - np.roll(corners, 1, axis=0), axis=1).min()
    fine = int(np.clip(np.ceil(max(picture.shape) / shortest_side), 1, 4))
    magnify = _shift(-0.5, -0.5) @ np.diag([fine, fine, 1]) @ _shift(0.5 - left, 0.5 - top)
    size = np.array(region.shape[::-1])
    layers = np.dstack([picture, np.ones_like(picture)])
    layers = cv2.warpPerspective(layers, magnify @ homography, size * fine)
    layers = cv2.resize(layers, size, interpolation=cv2.INTER_AREA)
    region[:] = region * (1 - layers[..., 1]) + layers[..., 0]


def _worn(
    target: Pixels, photos: Sequence[Pixels], conditions: Conditions, rng: np.random.Generator
) -> Light:
    """Fade a target, and cover a rectangle at one of its edges with something else."""
    mean = float(target.mean())
    worn = (target.astype(np.float32) - mean) * rng.uniform(*conditions.contrast) + mean
    hidden = rng.uniform(*conditions.hidden)
    side = np.rot90(worn, rng.integers(4))
    length = rng.uniform(np.sqrt(hidden), 1)
    height, width = round(side.shape[0] * length), round(side.shape[1] * hidden / length)
    if height and width:
        top = rng.integers(side.shape[0] - height + 1)
        photo = photos[rng.integers(len(photos))]
        side[top : top + height, :width] = crop(photo, (width, height), rng)
    return worn


def photograph(scene: Light, conditions: Conditions, rng: np.random.Generator) -> Pixels:
    """Light a scene, blur it, add noise and compress it."""
    direction = rng.uniform(0, 2 * np.pi)
    ys, xs = (np.arange(side, dtype=np.float32) for side in scene.shape)
    ramp = xs * float(np.cos(direction)) + ys[:, None] * float(np.sin(direction))
    ramp = (ramp - ramp.min()) / np.ptp(ramp)
    scene = scene * rng.uniform(*conditions.gain) * (1 - rng.uniform(*conditions.shade) * ramp)

    heading, length = rng.uniform(0, np.pi), rng.uniform(*conditions.shake)
    path = np.linspace(-0.5, 0.5, 9)[:, None] * length * [np.cos(heading), np.sin(heading)]
    taps = np.arange(-np.ceil(length / 2) - 4, np.ceil(length / 2) + 5)
    spots = np.exp(-0.5 * ((taps - path[..., None]) / rng.uniform(*conditions.blur)) ** 2)
    kernel = spots[:, 1].T @ spots[:, 0]
    scene = cv2.filter2D(scene, -1, kernel / kernel.sum())

    scene += rng.uniform(*conditions.noise) * rng.standard_normal(scene.shape, np.float32)
    quality = (cv2.IMWRITE_JPEG_QUALITY, int(rng.uniform(*conditions.quality)))
    _, jpeg = cv2.imencode(".jpg", scene.round().clip(0, 255).astype(np.uint8), quality)
    return cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)


def render(
    target: Pixels, photos: Sequence[Pixels], conditions: Conditions, rng: np.random.Generator
) -> Scene:
    """Render a target among other photos. Each copy has its own column of the frame."""
    scene = clutter(photos, conditions.size, rng)
    column = np.array(conditions.size) / (conditions.copies, 1)
    truths = []
    for copy in range(conditions.copies):
        across, tilt = rng.uniform(*conditions.across), rng.uniform(*conditions.tilt)
        turn, axis = rng.uniform(0, 360, 2)
        centred = view(target.shape, conditions.size[0], across, turn, tilt, axis)
        corners = outline(centred, target.shape)
        # A target too large for the frame overhangs it equally on both sides.
        room = column - np.ptp(corners, axis=0)
        margin = room * np.where(room > 0, rng.random(2), 0.5)
        truths.append(_shift(*(margin - corners.min(axis=0) + (copy * column[0], 0))) @ centred)
        paste(scene, _worn(target, photos, conditions, rng), truths[-1])
    return Scene(photograph(scene, conditions, rng), truths)


def film(
    target: Pixels, photos: Sequence[Pixels], times: Sequence[float], seed: int
) -> Iterator[Scene]:
    """Yield a hand-held shot at the given times, in frames. Only the noise is new in each."""
    rng = np.random.default_rng(seed)
    conditions = Conditions(
        gain=(1, 1), shade=(0, 0), blur=(0.7, 0.7), shake=(0, 0), noise=(3, 3), quality=(85, 85)
    )
    backdrop = clutter(photos, conditions.size, rng)
    turn, axis = rng.uniform(0, 360, 2)
    for time in times:
        sway = np.sin(time / np.array([17, 23, 29, 37]))
        centred = view(target.shape, 640, 280 + 50 * sway[2], turn + time, 20 + 15 * sway[3], axis)
        truth = _shift(320 + 130 * sway[0], 240 + 50 * sway[1]) @ centred
        scene = backdrop.copy()
        paste(scene, target.astype(np.float32), truth)
        yield Scene(photograph(scene, conditions, rng), [truth])
