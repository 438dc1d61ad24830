"""Finds the shifts and quarter turns under which a target looks much the same."""

import numpy as np

from cornersmith.learner.targets.reference import Reference, affine, blurred
from cornersmith.runtime.targets.records import ECHO, Records

_EXTENT = 110  # about that of the layer that judges a sighting
_LEAST_LIKENESS = 0.35
_MOST_SHIFTS, _MOST_FOR_A_TURN = 12, 4
_QUARTER_TURN = np.array([[0, 1], [-1, 0]])  # as np.rot90 turns


def find_echoes(reference: Reference) -> Records:
    """Return the strongest peaks in the correlation of a target's detail with itself."""
    raster = reference.raster(max(reference.extent / _EXTENT, reference.finest_step))
    detail = (blurred(raster.pixels, 0.6) - blurred(raster.pixels, 2)) * (raster.cover > 0.99)
    # Blocks count alike whatever their contrast, so here too faint parts are raised.
    power = blurred(detail**2, 3)
    detail /= np.sqrt(power + 0.1 * power.mean() + 1e-6)
    height, width = detail.shape
    maps = []
    for quarters in range(4):
        if quarters % 2 and max(height, width) >= 2 * min(height, width):
            continue
        turned = np.rot90(detail, quarters)
        shape = (-(-(np.add(detail.shape, turned.shape) + 1) // 32) * 32).tolist()
        spectrum = np.fft.rfft2(detail, shape) * np.fft.rfft2(turned, shape).conj()
        likeness = np.fft.irfft2(spectrum, shape) / (detail**2).sum()
        y, x = np.nonzero(likeness > _LEAST_LIKENESS)
        near = np.arange(-2, 3)
        around = likeness[
            (y[:, None, None] + near[:, None]) % shape[0], (x[:, None, None] + near) % shape[1]
        ]
        peaks = (likeness[y, x] >= around.max(axis=(1, 2))) & ((x + y > 0) | (quarters > 0))
        best = np.argsort(-likeness[y, x][peaks], kind="stable")
        lags = np.column_stack([x, y])[peaks][
            best[: _MOST_FOR_A_TURN if quarters else _MOST_SHIFTS]
        ]
        lags = np.where(lags < (width, height), lags, lags - shape[::-1])
        turn = np.linalg.matrix_power(_QUARTER_TURN, quarters)
        origin = (np.array(turned.shape[::-1]) - 1 - turn @ (width - 1, height - 1)) / 2
        for lag in lags:
            own = raster.to_own @ affine(turn, origin + lag) @ np.linalg.inv(raster.to_own)
            maps.append(own[:2].ravel())
    echoes = np.zeros(len(maps), ECHO)
    echoes["map"] = np.reshape(maps, (-1, 6))
    return echoes
