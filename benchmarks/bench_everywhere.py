"""Every function beside its nearest counterpart in OpenCV, on inputs that nothing was tuned to.

The pictures are scikit-image's coffee cup, cat and clock, mirror-tiled to each size. Where OpenCV
lacks an option, its time includes the usual way round, which the row names.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import cornersmith as cs
from benchmarks.footage import bundled_photo, fitted
from benchmarks.timing import race, report
from cornersmith.generated._native import lib

SIZES = ((64, 64), (320, 240), (640, 480), (1920, 1080), (8660, 5774))
SMALL_SIDES = (64, 80, 96, 112, 128, 160, 192, 256)
THREADED_SIZES = ((1280, 720), (1920, 1080), (3840, 2160), (8660, 5774))
TARGET = 2
Job = tuple[str, Callable, Callable, list]


def _frames(width: int, height: int) -> list[np.ndarray]:
    photos = [bundled_photo(name) for name in ("coffee", "chelsea", "clock")]
    count = 2 if width * height > 10**7 else 9
    return [
        fitted(np.rot90(photos[i % 3][60:-40, 120:], i // 3), width, height) for i in range(count)
    ]


def _fast(threshold: int, nonmax: bool = True) -> Callable:
    return cv2.FastFeatureDetector_create(threshold, nonmax).detect


def _detection(frames: list[np.ndarray]) -> Iterator[Job]:
    fast, height, width = _fast(20), *frames[0].shape
    mask = np.full_like(frames[0], 255)
    mask[: height // 2, : width // 2] = 0
    yield "detect | FAST", cs.detect, fast, frames
    yield (
        "detect, no suppression | FAST",
        partial(cs.detect, nonmax=False),
        _fast(20, False),
        frames,
    )
    yield "detect, mask | FAST", partial(cs.detect, mask=mask), lambda f: fast(f, mask), frames
    crops = [np.pad(frame, 5)[5:-5, 5:-5] for frame in frames]
    yield "detect, a crop | FAST", cs.detect, fast, crops
    channels = [np.dstack([frame] * 3)[..., 1] for frame in frames]
    yield "detect, one channel of colour | FAST", cs.detect, fast, channels
    yield "detect, transposed | FAST", cs.detect, fast, [frame.T.copy().T for frame in frames]
    yield (
        "detect, uint16 | normalize, FAST",
        cs.detect,
        lambda frame: fast(cv2.normalize(frame, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)),
        [frame.astype(np.uint16) * 16 for frame in frames],
    )
    if width * height < 10**7:  # OpenCV's list of keypoints would take gigabytes
        rng = np.random.default_rng(0)
        noise = [rng.integers(0, 256, frame.shape, np.uint8) for frame in frames]
        yield "detect, noise at t = 1 | FAST", partial(cs.detect, threshold=1), _fast(1), noise
    best, low = partial(cs.detect, max_corners=500), _fast(10)
    yield (
        "detect, 500 best | FAST at t = 10, sorted",
        best,
        lambda frame: sorted(low(frame), key=lambda point: -point.response)[:500],
        frames,
    )
    apart = partial(cv2.goodFeaturesToTrack, maxCorners=500, qualityLevel=0.01, minDistance=10)
    yield "detect, 500 spread | goodFeaturesToTrack", partial(best, spread=True), apart, frames
    yield "detect, 500 apart | goodFeaturesToTrack", partial(best, min_distance=10), apart, frames


def _others(frames: list[np.ndarray]) -> Iterator[Job]:
    yield (
        "to_gray | cvtColor",
        partial(cs.to_gray, order="bgr"),
        partial(cv2.cvtColor, code=cv2.COLOR_BGR2GRAY),
        [np.dstack([frame, frame[::-1], frame[:, ::-1]]) for frame in frames],
    )
    orb = cv2.ORB_create(500)
    yield "orb | ORB", cs.orb, partial(orb.detectAndCompute, mask=None), frames
    for distance in (8, 20):
        yield (
            f"orb, {distance} px apart | ORB, which keeps none apart",
            partial(cs.orb, min_distance=distance),
            partial(orb.detectAndCompute, mask=None),
            frames,
        )
    marked = [(frame, cs.detect(frame, max_corners=500, min_distance=8)) for frame in frames]
    keyed = [(frame, corners.points, corners.to_keypoints()) for frame, corners in marked]
    yield (
        "brief | ORB.compute",
        lambda case: cs.brief(*case[:2]),
        lambda case: orb.compute(case[0], case[2]),
        keyed,
    )
    stop = (cv2.TERM_CRITERIA_EPS + cv2.TERM_CRITERIA_COUNT, 30, 0.01)
    yield (
        "refine | cornerSubPix",
        lambda case: cs.refine(*case[:2]),
        lambda case: cv2.cornerSubPix(case[0], case[1].copy(), (5, 5), (-1, -1), stop),
        keyed,
    )


def _floor(result: object) -> Callable:
    """Return the least that any binding must do: an empty call, and making a result this large."""
    empty, kind = lib.cs_best_backend, type(result)
    if kind is np.ndarray:
        return lambda _: (empty(), np.empty_like(result))
    arrays = list(vars(result).values())
    return lambda _: (empty(), kind(*map(np.ndarray.copy, arrays)))


def _small() -> None:
    """Show where the time goes in the smallest image, and from what size the target is met."""
    rows, met_from = {}, {}
    for side in SMALL_SIDES:
        frames = _frames(side, side)
        for name, ours, theirs, inputs in (*_detection(frames), *_others(frames)):
            rivals = {"ours": ours, "theirs": theirs, "floor": _floor(ours(inputs[0]))}
            seconds = race(rivals, inputs, 3000 // side)
            rows.setdefault(name, [f"{each * 1e6:.1f}" for each in seconds.values()])
            if seconds["theirs"] < TARGET * seconds["ours"]:
                met_from.pop(name, None)
            else:
                met_from.setdefault(name, f"{side}x{side}")
    later = f"over {SMALL_SIDES[-1]}x{SMALL_SIDES[-1]}"
    report(
        f"A call on {SMALL_SIDES[0]}x{SMALL_SIDES[0]}; the floor is an empty call and a result",
        ["Ours", "OpenCV", "Ours, µs", "OpenCV, µs", "Floor, µs", f"{TARGET}x from"],
        ([*name.split(" | "), *each, met_from.get(name, later)] for name, each in rows.items()),
    )


def _wide_samples() -> None:
    """Show `to_gray` of wider samples beside the time that it takes only to read them."""
    ours, gray = partial(cs.to_gray, order="bgr"), partial(cv2.cvtColor, code=cv2.COLOR_BGR2GRAY)
    to_bytes = partial(cv2.convertScaleAbs, alpha=255)
    rows = []
    for width, height in SIZES[1:-1]:
        frames = _frames(width, height)
        colour = [np.dstack([frame, frame[::-1], frame[:, ::-1]]) for frame in frames]
        for name, theirs, pictures, scale in (
            ("uint16 colour", gray, colour, np.uint16(257)),
            ("float32 colour", lambda frame: to_bytes(gray(frame)), colour, np.float32(1 / 255)),
            ("float32 gray", to_bytes, frames, np.float32(1 / 255)),
        ):
            rivals = {"ours": ours, "theirs": theirs, "reading": lambda a: a.view(np.uint8).max()}
            seconds = race(rivals, [picture * scale for picture in pictures], 5)
            micros = (f"{each * 1e6:,.0f}" for each in seconds.values())
            gain = f"{seconds['theirs'] / seconds['ours']:.1f}"
            rows.append([name, f"{width}x{height}", *micros, gain])
    columns = ["Samples", "Size", "Ours, µs", "OpenCV, µs", "Only reading, µs", "Gain"]
    report(f"to_gray beside cvtColor and convertScaleAbs (target: {TARGET})", columns, rows)


def _threads() -> None:
    rivals = {str(threads): partial(cs.detect, threads=threads) for threads in (1, 2)}
    rows = []
    for width, height in THREADED_SIZES:
        seconds = race(rivals, _frames(width, height), 15)
        micros = (f"{each * 1e6:,.0f}" for each in seconds.values())
        rows.append([f"{width}x{height}", *micros, f"{seconds['1'] / seconds['2']:.2f}"])
    columns = ["Size", "One, µs", "Two, µs", "Gain"]
    report("detect on two threads (target: 1.7 on a large image)", columns, rows)


def run(data: Path | None) -> None:
    gains: dict[str, list[str]] = {}
    for width, height in SIZES:
        frames = _frames(width, height)
        for group in (_detection, _others):
            for name, ours, theirs, inputs in group(frames):
                rounds = 1 if width * height > 10**7 else 5
                seconds = race({"ours": ours, "theirs": theirs}, inputs, rounds)
                gains.setdefault(name, []).append(f"{seconds['theirs'] / seconds['ours']:.1f}")
    columns = ["Ours", "OpenCV", *(f"{width}x{height}" for width, height in SIZES)]
    rows = [[*name.split(" | "), *each] for name, each in gains.items()]
    report(f"Speed-up on OpenCV (target: {TARGET} or more)", columns, rows)
    _small()
    _wide_samples()
    _threads()
