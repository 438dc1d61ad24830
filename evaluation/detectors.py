"""Gives every kind of detector one interface: so many points of a picture."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cornersmith.evaluation.baselines import BASELINES, RandomPoints
from cornersmith.evaluation.warps import Points, in_view, size_of
from cornersmith.runtime.detection.detector import Detector
from cornersmith.runtime.geometry.points import real_array
from cornersmith.runtime.io.gray import Pixels

DetectorLike = str | Detector | Callable[..., Any]
Detectors = DetectorLike | Iterable[DetectorLike] | Mapping[str, DetectorLike]
SHIPPED = ("fast9", "fast10", "fast11", "fast12", "fast-er")
NAMES = (*SHIPPED, *BASELINES, "random")


@dataclass(frozen=True)
class Contender:
    """`run(image, count)` is the detector's own work. If `ranked`, one run serves lower counts."""

    name: str
    run: Callable[[Pixels, int], Any]
    ranked: bool

    def find(self, image: Pixels, counts: Sequence[int]) -> list[Points]:
        """Return the best points for each count."""
        if self.ranked:
            best = ranked_points(self.run(image, max(counts)), image, self.name)
            return [best[:count] for count in counts]
        return [ranked_points(self.run(image, n), image, self.name)[:n] for n in counts]


def ranked_points(found: Any, image: Pixels, name: str) -> Points:
    """Return a detector's result as (N, 2) positions, best first.

    It may be an object with `xy` and perhaps `score`, OpenCV's key points, rows of x, y and score,
    or rows of x and y that are in order already.
    """
    score = None
    if hasattr(found, "xy"):
        found, score = found.xy, getattr(found, "score", None)
    elif isinstance(found, list | tuple) and found and hasattr(found[0], "pt"):
        found = [(*point.pt, point.response) for point in found]
    rows = real_array([] if found is None else found, f"the result of {name}")
    if not rows.size:
        return np.empty((0, 2))
    if rows.shape[1:] not in ((2,), (3,), (1, 2)):
        raise ValueError(f"{name} must return rows of x, y or x, y, score, not shape {rows.shape}")
    rows = rows.reshape(len(rows), -1)
    if rows.shape[1] == 3:
        rows, score = rows[:, :2], rows[:, 2]
    width, height = size_of(image)
    if len(outside := rows[~in_view(rows + 1, (width + 2, height + 2))]):  # a pixel of slack
        raise ValueError(
            f"{name} returned ({outside[0, 0]:g}, {outside[0, 1]:g}), which is outside the "
            f"{width}x{height} picture: points are (x, y), not (row, column)"
        )
    return rows if score is None else rows[np.argsort(-np.asarray(score, float), kind="stable")]


def takes_count(function: Callable[..., Any]) -> bool:
    """Tell whether a callable cannot do without a second argument."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # compiled functions may have none
        return False
    try:
        signature.bind(None)
    except TypeError:
        return True
    return False


def contender(name: str, detector: DetectorLike) -> Contender:
    if isinstance(detector, str):
        if detector not in NAMES:
            raise ValueError(f"no detector is named {detector!r}; choose from {', '.join(NAMES)}")
        if detector not in SHIPPED:
            return Contender(name, BASELINES.get(detector) or RandomPoints(), ranked=True)
        detector = Detector.named(detector)
    if isinstance(detector, Detector):
        detect = detector.detect
        return Contender(name, lambda image, n: detect(image, max_corners=n), ranked=False)
    if not callable(detector):
        raise TypeError(
            "a detector is a name, a callable or a Detector, as compile_tree makes of a tree, "
            f"not {type(detector).__name__}"
        )
    if takes_count(detector):
        return Contender(name, detector, ranked=detector in BASELINES.values())
    function = detector
    return Contender(name, lambda image, _: function(image), ranked=True)


def named(methods: Any) -> dict[str, Any]:
    """Name one method or several; a mapping names its own."""
    if not isinstance(methods, Mapping):
        listed = [methods] if isinstance(methods, str) or not np.iterable(methods) else methods
        methods = {}
        for method in listed:
            name = method if isinstance(method, str) else getattr(method, "__name__", "detector")
            methods[f"{name} {len(methods) + 1}" if name in methods else name] = method
    if not methods:
        raise ValueError("there is nothing to evaluate: name at least one detector")
    return {str(name): method for name, method in methods.items()}


def contenders(detectors: Detectors) -> list[Contender]:
    return [contender(name, detector) for name, detector in named(detectors).items()]
