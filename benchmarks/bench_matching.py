"""`nearest` and `match` beside faiss and OpenCV, through Python, on one thread.

Descriptors are OpenCV's ORB on scikit-image's stereo pair, eight ways round, or random where a
row says so. faiss's index is filled before the clock starts, while our time includes laying out
the candidates. Distances are checked against faiss's before timing.
"""

from functools import partial
from pathlib import Path
from typing import NamedTuple

import cv2
import faiss
import numpy as np
import skimage.data

import cornersmith as cs
from benchmarks.timing import race, report
from cornersmith.runtime.matching.hamming import nearest


class Pair(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    index: faiss.IndexBinaryFlat
    a_xy: np.ndarray | None
    b_xy: np.ndarray | None


def indexed(a: np.ndarray, b: np.ndarray, a_xy=None, b_xy=None) -> Pair:
    index = faiss.IndexBinaryFlat(8 * b.shape[1])
    index.add(b)
    return Pair(a, b, index, a_xy, b_xy)


def stereo_pairs(count: int) -> list[Pair]:
    images = [cs.to_gray(image, "rgb") for image in skimage.data.stereo_motorcycle()[:2]]
    pairs = []
    for turn in range(8):
        views = [np.rot90(image if turn < 4 else image.T, turn).copy() for image in images]
        points, rows = zip(
            *(cv2.ORB_create(count).detectAndCompute(view, None) for view in views), strict=True
        )
        pairs.append(indexed(*rows, *map(cv2.KeyPoint_convert, points)))
    return pairs


def random_pairs(queries: int, candidates: int, length: int) -> list[Pair]:
    draw = partial(np.random.default_rng(0).integers, 0, 256, dtype=np.uint8)
    copies = 8 if queries * candidates < 10**7 else 1
    return [indexed(draw((queries, length)), draw((candidates, length))) for _ in range(copies)]


def run(data: Path | None) -> None:
    faiss.omp_set_num_threads(1)
    real = stereo_pairs(2000)
    cases = {f"{len(real[0].a)}×{len(real[0].b)} ORB": real, "500×500 ORB": stereo_pairs(500)}
    for shape in (
        (2000, 2000, 16),
        (2000, 2000, 64),
        (50, 50, 32),
        (1, 100_000, 32),
        (20, 100_000, 32),
        (20_000, 20_000, 32),
    ):
        cases["{}×{} random, {} bytes".format(*shape)] = random_pairs(*shape)

    rivals = {"faiss": lambda pair: pair.index.search(pair.a, 2)[0]} | {
        name: lambda pair, name=name: nearest(pair.a, pair.b, backend=name).distance
        for name in cs.backends()
        if name != "tree"
    }
    rows = []
    for name, pairs in cases.items():
        expected = rivals["faiss"](pairs[0])
        assert all(np.array_equal(rival(pairs[0]), expected) for rival in rivals.values())
        seconds = race(rivals, pairs, rounds=5)
        faiss_time = seconds.pop("faiss")
        times = (f"{time * 1e6:.0f} ({faiss_time / time:.1f}×)" for time in seconds.values())
        rows.append((name, f"{faiss_time * 1e6:.0f}", *times))
    report("Two nearest neighbours, µs (target at 2000×2000: ≥ 4× faiss)", ("", *rivals), rows)

    matcher = cv2.BFMatcher(cv2.NORM_HAMMING)
    rivals = {
        "OpenCV's knnMatch": lambda pair: matcher.knnMatch(pair.a, pair.b, 2),
        "match, ratio test": lambda pair: cs.match(pair.a, pair.b, mutual=False),
        "match, ratio test and mutual": lambda pair: cs.match(pair.a, pair.b),
    } | {
        f"the same within {radius} px": lambda pair, radius=radius: cs.match(
            pair.a, pair.b, radius=radius, predicted_xy=pair.a_xy, b_xy=pair.b_xy
        )
        for radius in (8, 16, 32, 64, 256)
    }
    rows = [(name, f"{time * 1e6:.0f}") for name, time in race(rivals, real).items()]
    report("Matching 2000×2000 ORB descriptors of 741×500 images", ("", "µs"), rows)

    matcher = cv2.BFMatcher(cv2.NORM_L2)
    rivals = {
        "match, ratio test and mutual": lambda pair: cs.match(*pair),
        "OpenCV's knnMatch": lambda pair: matcher.knnMatch(*pair, 2),
    }
    views = skimage.data.stereo_motorcycle()[:2]
    sift = [cv2.SIFT_create(2000).detectAndCompute(view, None)[1] for view in views]
    rows = [(name, f"{time * 1e6:.0f}") for name, time in race(rivals, [sift]).items()]
    report("Matching 2000×2000 SIFT descriptors, with NumPy's BLAS threads", ("", "µs"), rows)
