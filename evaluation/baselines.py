"""The detectors that the FAST papers compare with. Given a `count`, they return the best first."""

import math
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.extras import optional
from cornersmith.evaluation.photometric import eight_bit
from cornersmith.evaluation.warps import Points
from cornersmith.runtime.io.gray import Pixels

_WINDOW = 3  # OpenCV's default
_HARRIS_K = 0.04
_SCALES = 1.4 ** np.arange(8)  # Harris-Laplace's integration scales, the outer two only as bounds
_DERIVATIVE_SCALE = 0.7
_SUSAN_MASK = np.array([xy for xy in product(range(-3, 4), repeat=2) if 0 < math.hypot(*xy) < 3.4])


def _good_features(image: Pixels, count: int, use_harris: bool) -> Points:
    cv2 = optional("cv2", "the Harris and Shi-Tomasi baselines")
    found = cv2.goodFeaturesToTrack(
        eight_bit(image), count, 1e-9, 0, None, None, _WINDOW, use_harris, _HARRIS_K
    )
    return np.array([] if found is None else found, np.float64).reshape(-1, 2)[:count]


def harris(image: Pixels, count: int) -> Points:
    """OpenCV's Harris and Stephens (1988), with 3x3 suppression."""
    return _good_features(image, count, True)


def shi_tomasi(image: Pixels, count: int) -> Points:
    """OpenCV's Shi and Tomasi (1994), with 3x3 suppression."""
    return _good_features(image, count, False)


def dog(image: Pixels, count: int) -> Points:
    """The difference-of-Gaussians extrema of OpenCV's SIFT (Lowe, 2004), each place once."""
    cv2 = optional("cv2", "the DoG baseline")
    sift = cv2.SIFT_create(contrastThreshold=0.005, enable_precise_upscale=True)
    found = sorted(sift.detect(eight_bit(image)), key=lambda point: (-point.response, point.pt))
    return np.array([*dict.fromkeys(point.pt for point in found)][:count]).reshape(-1, 2)


def opencv_fast(image: Pixels, threshold: int) -> Any:
    """The key points of OpenCV's FAST-9, with its suppression."""
    cv2 = optional("cv2", "OpenCV's FAST")
    return cv2.FastFeatureDetector_create(threshold).detect(eight_bit(image))


def _peaks(response: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Mark the positive maxima among 3x3 pixels. Of equal neighbours, the first stays."""
    cv2 = optional("cv2", "this baseline")
    earlier = cv2.dilate(response, (np.arange(9).reshape(3, 3) < 4).view(np.uint8))
    peaks: NDArray[np.bool_] = (response > earlier.clip(0)) & (
        response == cv2.dilate(response, None)
    )
    return peaks


def _best(xy: NDArray[Any], strength: NDArray[Any], count: int) -> Points:
    return np.asarray(xy[np.argsort(-strength, kind="stable")[:count]], np.float64)


def harris_laplace(image: Pixels, count: int) -> Points:
    """Harris peaks at the scales where the Laplacian peaks too (Mikolajczyk and Schmid, 2001)."""
    cv2 = optional("cv2", "the Harris-Laplace baseline")
    light = eight_bit(image).astype(np.float32)

    def smooth(values: NDArray[Any], sigma: float) -> Any:
        return cv2.GaussianBlur(values, (0, 0), sigma)

    blobs = [s * s * abs(cv2.Laplacian(smooth(light, s), -1)) for s in map(float, _SCALES)]
    strongest = np.zeros_like(light)
    for level, scale in enumerate(map(float, _SCALES[1:-1]), 1):
        sigma = _DERIVATIVE_SCALE * scale
        dx, dy = (sigma * cv2.Sobel(smooth(light, sigma), -1, x, 1 - x) for x in (1, 0))
        xx, xy, yy = (smooth(product, scale) for product in (dx * dx, dx * dy, dy * dy))
        response = xx * yy - xy * xy - _HARRIS_K * (xx + yy) ** 2
        kept = _peaks(response) & (blobs[level] > np.maximum(blobs[level - 1], blobs[level + 1]))
        np.maximum(strongest, response, out=strongest, where=kept)
    return _best(np.argwhere(strongest)[:, ::-1], strongest[strongest > 0], count)


def susan(image: Pixels, count: int) -> Points:
    """SUSAN corners (Smith and Brady, 1997), ranked by the highest threshold that each passes.

    A corner resembles under half of the 37 pixels of its mask, and the centroid of those lies
    away from it, which rules out lines and soft edges.
    """
    cv2 = optional("cv2", "the SUSAN baseline")
    pixels = eight_bit(image)
    height, width = pixels.shape
    padded = np.pad(pixels, 3, "edge")
    around = (padded[3 + y : 3 + y + height, 3 + x : 3 + x + width] for x, y in _SUSAN_MASK)
    contrast = np.stack([cv2.absdiff(each, pixels) for each in around])
    median = np.zeros_like(pixels)
    for bit in 1 << np.arange(8, dtype=np.uint8)[::-1]:
        alike = sum((each < median | bit).view(np.uint8) for each in contrast)
        median |= bit * (alike < len(contrast) // 2)
    strength = (median > 0) * (median + contrast.mean(axis=0, dtype=np.float32) / 256)
    ys, xs = np.nonzero(_peaks(strength))
    area = contrast[:, ys, xs] < median[ys, xs]
    off_centre = np.hypot(*(_SUSAN_MASK.T @ area)) > 0.5 * (1 + area.sum(axis=0))
    return _best(np.c_[xs, ys][off_centre], strength[ys, xs][off_centre], count)


class RandomPoints:
    """Distinct pixels drawn evenly, afresh at every call: what chance alone would score."""

    def __init__(self, seed: int = 0) -> None:
        self._rng = np.random.default_rng(seed)

    def __call__(self, image: Pixels, count: int) -> Points:
        ys, xs = divmod(self._rng.choice(image.size, min(count, image.size), False), image.shape[1])
        return np.stack([xs, ys], axis=1).astype(np.float64)


BASELINES = {
    "harris": harris,
    "shi-tomasi": shi_tomasi,
    "dog": dog,
    "harris-laplace": harris_laplace,
    "susan": susan,
}
