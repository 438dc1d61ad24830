"""Renders shapes whose corners are known, for MagicPoint to learn from and be tested on."""

from collections.abc import Callable
from itertools import combinations, product

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from cornersmith.evaluation.warps import Points, rotations

# Polygons to paint in turn, and their corners, about the origin and within a radius of 1.
Figure = tuple[list[Points], Points]

_FINE = 4  # subpixels along a pixel's side
_RADII = (12, 64)
_CONTRAST = 30  # between a polygon and the background, and between a figure's polygons
_NO_POINTS = np.empty((0, 2))


def _on_circle(angles: Points) -> Points:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def _spokes(rng: np.random.Generator, count: int) -> Points:
    """Return points around the origin, in order, in directions that are well apart."""
    angles = (np.arange(count) + rng.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
    return _on_circle(angles) * rng.uniform(0.45, 1, (count, 1))


def _polygon(rng: np.random.Generator, sides: int) -> Figure:
    while True:
        corners = _spokes(rng, sides)
        edges = np.roll(corners, -1, axis=0) - corners
        edges /= np.linalg.norm(edges, axis=1, keepdims=True)
        # Neither a needle's point nor a slight bend has a place that a picture could show.
        if np.abs((edges * np.roll(edges, 1, axis=0)).sum(axis=1)).max() < 0.87:
            return [corners], corners


def _stroke(start: Points, end: Points, width: float) -> Points:
    along = (end - start) / np.linalg.norm(end - start)
    side = np.array([-along[1], along[0]]) * width / 2
    return np.array([start + side, end + side, end - side, start - side])


def _triangle(rng: np.random.Generator, pixel: float) -> Figure:
    return _polygon(rng, 3)


def _quadrilateral(rng: np.random.Generator, pixel: float) -> Figure:
    return _polygon(rng, 4)


def _lines(rng: np.random.Generator, pixel: float) -> Figure:
    """One line, or two that cross."""
    ends = _spokes(rng, 4)
    if rng.random() < 0.6:
        return [_stroke(ends[0], ends[2], pixel * rng.uniform(1, 3.5))], ends[::2]
    lines = [_stroke(ends[i], ends[i + 2], pixel * rng.uniform(1, 3.5)) for i in range(2)]
    spans = np.column_stack([ends[2] - ends[0], ends[1] - ends[3]])
    shares = np.linalg.solve(spans, ends[1] - ends[0])
    if np.abs(shares - 0.5).max() > 0.3:
        return _lines(rng, pixel)
    return lines, np.vstack([ends, ends[0] + shares[0] * spans[:, 0]])


def _star(rng: np.random.Generator, pixel: float) -> Figure:
    tips, centre = _spokes(rng, int(rng.integers(3, 6))), np.zeros(2)
    rays = [_stroke(centre, tip, pixel * rng.uniform(1, 3)) for tip in tips]
    return rays, np.vstack([tips, centre])


def _cube(rng: np.random.Generator, pixel: float) -> Figure:
    """The three faces that meet at a box's nearest vertex."""
    axes = _on_circle((np.arange(3) + rng.uniform(-0.14, 0.14, 3)) * 2 * np.pi / 3)
    axes *= rng.uniform(0.45, 0.85, (3, 1))
    faces = [np.array([0 * a, a, a + b, b]) for a, b in combinations(axes, 2)]
    return faces, np.vstack([np.zeros(2), axes, *(face[2] for face in faces)])


def _chessboard(rng: np.random.Generator, pixel: float) -> Figure:
    rows, columns = rng.integers(2, max(2, min(7, int(0.11 / pixel))) + 1, 2)
    grid = np.stack(np.meshgrid(*(np.linspace(-1, 1, n + 1) for n in (columns, rows))), axis=-1)
    grid /= 1 + grid @ rng.uniform(-0.15, 0.15, (2, 1))
    grid = grid @ (np.eye(2) + rng.uniform(-0.25, 0.25, (2, 2)))
    grid /= np.linalg.norm(grid, axis=-1).max()
    cells = sorted(product(range(rows), range(columns)), key=lambda cell: sum(cell) % 2)
    squares = [grid[[y, y, y + 1, y + 1], [x, x + 1, x + 1, x]] for y, x in cells]
    return squares, grid.reshape(-1, 2)


def _ellipse(rng: np.random.Generator, pixel: float) -> Figure:
    outline = _on_circle(np.linspace(0, 2 * np.pi, 96)) * [1, rng.uniform(0.45, 1)]
    return [outline * rng.uniform(0.7, 1)], _NO_POINTS


_FIGURES: dict[str, Callable[[np.random.Generator, float], Figure]] = {
    "triangles": _triangle,
    "quadrilaterals": _quadrilateral,
    "lines": _lines,
    "stars": _star,
    "cubes": _cube,
    "chessboards": _chessboard,
    "ellipses": _ellipse,
}
CORNERLESS = ("ellipses", "noise")
KINDS = (*_FIGURES, "noise")


def smooth_field(rng: np.random.Generator, shape: tuple[int, ...], grain: float) -> Points:
    """Return values of about -1 to 1 that vary smoothly over `grain` pixels."""
    knots = rng.uniform(-1, 1, [2 + int(side / grain) for side in shape]).astype(np.float32)
    return np.asarray(Image.fromarray(knots).resize((shape[1], shape[0]), Image.Resampling.BICUBIC))


def render(
    kind: str, shape: tuple[int, int], rng: np.random.Generator
) -> tuple[NDArray[np.uint8], Points]:
    """Return a picture of figures of one of the `KINDS`, and the (x, y) of the corners in it."""
    if kind == "noise":
        noise = rng.uniform(64, 192) + rng.normal(0, rng.uniform(2, 50), shape)
        return noise.clip(0, 255).astype(np.uint8), _NO_POINTS
    level = rng.uniform(20, 235)
    background = level + rng.uniform(0, 20) * smooth_field(rng, shape, rng.uniform(6, 40))
    size = np.array(shape[::-1])
    canvas = Image.fromarray(background.clip(0, 255).astype(np.uint8))
    canvas = canvas.resize((shape[1] * _FINE, shape[0] * _FINE), Image.Resampling.NEAREST)
    pen = ImageDraw.Draw(canvas)
    corners = []
    for centre, radius in _places(rng, size):
        polygons, points = _FIGURES[kind](rng, 1 / radius)
        turn = radius * rotations(rng.uniform(0, 2 * np.pi)).T
        shades = _shades(rng, level, kind, len(polygons))
        for polygon, shade in zip(polygons, shades, strict=True):
            fine = np.floor((polygon @ turn + centre + 0.5) * _FINE)
            pen.polygon(fine.ravel().tolist(), int(shade))
        corners.append(points @ turn + centre)
    xy = np.vstack(corners)
    return np.asarray(canvas.reduce(_FINE)), xy[((xy >= 0) & (xy <= size - 1)).all(axis=1)]


def _places(rng: np.random.Generator, size: NDArray[np.int_]) -> list[tuple[Points, float]]:
    """Choose circles that do not overlap, as overlapping figures would have unlisted corners."""
    tries = 4 + int(size.prod()) // 600
    centres = rng.uniform(0.05, 0.95, (tries, 2)) * size
    radii = np.exp(rng.uniform(np.log(_RADII[0]), np.log(_RADII[1]), tries))
    apart = np.linalg.norm(centres[:, None] - centres, axis=2) > radii[:, None] + radii + 2
    chosen: list[int] = []
    for index in range(tries):
        if apart[index, chosen].all():
            chosen.append(index)
    return [(centres[index], radii[index]) for index in chosen]


def _shades(rng: np.random.Generator, level: float, kind: str, count: int) -> NDArray[np.int_]:
    """Choose each polygon's gray, so that every listed corner shows."""
    grays = rng.permutation(256)
    grays = grays[np.abs(grays - level) >= _CONTRAST + 10]
    distinct = []
    for _ in range(3):
        distinct.append(grays[0])
        grays = grays[np.abs(grays - grays[0]) >= _CONTRAST]
    if kind == "chessboards":  # the squares of one colour come first
        return np.repeat(distinct[:2], [(count + 1) // 2, count // 2])
    return np.array(distinct if kind == "cubes" else distinct[:1] * count)
