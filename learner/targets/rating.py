"""Rates a target by locating it in fresh views, and explains a poor rating."""

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.photometric import blurred
from cornersmith.evaluation.warps import affine, rotations
from cornersmith.learner.targets.reference import Matrix, Plane, Reference
from cornersmith.learner.targets.views import on_backdrop
from cornersmith.runtime.geometry.warping import project, warp
from cornersmith.runtime.targets.locator import Locator
from cornersmith.runtime.targets.records import own_unit
from cornersmith.runtime.targets.target import Target

_VIEWS = 50
_FRAME = (400, 320)
_EXTENTS = (90, 125, 170, 240, 340)  # the square root of the target's area in the frame
_STEEPEST = np.radians(55)
_FOCAL_LENGTH = 500
_MOST_HIDDEN = 0.4
_NOISE = 5
_RIGHT = 0.01  # the greatest mean error of the outline, as a share of its length
_WRONG = 0.04
_GOOD_RATING = 80
_MANY_ECHOES = 3
_LEAST_EXTENT = 100


def _viewpoint(pixels_per_unit: float, rng: np.random.Generator) -> Matrix:
    """Return a homography from a target's own coordinates to the frame."""
    tilt = _STEEPEST * rng.random() ** 0.5
    turn, axis = rotations(rng.uniform(0, 2 * np.pi, 2))
    tilted = np.array([[np.cos(tilt), 0, 0], [0, 1, 0], [np.sin(tilt) / _FOCAL_LENGTH, 0, 1]])
    centre = np.array(_FRAME) * rng.uniform(0.4, 0.6, 2)
    return np.asarray(affine(turn, centre) @ tilted @ affine(axis * pixels_per_unit, 0))


def _partly_hidden(picture: NDArray[np.uint8], rng: np.random.Generator) -> NDArray[np.uint8]:
    worn = picture.copy()
    side = np.rot90(worn, int(rng.integers(4)))
    side[: int(len(side) * _MOST_HIDDEN * rng.random() ** 0.5)] = rng.integers(60, 200)
    return worn


def _errors(target: Target, reference: Reference, rng: np.random.Generator) -> NDArray[np.float64]:
    """Return the outline's error in each view as a share of its length, or NaN for a miss."""
    locator, errors = Locator([target]), []
    corners = np.array(target.bounds)[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    in_reference = corners * own_unit(target.size) + target.outline.mean(axis=0)
    length = np.ptp(corners, axis=0).max() / reference.extent
    grain = (rng.standard_normal(2 * _FRAME[0] * _FRAME[1]) * _NOISE).astype(np.int16)
    for usual in _EXTENTS:
        extent = usual * min(1, (2 / length) ** 0.5)  # a long strip must fit, too
        raster = reference.raster(reference.extent / extent)
        plane: Plane = blurred(on_backdrop(raster, 8, rng), 0.8)
        picture = (plane * min(0.7 * reference.contrast, 0.7) + 128).clip(0, 255).astype(np.uint8)
        for _ in range(_VIEWS // len(_EXTENTS)):
            truth = _viewpoint(1 / raster.step, rng) @ affine(1, -corners.mean(axis=0))
            to_frame = truth @ raster.to_own @ affine(1, -8)
            frame = warp(_partly_hidden(picture, rng), to_frame, _FRAME, fill=128)
            noise = grain[rng.integers(frame.size) :][: frame.size].reshape(frame.shape)
            found = locator.locate((frame + noise).clip(0, 255).astype(np.uint8))
            offsets = [
                project(each.homography, in_reference) - project(truth, corners) for each in found
            ]
            worst = max((np.hypot(*each.T).mean() for each in offsets), default=np.nan)
            errors.append(worst / (extent * length))
    return np.array(errors)


def _advice(target: Target, reference: Reference) -> list[str]:
    advice = []
    if len(target.echoes) >= _MANY_ECHOES:
        advice.append("It is repetitive: one part can be taken for another. Add something unique.")
    layer = target.layers[min(4, len(target.layers) - 1)]
    blocks = target.blocks[layer["first_block"] :][: layer["block_count"]]
    trust, xy = blocks["trust"], np.column_stack([blocks["x"], blocks["y"]])
    raster = reference.octaves[-1]
    whole = project(raster.to_own, np.argwhere(raster.cover > 0.5)[:, ::-1])
    spread = np.linalg.det(np.cov(xy.T, aweights=trust**2)) / np.linalg.det(np.cov(whole.T))
    if spread < 0.2:
        advice.append(
            "Its features are bunched in one part. Crop to that, or add detail elsewhere."
        )
    if np.ptp(np.reshape(reference.bounds, (2, 2)), axis=0).max() < 0.5:
        advice.append("Its mask is a small part of the picture. Crop the picture to the mask.")
    if reference.extent / reference.finest_step < _LEAST_EXTENT:
        advice.append("The picture is small. Use one of 300 pixels a side or more.")
    if reference.contrast < 0.25:
        advice.append("It is too plain: its contrast is low. Use a bolder picture.")
    elif not advice or trust.sum() < 30 * spread**0.5:
        advice.append("It is too plain, with few distinct corners. Add detail, large and small.")
    return advice


def rate(target: Target, reference: Reference, seed: int) -> tuple[int, tuple[str, ...]]:
    """Return a rating from 0 to 100, and advice if it is poor. A wrong answer counts twice."""
    errors = _errors(target, reference, np.random.default_rng([seed, 1]))
    rating = max(0, round(100 * float(np.mean(errors < _RIGHT) - np.mean(errors > _WRONG))))
    return rating, () if rating >= _GOOD_RATING else tuple(_advice(target, reference))
