"""Renders a target at one scale from many viewpoints, and collects the patches that are seen."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.photometric import blurred
from cornersmith.evaluation.warps import affine, rotations
from cornersmith.generated._native import ffi, lib
from cornersmith.learner.targets.reference import Matrix, Plane, Raster, Reference
from cornersmith.runtime.geometry.warping import warp
from cornersmith.runtime.native import backend_code, c_image, workspace
from cornersmith.runtime.targets.records import PATCH, Records

_OVERSAMPLING = 1.4
_BLURS = (0.3, 0.45, 0.6, 0.9)  # sigma, in pixels of the view
_BACKDROPS = 3  # for each blur
_MARGIN = 11  # pixels of backdrop around the target
_NOISE = 3  # sigma
_THRESHOLD, _CELL = 4, 9  # the cells are finer than a locator's, so that runners-up are learned


@dataclass(frozen=True)
class Bin:
    """A range of viewpoints that share features. Angles are in degrees."""

    tilts: tuple[float, float]
    axes: tuple[float, float]  # the direction that is foreshortened
    views: int
    merit: float  # of its features: steep views are rarer than frontal ones


def plan_bins(views: int) -> list[Bin]:
    """Share out about so many views. The more there are, the steeper the bins they can fill."""
    if views < 100:
        return [Bin((0, 45), (0, 180), views, 1)]
    bins = [Bin((0, 38), (0, 180), views // 3, 1)]
    bins += [Bin((38, 58), (45 * i, 45 * i + 45), views // 6, 0.8) for i in range(4)]
    if views >= 180:
        bins += [Bin((58, 69), (22.5 * i, 22.5 * i + 22.5), views // 12, 0.7) for i in range(8)]
    return bins


@dataclass(frozen=True)
class Sample:
    """The patches from many views at one scale. Positions are in pixels of `raster`."""

    raster: Raster
    patches: Records
    xy: NDArray[np.float64]
    shapes: NDArray[np.float64]  # (N, 2, 2), from a patch's own pixels
    bin_of: NDArray[np.intp]  # each patch
    bins: list[Bin]


def on_backdrop(raster: Raster, margin: int, rng: np.random.Generator) -> Plane:
    """Lay the target on random blotches, so that nothing is learned of what surrounds it."""
    cover = np.pad(raster.cover, margin)
    side = int(rng.integers(6, 20))
    blotches = rng.normal(rng.uniform(-70, 70), 35, np.array(cover.shape) // side + 1)
    backdrop = blotches.astype(np.float32).repeat(side, 0).repeat(side, 1)
    backdrop = backdrop[: cover.shape[0], : cover.shape[1]]
    return np.asarray(backdrop + cover * (np.pad(raster.pixels, margin) - backdrop))


def exposed(plane: Plane, gain: float) -> NDArray[np.uint8]:
    """Return a plane as 8-bit pixels, with room for noise at both ends."""
    low, high = float(plane.min()), float(plane.max())
    return ((plane - (low + high) / 2) * min(gain, 220 / (high - low + 1)) + 128).astype(np.uint8)


def _viewpoints(
    bins: list[Bin], spacing: float, aspect: float, rng: np.random.Generator
) -> NDArray[np.float64]:
    """Return the linear part of each view: foreshortened with its area kept, zoomed and turned."""
    # Squares are uniform, as viewpoints are over a cap of the sphere.
    views = [each.views for each in bins]
    tilts = np.repeat([each.tilts for each in bins], views, axis=0)
    axes = np.repeat([each.axes for each in bins], views, axis=0)
    tilt, count = np.radians(rng.uniform(tilts[:, 0] ** 2, tilts[:, 1] ** 2) ** 0.5), len(tilts)
    axis = np.radians(rng.uniform(axes[:, 0], axes[:, 1]))
    stretch = np.cos(tilt)[:, None] ** [0.5, -0.5] * spacing ** rng.uniform(-0.5, 0.5, (count, 1))
    # A long strip stays near the axes, or its views would be mostly empty.
    turn = np.pi / 2 * (rng.integers(4, size=count) + rng.uniform(-1, 1, count) / max(2, aspect))
    return np.asarray(rotations(turn + axis) * stretch[:, None, :] @ rotations(-axis))


def find_patches(view: NDArray[np.uint8]) -> Records:
    """Return the patches of a view, as a locator would see them in one octave."""
    height, width = view.shape
    patches = np.empty(lib.cs_patch_capacity(width, height, _CELL), PATCH)
    count = lib.cs_find_patches(
        c_image(view)[0],
        ffi.new("cs_patch_options *", (backend_code("auto"), _THRESHOLD, _CELL)),
        workspace(lib.cs_patch_workspace(width, height, _CELL)),
        ffi.from_buffer("cs_patch[]", patches),
    )
    return patches[:count]


def sample_scale(
    reference: Reference, step: float, spacing: float, bins: list[Bin], rng: np.random.Generator
) -> Sample:
    """Render the views of each bin, with pixels `step` apart, give or take `spacing`."""
    bin_of = np.repeat(np.arange(len(bins)), [each.views for each in bins])
    raster, fine = reference.raster(step), reference.raster(step / _OVERSAMPLING)
    margin = round(_MARGIN * _OVERSAMPLING)
    sources = [
        exposed(
            blurred(on_backdrop(fine, margin, rng), blur * _OVERSAMPLING), rng.uniform(0.6, 1.2)
        )
        for blur in np.tile(_BLURS, 1 + min(_BACKDROPS - 1, len(bin_of) // 100))
    ]
    source_to_raster = np.linalg.inv(raster.to_own) @ fine.to_own @ affine(1, -margin)

    sides = np.array(raster.pixels.shape[::-1])
    linear = _viewpoints(bins, spacing, sides.max() / sides.min(), rng)
    sizes = (np.abs(linear) @ sides).astype(int) + 2 * lib.CS_PATCH_BORDER + _CELL
    shifts = sizes / 2 - linear @ (sides / 2) + rng.uniform(-0.5, 0.5, sizes.shape) * _CELL
    largest = int(sizes.prod(axis=1).max())
    grain = rng.standard_normal(largest + 4096, np.float32) * _NOISE
    noise = grain.round().clip(-16, 16).astype(np.int8).view(np.uint8)  # adds by wrapping

    found = []
    for number, start in enumerate(rng.integers(4096, size=len(bin_of))):
        to_view: Matrix = affine(linear[number], shifts[number]) @ source_to_raster
        view = warp(sources[number % len(sources)], to_view, sizes[number].tolist(), fill=128)
        view += noise[start : start + view.size].reshape(view.shape)
        found.append(find_patches(view))

    patches = np.concatenate([each.view(np.uint8) for each in found]).view(PATCH)
    view_of = np.repeat(np.arange(len(bin_of)), [len(each) for each in found])
    back = np.linalg.inv(linear)[view_of]
    across, down = patches["x"] - shifts[view_of, 0], patches["y"] - shifts[view_of, 1]
    xy = back[..., 0] * across[:, None] + back[..., 1] * down[:, None]
    x, y = (np.rint(xy).astype(int) + 1).clip(0, sides + 1).T
    kept = np.flatnonzero(np.pad(raster.cover, 1)[y, x] > 0.9)
    patches = patches.take(kept)
    turns = rotations(np.arange(lib.CS_TURNS) * (2 * np.pi / lib.CS_TURNS))
    shapes = back[kept] @ turns[patches["turn"]]
    return Sample(raster, patches, xy[kept], shapes, bin_of[view_of[kept]], bins)
