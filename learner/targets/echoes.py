"""Finds the maps under which a target looks much the same."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.photometric import blurred
from cornersmith.evaluation.warps import affine
from cornersmith.learner.targets.perspective_echoes import PerspectiveFitter
from cornersmith.learner.targets.reference import Matrix, Plane, Reference
from cornersmith.runtime.geometry.warping import project
from cornersmith.runtime.targets.records import ECHO, Records
from cornersmith.runtime.targets.target_file import MAX_ECHO_ENTRY

_EXTENT = 110  # about that of the layer that judges a sighting
_LEAST_LIKENESS = 0.35
_LEAST_FITTED_LIKENESS = 0.4  # fitting raises any likeness a little
_MOST_SHIFTS, _MOST_FOR_A_TURN, _MOST_IN_PERSPECTIVE = 12, 4, 8
_MOST_TRIED = 40
_QUARTER_TURN = np.array([[0, 1], [-1, 0]])  # as np.rot90 turns


def _best_lags(detail: Plane, moved: Plane, *, zero: bool) -> NDArray[np.intp]:
    """Return the shifts at which `moved` correlates with `detail`, the strongest peak first."""
    shape = (-(-(np.add(detail.shape, moved.shape) + 1) // 32) * 32).tolist()
    spectrum = np.fft.rfft2(detail, shape) * np.fft.rfft2(moved, shape).conj()
    likeness = np.fft.irfft2(spectrum, shape) / ((moved**2).sum() + 1e-9)
    y, x = np.nonzero(likeness > _LEAST_LIKENESS)
    near = np.arange(-2, 3)
    around = likeness[
        (y[:, None, None] + near[:, None]) % shape[0], (x[:, None, None] + near) % shape[1]
    ]
    peaks = (likeness[y, x] >= around.max(axis=(1, 2))) & ((x + y > 0) | zero)
    lags = np.column_stack([x, y])[peaks][np.argsort(-likeness[y, x][peaks], kind="stable")]
    return np.asarray(np.where(lags < detail.shape[::-1], lags, lags - shape[::-1]))


def _shifts_and_turns(detail: Plane) -> Iterator[Matrix]:
    height, width = detail.shape
    for quarters in range(4):
        if quarters % 2 and max(height, width) >= 2 * min(height, width):
            continue
        turned = np.rot90(detail, quarters)
        turn = np.linalg.matrix_power(_QUARTER_TURN, quarters)
        origin = (np.array(turned.shape[::-1]) - 1 - turn @ (width - 1, height - 1)) / 2
        lags = _best_lags(detail, turned, zero=quarters > 0)
        for lag in lags[: _MOST_FOR_A_TURN if quarters else _MOST_SHIFTS]:
            yield affine(turn, origin + lag)


def _in_perspective(detail: Plane) -> list[Matrix]:
    """Return echoes that no shift would find, each with its inverse, which leads back."""
    fitter, centre = PerspectiveFitter(detail), np.array([detail.shape[::-1]]) / 2
    places, found = [centre], []

    def is_new(place: Matrix) -> bool:
        return bool(np.linalg.norm(places - place, axis=2).min() > 3)

    for lag in _best_lags(detail, detail * fitter.middle, zero=False)[:_MOST_TRIED]:
        if not is_new(centre + lag) or fitter.likeness(affine(1, lag)) > _LEAST_LIKENESS:
            continue
        echo = fitter.grown(lag)
        if echo is None or not is_new(project(echo, centre)):
            continue
        pair = [echo, np.asarray(np.linalg.inv(echo), float)]
        places += [project(each, centre) for each in pair]
        if (likeness := fitter.likeness(echo)) > _LEAST_FITTED_LIKENESS:
            found += [(likeness, each) for each in pair]
    found.sort(key=lambda each: -each[0])
    return [echo for _, echo in found[:_MOST_IN_PERSPECTIVE]]


def find_echoes(reference: Reference) -> Records:
    """Return the strongest peaks in the correlation of a target's detail with itself."""
    raster = reference.raster(max(reference.extent / _EXTENT, reference.finest_step))
    detail = (blurred(raster.pixels, 0.6) - blurred(raster.pixels, 2)) * (raster.cover > 0.99)
    # Blocks count alike whatever their contrast, so here too faint parts are raised.
    power = blurred(detail**2, 3)
    detail /= np.sqrt(power + 0.1 * power.mean() + 1e-6)
    maps = np.reshape([*_shifts_and_turns(detail), *_in_perspective(detail)], (-1, 3, 3))
    maps = (raster.to_own @ maps @ np.linalg.inv(raster.to_own)).reshape(-1, 9)
    maps = maps[np.abs(maps).max(axis=1) < MAX_ECHO_ENTRY * maps[:, 8]]
    echoes = np.zeros(len(maps), ECHO)
    echoes["map"] = maps[:, :8] / maps[:, 8:]
    return echoes
