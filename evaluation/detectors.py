"""Gives every kind of detector one interface: so many points of a picture."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from cornersmith.evaluation.baselines import BASELINES, RandomPoints, opencv_fast
from cornersmith.evaluation.results import ranked_points
from cornersmith.evaluation.warps import Points
from cornersmith.runtime.detection.detector import SHIPPED, Detector
from cornersmith.runtime.io.gray import Pixels

DetectorLike = str | Detector | Callable[..., Any]
Detectors = DetectorLike | Iterable[DetectorLike] | Mapping[str, DetectorLike]
Counted = Callable[[Pixels, int], Any]
NAMES = (*SHIPPED, "opencv-fast", *BASELINES, "random")
_QUOTAS = ("max_corners", "max_features", "count")


@dataclass(frozen=True)
class Contender:
    """A detector under test.

    Attributes:
        name: What tables call it.
        run: `run(image, count)` is the detector's own work.
        ranked: Whether the result for one count serves all lower ones.
        at_threshold: `at_threshold(image, t)` finds the points that score t or more, if it can.
    """

    name: str
    run: Counted
    ranked: bool
    at_threshold: Counted | None = None

    def find(self, image: Pixels, counts: Sequence[int]) -> list[Points]:
        """Return the best points for each count."""

        def best(count: int) -> Points:
            found = self.run(image.copy(), count)  # a user's function may draw on its picture
            return ranked_points(found, image, self.name)[0][:count]

        if self.ranked:
            most = best(max(counts))
            return [most[:count] for count in counts]
        return list(map(best, counts))


def counted(function: Callable[..., Any]) -> Counted | None:
    """Return a callable as `f(image, count)`, or None if it cannot be told a count."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # a compiled function may have none
        return None
    by_name = {n for n, each in signature.parameters.items() if each.kind != each.POSITIONAL_ONLY}
    if quota := next((name for name in _QUOTAS if name in by_name), None):
        return lambda image, count: function(image, **{quota: count})
    try:
        signature.bind(None)
    except TypeError:
        return function
    return None


def contender(name: str, detector: DetectorLike, backend: str = "auto") -> Contender:
    if isinstance(detector, str):
        if detector not in NAMES:
            raise ValueError(f"no detector is named {detector!r}; choose from {', '.join(NAMES)}")
        if detector == "opencv-fast":
            return Contender(name, lambda image, _: opencv_fast(image, 1), True, opencv_fast)
        if detector not in SHIPPED:
            return Contender(name, BASELINES.get(detector) or RandomPoints(), ranked=True)
        detector = Detector.named(detector)
    if isinstance(detector, Detector):
        detect = partial(detector.detect, backend=backend)
        return Contender(name, lambda image, n: detect(image, max_corners=n), False, detect)
    function = getattr(detector, "detect", detector)  # as OpenCV's detectors have
    if not callable(function):
        raise TypeError(
            "a detector is a name, a callable or a Detector, which compile_tree makes of a tree, "
            f"not {type(detector).__name__}"
        )
    if run := counted(function):
        return Contender(name, run, ranked=False)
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
        raise ValueError("there is nothing to evaluate: name at least one method")
    return {str(name): method for name, method in methods.items()}


def contenders(detectors: Detectors, backend: str = "auto") -> list[Contender]:
    return [contender(name, detector, backend) for name, detector in named(detectors).items()]
