"""Gives every kind of feature extractor one interface: points with descriptors."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.detectors import Counted, counted
from cornersmith.evaluation.extras import optional
from cornersmith.evaluation.photometric import eight_bit
from cornersmith.evaluation.results import scored_points
from cornersmith.evaluation.warps import Points
from cornersmith.runtime.features.orb import orb
from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.neural.superpoint import SuperPoint

ExtractorLike = str | Callable[..., Any]
Extractors = ExtractorLike | Iterable[ExtractorLike] | Mapping[str, ExtractorLike]
NAMES = ("orb", "opencv-orb", "sift", "superpoint")
# By default, OpenCV's SIFT places every point a quarter of a pixel off.
_OPENCV = {
    "opencv-orb": ("ORB_create", {}),
    "sift": ("SIFT_create", {"enable_precise_upscale": True}),
}
_THINNEST = 4  # OpenCV's ORB fails when a level of its pyramid is empty


@dataclass(frozen=True, eq=False)
class Described:
    """Points and their descriptors: bits packed in uint8, or floats."""

    xy: Points
    descriptors: NDArray[Any]


def _with_opencv(create: Callable[[int], Any], image: Pixels, count: int) -> Any:
    if min(image.shape) < _THINNEST:
        return (), None
    return create(count).detectAndCompute(eight_bit(image), None)


def extractor(method: ExtractorLike) -> Counted:
    """Return a method as `f(image, count)`."""
    if isinstance(method, str):
        if method not in NAMES:
            raise ValueError(f"no extractor is named {method!r}; choose from {', '.join(NAMES)}")
        if method in _OPENCV:
            factory, options = _OPENCV[method]
            create = partial(getattr(optional("cv2", method), factory), **options)
            return partial(_with_opencv, create)
        method = orb if method == "orb" else SuperPoint().extract
    if hasattr(method, "detectAndCompute"):
        return partial(_with_opencv, lambda _: method)
    function = getattr(method, "extract", method)
    if not callable(function):
        raise TypeError(f"an extractor is a name or a callable, not {type(method).__name__}")
    return counted(function) or (lambda image, _: function(image))


def described(found: Any, image: Pixels, count: int, name: str) -> Described:
    """Return the best `count` of Features, or of a pair of points and descriptors."""
    if hasattr(found, "descriptors"):
        found = found, found.descriptors
    if not isinstance(found, tuple | list) or len(found) != 2:
        raise TypeError(f"{name} must return Features, or a pair of points and descriptors")
    xy, scores = scored_points(found[0], image, name)
    if not len(xy):
        return Described(xy, np.empty((0, 1), np.uint8))
    rows = np.asarray(found[1])
    if rows.ndim != 2 or len(rows) != len(xy):
        raise ValueError(f"{name} gave {len(xy)} points, but descriptors of shape {rows.shape}")
    if rows.dtype == np.bool_:
        rows = np.packbits(rows, axis=1)
    if rows.dtype != np.uint8 and not (rows.dtype.kind == "f" and np.isfinite(rows).all()):
        raise TypeError(f"the descriptors of {name} must be bits in uint8, or finite floats")
    best = np.arange(len(xy)) if scores is None else np.argsort(-scores, kind="stable")
    return Described(xy[best[:count]], rows[best[:count]])
