"""`refine` and `min_distance` beside their OpenCV peers, through Python, on one thread.

Accuracy is measured against drawn corners of known position, and on photos as the distance
between a point's two refined positions before and after a known turn and shift.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import cornersmith as cs
from benchmarks.footage import fitted, photos
from benchmarks.timing import race, report
from tests.support.junctions import junctions

Refiner = Callable[[np.ndarray, np.ndarray], np.ndarray]
RADIUS = 5
DISTANCE = 10


def corner_sub_pix(iterations: int, step: float, radius: int = RADIUS) -> Refiner:
    stop = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, iterations, step)
    return lambda image, xy: cv2.cornerSubPix(image, xy.copy(), (radius, radius), (-1, -1), stop)


def drawn_errors(refine: Refiner, kind: str, blur: float, noise: float) -> np.ndarray:
    image, truth, start = junctions(kind, 400, blur, noise)
    return np.linalg.norm(refine(image, start) - truth, axis=1)


def photo_errors(refine: Refiner, photo: np.ndarray) -> np.ndarray:
    """Both views are warped at full size and then halved, as a sensor would sample them."""
    rng = np.random.default_rng(0)
    height, width = (side // 2 for side in photo.shape)
    turn = cv2.getRotationMatrix2D((width, height), 17, 1)
    views = []
    for warp in (np.eye(2, 3), turn):
        large = cv2.warpAffine(photo, warp, (2 * width, 2 * height), flags=cv2.INTER_CUBIC)
        small = cv2.resize(large, (width, height), interpolation=cv2.INTER_AREA)
        views.append((small + rng.normal(0, 2, small.shape)).round().clip(0, 255).astype(np.uint8))

    def moved(xy: np.ndarray) -> np.ndarray:
        return ((2 * xy + 0.5) @ turn[:, :2].T + turn[:, 2] - 0.5) / 2

    first, second = (cs.detect(view, max_corners=300, min_distance=5).points for view in views)
    apart = np.linalg.norm(moved(first)[:, None] - second, axis=2)
    inside = ((second > 10) & (second < (width - 10, height - 10))).all(axis=1)
    a, b = np.nonzero((apart < 2) & inside)
    return np.linalg.norm(moved(refine(views[0], first[a])) - refine(views[1], second[b]), axis=1)


def accuracy(pictures: list[np.ndarray]) -> None:
    rivals = {"cs.refine": cs.refine, "cornerSubPix": corner_sub_pix(40, 0.001)}
    rivals["unrefined"] = lambda image, xy: xy

    def cells(errors: Callable[[Refiner], np.ndarray]) -> list[str]:
        return [f"{np.median(e):.3f} / {e.mean():.3f}" for e in map(errors, rivals.values())]

    rows = [
        (f"{kind}, blur {blur}, noise {noise}", *cells(lambda f, c=case: drawn_errors(f, *c)))
        for kind in ("checker", "wedge")
        for blur, noise in ((0.3, 1), (0.8, 2), (1.5, 2), (0.8, 8))
        for case in [(kind, blur, noise)]
    ]
    rows.append(
        ("photos", *cells(lambda f: np.concatenate([photo_errors(f, p) for p in pictures])))
    )
    report("Median / mean error, px (target: no more than cornerSubPix's)", ("", *rivals), rows)


def versus(name: str, rivals: dict, inputs: list) -> tuple[str, ...]:
    calls = {name: lambda pair, f=rival: f(*pair) for name, rival in rivals.items()}
    ours, *theirs = race(calls, inputs, rounds=3).values()
    return name, f"{ours * 1e6:.0f}", *(f"{t * 1e6:.0f} ({t / ours:.1f}×)" for t in theirs)


def refining_speed(frames: list[np.ndarray]) -> None:
    inputs = [(frame, cs.detect(frame, max_corners=500).points) for frame in frames]
    rows = []
    for radius in (2, 5, 11):
        rivals = {
            "cs.refine": partial(cs.refine, radius=radius),
            "cornerSubPix, 40 steps to 0.001": corner_sub_pix(40, 0.001, radius),
            "10 steps to 0.03": corner_sub_pix(10, 0.03, radius),
        }
        rows.append(versus(f"radius {radius}", rivals, inputs))
    report("Refining 500 corners, µs (target: ≥ 2×)", ("", *rivals), rows)


def topping_up_speed(frames: list[np.ndarray]) -> None:
    fast = cv2.FastFeatureDetector_create(20)

    def uncovered(frame: np.ndarray, tracked: np.ndarray) -> np.ndarray:
        mask = np.full_like(frame, 255)
        for centre in tracked.astype(int).tolist():
            cv2.circle(mask, centre, DISTANCE, 0, -1)
        return mask

    rows = []
    for held, wanted in ((0, 300), (250, 50)):
        inputs = [(f, cs.detect(f, max_corners=held, min_distance=DISTANCE).points) for f in frames]
        rivals = {
            "cs.detect": lambda frame, tracked, n=wanted: cs.detect(
                frame, max_corners=n, min_distance=DISTANCE, avoid=tracked
            ),
            "goodFeaturesToTrack": lambda frame, tracked, n=wanted: cv2.goodFeaturesToTrack(
                frame, n, 0.01, DISTANCE, mask=uncovered(frame, tracked)
            ),
            "masked FAST, not thinned": lambda frame, tracked: fast.detect(
                frame, uncovered(frame, tracked)
            ),
        }
        rows.append(versus(f"{wanted} beside {held} tracked", rivals, inputs))
    report(f"Corners {DISTANCE} px apart at 640×480, µs (target: ≥ 2×)", ("", *rivals), rows)


def run(data: Path | None) -> None:
    cv2.setNumThreads(1)
    pictures = [photo for _, photo in photos(data)]
    accuracy(pictures)
    frames = [fitted(photo, 640, 480) for photo in pictures]
    refining_speed(frames)
    topping_up_speed(frames)
