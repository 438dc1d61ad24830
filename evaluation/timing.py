"""Times detectors at equal numbers of corners."""

from __future__ import annotations

import os
import statistics
import sys
import time
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.arguments import each_source
from cornersmith.evaluation.curves import MAX_CORNERS
from cornersmith.evaluation.detectors import Contender, Detectors, contenders
from cornersmith.evaluation.reports import Report, label, text_table
from cornersmith.evaluation.results import ranked_points, scored_points
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.frames import read_frames
from cornersmith.runtime.geometry.points import positive
from cornersmith.runtime.io.gray import ImageLike, Pixels, as_pixels

_FRAMES = 16
T = TypeVar("T")
Name = TypeVar("Name")


def race(
    rivals: Mapping[Name, Callable[[T], object]], inputs: Sequence[T], rounds: int = 7
) -> dict[Name, float]:
    """Return each rival's seconds per input: the median over rounds in which they take turns.

    Give eight inputs or more, or the branch predictor learns them and flatters branchy code.
    """
    seconds: dict[Name, list[float]] = {name: [] for name in rivals}
    for _ in range(1 + rounds):
        for name, rival in rivals.items():
            start = time.perf_counter()
            for item in inputs:
                rival(item)
            seconds[name].append((time.perf_counter() - start) / len(inputs))
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


@dataclass(frozen=True, eq=False)
class Speed(Report):
    """Each detector's time and corners in the mean frame, of `frames` shown at `rate` a second."""

    kind: ClassVar[str] = "speed"
    detectors: tuple[str, ...]
    milliseconds: NDArray[np.float64]
    corners: NDArray[np.float64]
    frames: int
    megapixels: float
    rate: float

    def summary(self) -> dict[str, dict[str, Any]]:
        rows = zip(self.detectors, self.milliseconds.tolist(), self.corners.tolist(), strict=True)
        return {
            name: {"milliseconds": ms, "share_of_frame": ms * self.rate / 1000, "corners": corners}
            for name, ms, corners in rows
        }

    def table(self) -> str:
        rows = sorted((tuple(figures.values()), name) for name, figures in self.summary().items())
        return text_table(
            f"Time for a frame of {self.megapixels:.2g} megapixels, as a mean of {self.frames}",
            ["Detector", "ms", f"Share of a frame at {self.rate:.4g} Hz", "Corners"],
            ([name, f"{ms:.3f}", f"{share:.1%}", f"{n:.0f}"] for (ms, share, n), name in rows),
        )

    def _draw(self, figure: Any) -> None:
        order, axes = np.argsort(-self.milliseconds), figure.subplots()
        names = [label(self.detectors[index]) for index in order]
        bars = axes.barh(range(len(order)), self.milliseconds[order], tick_label=names, log=True)
        axes.bar_label(bars, fmt="%.3g", padding=3)
        axes.axvline(1000 / self.rate, color="gray", linestyle="--", label="the time of one frame")
        axes.set(xlabel="ms a frame")
        axes.legend()


@contextmanager
def _opencv_on_one_thread() -> Iterator[None]:
    with ExitStack() as stack:
        if cv2 := sys.modules.get("cv2"):  # any detector that needs it has run already
            stack.callback(cv2.setNumThreads, cv2.getNumThreads())
            cv2.setNumThreads(1)
        yield


def _tuned(rival: Contender, frame: Pixels, count: int) -> Callable[[], Any]:
    """Return the call to time. A threshold is chosen beforehand, as a video loop would know it."""
    if not rival.at_threshold:
        return partial(rival.run, frame, count)
    detect = partial(rival.at_threshold, frame)
    _, scores = ranked_points(rival.run(frame, count), frame, rival.name)
    weakest = 1 if scores is None else int(scores[:count][-1])
    # A tree that is not monotone finds more corners at a threshold than have that score.
    higher = range(weakest + 1, min(2 * weakest, 255 if weakest < 255 else 65535))
    return partial(detect, weakest + bisect(higher, -count, key=lambda t: -len(detect(t))))


def _run(call: Callable[[], Any], _: int) -> Any:
    return call()


def speed(
    detectors: Detectors,
    frames: ImageLike | Iterable[ImageLike],
    *,
    corners: int = 500,
    rate: float = 30,
    rounds: int = 5,
    backend: str = "auto",
) -> Speed:
    """Time detectors on one thread, suppression included, at about so many `corners` a frame.

    Args:
        detectors: As for `repeatability`.
        frames: Eight or more different gray pictures, or footage, of which the first 16 serve.
        corners: A tree, and OpenCV's FAST, run at the threshold that gives each frame this many.
        rate: Frames a second, for the share of a frame's time.
        rounds: A frame's time is the median of this many passes, in which detectors take turns.
        backend: For trees, one of `backends()`.
    """
    if isinstance(frames, str | os.PathLike):
        frames = islice(read_frames(frames), _FRAMES)
    rivals, images = contenders(detectors, backend), list(map(as_pixels, each_source(frames)))
    count, rate = whole_number("corners", corners, 1, MAX_CORNERS), positive(rate, "rate")
    rounds = whole_number("rounds", rounds, 1)
    if not images:
        raise ValueError("there are no frames to time")
    calls = {  # on copies, as a user's function may draw on its picture
        (rival.name, i): _tuned(rival, image.copy(), count)
        for rival in rivals
        for i, image in enumerate(images)
    }
    found = [len(scored_points(call(), images[i], name)[0]) for (name, i), call in calls.items()]
    # Each call has its own median, so that an interruption spoils one sample and not a round.
    with _opencv_on_one_thread():
        seconds = race({key: partial(_run, call) for key, call in calls.items()}, [0], rounds)
    by_detector = np.reshape([[*seconds.values()], found], (2, len(rivals), -1)).mean(axis=2)
    megapixels = statistics.mean(image.size for image in images) / 1e6
    names = tuple(rival.name for rival in rivals)
    return Speed(names, 1000 * by_detector[0], by_detector[1], len(images), megapixels, rate)
