"""OpenCV's ways of finding a flat target, set up to be as fast and as sure as they can be."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from benchmarks.sequences import Matrix
from cornersmith.runtime.io.atomic import replacing
from cornersmith.runtime.io.gray import Pixels

CACHE = Path(__file__).parents[2] / "build" / "peers"
PEERS = ("SIFT", "ORB")
_RATIO = 0.8


class Pipeline:
    """Features, 2-NN matching with the ratio test, and USAC_MAGSAC.

    The reference's features are computed once, and matches stay in arrays, which spares the
    Python objects that BFMatcher makes. Any homography counts, however few its inliers.
    """

    def __init__(self, name: str, reference: Pixels) -> None:
        if name == "ORB":
            self._features, self._metric = cv2.ORB_create(1000), (cv2.CV_32S, cv2.NORM_HAMMING)
        else:
            # Without the precise option, its positions are a quarter of a pixel off.
            self._features = cv2.SIFT_create(enable_precise_upscale=True)
            self._metric = cv2.CV_32F, cv2.NORM_L2
        keypoints, self._descriptors = self._features.detectAndCompute(reference, None)
        self._xy = cv2.KeyPoint_convert(keypoints)

    def __call__(self, frame: Pixels) -> Matrix | None:
        keypoints, descriptors = self._features.detectAndCompute(frame, None)
        if min(len(keypoints), len(self._xy)) < 4:
            return None
        depth, norm = self._metric
        distance, nearest = cv2.batchDistance(
            self._descriptors, descriptors, depth, normType=norm, K=2
        )
        kept = distance[:, 0] < _RATIO * distance[:, 1]
        if kept.sum() < 4:
            return None
        seen = cv2.KeyPoint_convert(keypoints)[nearest[kept, 0]]
        return cv2.findHomography(self._xy[kept], seen, cv2.USAC_MAGSAC, 3.0)[0]


def answers(name: str, reference: Pixels, frames: Sequence[Pixels]) -> list[list[Matrix]]:
    """Return a peer's homographies, none or one a frame, from the cache if it has them."""
    digest = hashlib.sha256(Path(__file__).read_bytes() + cv2.__version__.encode())
    for picture in (reference, *frames):
        digest.update(repr(picture.shape).encode() + picture.tobytes())
    path = CACHE / f"{name}-{digest.hexdigest()[:24]}.npy"
    if not path.exists():
        found = map(Pipeline(name, reference), frames)
        matrices = [np.full((3, 3), np.nan) if matrix is None else matrix for matrix in found]
        CACHE.mkdir(parents=True, exist_ok=True)
        with replacing(path) as temporary, temporary.open("wb") as file:
            np.save(file, matrices)
    return [[matrix] if np.isfinite(matrix).all() else [] for matrix in np.load(path)]
