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

FLOAT_SHAPES = ((10, 10, 128), (50, 50, 128), (500, 500, 256), (2000, 2000, 256), (1, 100_000, 128))


class Pair(NamedTuple):
    a: np.ndarray
    b: np.ndarray
    index: faiss.IndexBinaryFlat | faiss.IndexFlatL2
    a_xy: np.ndarray | None
    b_xy: np.ndarray | None


def indexed(a: np.ndarray, b: np.ndarray, a_xy=None, b_xy=None) -> Pair:
    length = b.shape[1]
    index = faiss.IndexBinaryFlat(8 * length) if b.dtype == np.uint8 else faiss.IndexFlatL2(length)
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


def float_pairs(queries: int, candidates: int, length: int) -> list[Pair]:
    draw = partial(np.random.default_rng(0).random, dtype=np.float32)
    copies = 8 if queries * candidates < 10**5 else 1
    return [indexed(draw((queries, length)), draw((candidates, length))) for _ in range(copies)]


def against_first(seconds: dict[str, float]) -> list[str]:
    first = next(iter(seconds.values()))
    return [f"{time * 1e6:.0f} ({first / time:.1f}×)" for time in seconds.values()]


def floats() -> None:
    views = skimage.data.stereo_motorcycle()[:2]
    sift = [cv2.SIFT_create(2000).detectAndCompute(view, None)[1] for view in views]
    padded = [np.pad(rows[:1000], ((0, 1000), (0, 0))) for rows in sift]
    cases = {"2000×2000 SIFT": [indexed(*sift)], "the same, half zeros": [indexed(*padded)]} | {
        "{}×{} random, {} floats".format(*shape): float_pairs(*shape) for shape in FLOAT_SHAPES
    }
    matcher = cv2.BFMatcher(cv2.NORM_L2)
    rivals = {
        "faiss": lambda pair: pair.index.search(pair.a, 2)[0],
        "OpenCV's knnMatch": lambda pair: matcher.knnMatch(pair.a, pair.b, 2),
        "nearest": lambda pair: nearest(pair.a, pair.b).distance,
        "match": lambda pair: cs.match(pair.a, pair.b),
        "only reading them": lambda pair: (pair.a.max(), pair.b.max()),
    }
    rows = []
    for name, pairs in cases.items():
        squares = rivals["nearest"](pairs[0]) ** 2
        np.testing.assert_allclose(squares, rivals["faiss"](pairs[0]), 1e-3)
        rows.append((name, *against_first(race(rivals, pairs, rounds=5))))
    report("Float descriptors, µs (target: ≥ 2× both)", ("", *rivals), rows)


def run(data: Path | None) -> None:
    faiss.omp_set_num_threads(1)
    real = stereo_pairs(2000)
    cases = {f"{len(real[0].a)}×{len(real[0].b)} ORB": real, "500×500 ORB": stereo_pairs(500)}
    for shape in (
        (2000, 2000, 16),
        (2000, 2000, 64),
        (10, 10, 32),
        (50, 50, 32),
        (50, 50, 64),
        (500, 500, 61),
        (1, 100_000, 32),
        (1, 100_000, 64),
        (100_000, 10, 32),
        (20, 100_000, 32),
        (20_000, 20_000, 32),
    ):
        cases["{}×{} random, {} bytes".format(*shape)] = random_pairs(*shape)

    rivals = {"faiss": lambda pair: pair.index.search(pair.a, 2)[0]} | {
        name: lambda pair, name=name: nearest(pair.a, pair.b, backend=name).distance
        for name in cs.backends()
        if name != "tree"
    }
    others = {
        "match": lambda pair: cs.match(pair.a, pair.b),
        "only reading them": lambda pair: (pair.a.max(), pair.b.max()),
    }
    rows = []
    for name, pairs in cases.items():
        expected = rivals["faiss"](pairs[0])
        assert all(np.array_equal(rival(pairs[0]), expected) for rival in rivals.values())
        seconds = race(rivals | others, pairs, rounds=5)
        rows.append((name, *against_first(seconds)))
    title = "Two nearest neighbours, µs (target: ≥ 2× faiss, and ≥ 4× at 2000×2000)"
    report(title, ("", *rivals, *others), rows)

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

    floats()
