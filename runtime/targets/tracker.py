"""Follows targets through a video."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.runtime.geometry.warping import project
from cornersmith.runtime.io.gray import ImageLike
from cornersmith.runtime.targets.found import Found
from cornersmith.runtime.targets.locator import Locator
from cornersmith.runtime.targets.target import Target

_STILL = 1.0  # a move of under this many times a sighting's uncertainty is taken for noise
_STILL_PIXELS = (0.05, 1.0)  # but within these bounds


@dataclass(frozen=True)
class _Track:
    number: int  # of the target
    measured: Found
    reported: Found
    expected: NDArray[np.float64]  # the next frame's homography


def _distance(a: Found, b: Found) -> float:
    return float(np.hypot(*(a.outline - b.outline).T).sum()) / 4


def _copy(found: Found) -> Found:
    """Return a sighting that the caller may change without disturbing its track."""
    arrays = {name: each for name, each in vars(found).items() if isinstance(each, np.ndarray)}
    copies: dict[str, Any] = {name: each.copy() for name, each in arrays.items()}
    return replace(found, **copies)


class Tracker:
    """Locates targets in the frames of one video, in order.

    It first looks where each target was heading, which holds on through blur and steep tilt. It
    still searches every frame whole, so a target that is new, or was lost, is found at once.

    Args:
        locator: A `Locator`, which several trackers may share, or the targets for a new one.
    """

    def __init__(self, locator: Locator | Target | Iterable[Target]) -> None:
        self.locator = locator if isinstance(locator, Locator) else Locator(locator)
        self._lock = threading.Lock()
        self._tracks: list[_Track] = []

    def __getstate__(self) -> tuple[Locator, list[_Track]]:
        return self.locator, self._tracks

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.locator, self._tracks = state
        self._lock = threading.Lock()

    def reset(self) -> None:
        """Forget the earlier frames."""
        with self._lock:
            self._tracks = []

    def track(self, frame: ImageLike) -> list[Found]:
        """Return the sightings in the next frame, as `Locator.locate` does."""
        with self._lock:
            guesses = [(track.expected, track.number) for track in self._tracks]
            sightings = self.locator.follow(frame, guesses)
            self._tracks = [self._continued(number, found) for number, found in sightings]
            return [_copy(track.reported) for track in self._tracks]

    def _continued(self, number: int, found: Found) -> _Track:
        """Join a sighting to the nearest of the last frame's tracks, and use that track up."""
        earlier = [
            (_distance(track.measured, found), index)
            for index, track in enumerate(self._tracks)
            if track.number == number
        ]
        moved, index = min(earlier, default=(np.inf, 0))
        if moved > np.hypot(*(found.outline[2] - found.outline[0])) / 4:
            return _Track(number, found, found, found.homography)
        last = self._tracks.pop(index)
        now = found.homography
        expected = now @ np.linalg.solve(last.measured.homography, now)
        return _Track(number, found, self._steadied(number, last.reported, found), expected)

    def _steadied(self, number: int, held: Found, found: Found) -> Found:
        """Hold still within the noise. Past it, the lag falls as the speed rises."""
        noise = min(max(_STILL * found.uncertainty, _STILL_PIXELS[0]), _STILL_PIXELS[1])
        moved = _distance(held, found)
        if moved <= noise:
            return replace(held, confidence=found.confidence)
        kept = (noise / moved) ** 2
        homography = found.homography + kept * (held.homography - found.homography)
        outline = project(homography, self.locator.targets[number].outline)
        return replace(found, homography=homography, outline=outline)
