"""`find_homography` beside OpenCV's estimators, through Python.

Synthetic matches lie in a 640×480 image, with Gaussian noise on the right ones and the wrong ones
placed at random. "Sorted" ranks them by a noisy quality, under which right matches tend to come
first. Real matches are OpenCV's ORB and SIFT, after a 0.8 ratio test and best first, from the
first image of each sequence to the others. The error is the mean distance from the true mapping,
over a grid on the part of the source that stays in view. Every estimator has a 3 px threshold and
otherwise its defaults, but those called patient may draw as many samples as ours, to the same
confidence.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

import cornersmith as cs
from benchmarks.sequences import sequences
from benchmarks.timing import race, report
from cornersmith.evaluation import ImageSequence

SIZE = (640, 480)
FAILURE = 3.0


class Problem(NamedTuple):
    source: np.ndarray
    seen: np.ndarray
    truth: np.ndarray
    size: tuple[int, int]


Estimator = Callable[[Problem], np.ndarray | None]


def ours(problem: Problem) -> np.ndarray | None:
    fit = cs.find_homography(problem.source, problem.seen)
    return fit and fit.matrix


def opencv(method: int, **options: float) -> Estimator:
    return lambda p: cv2.findHomography(p.source, p.seen, method, 3.0, **options)[0]


def project(matrix: np.ndarray, xy: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(xy[None].astype(float), matrix)[0]


def error(matrix: np.ndarray | None, problem: Problem) -> float:
    if matrix is None:
        return np.inf
    grid = np.mgrid[0:1:20j, 0:1:20j].reshape(2, -1).T * problem.size
    true = project(problem.truth, grid)
    in_view = ((true >= 0) & (true <= problem.size)).all(axis=1)
    return np.linalg.norm(project(matrix, grid) - true, axis=1)[in_view].mean()


def synthetic(seed: int, count: int, share: float, noise: float, ranked: bool) -> Problem:
    rng = np.random.default_rng(seed)
    corners = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * np.float32(SIZE)
    truth = cv2.getPerspectiveTransform(corners, corners + np.float32(rng.uniform(-90, 90, (4, 2))))
    source = rng.uniform(0, SIZE, (count, 2))
    seen = project(truth, source) + rng.normal(0, noise, (count, 2))
    wrong = np.arange(count) >= share * count
    seen[wrong] = rng.uniform(0, SIZE, (wrong.sum(), 2))
    order = np.argsort(rng.normal(wrong * 1.5 * ranked))
    return Problem(np.float32(source[order]), np.float32(seen[order]), truth, SIZE)


def real(scenes: list[ImageSequence], extractor: cv2.Feature2D) -> Iterator[Problem]:
    for scene in scenes:
        points, descriptors = extractor.detectAndCompute(scene.first, None)
        for view, truth in zip(scene.views, scene.homographies, strict=True):
            other = extractor.detectAndCompute(view, None)
            nearest = cv2.BFMatcher(extractor.defaultNorm()).knnMatch(descriptors, other[1], 2)
            kept = [best for best, second in nearest if best.distance < 0.8 * second.distance]
            kept.sort(key=lambda match: match.distance)
            yield Problem(
                np.float32([points[match.queryIdx].pt for match in kept]),
                np.float32([other[0][match.trainIdx].pt for match in kept]),
                truth,
                scene.first.shape[::-1],
            )


def compare(name: str, problems: list[Problem], rivals: dict[str, Estimator]) -> Iterator[tuple]:
    seconds = race(rivals, problems[:32], rounds=5)
    for rival, estimate in rivals.items():
        errors = np.array([error(estimate(problem), problem) for problem in problems])
        yield (
            name,
            rival,
            f"{seconds[rival] * 1e6:.0f}",
            f"{seconds[rival] / seconds['cornersmith']:.1f}×",
            f"{np.median(errors):.4f}",
            f"{np.minimum(errors, FAILURE).mean():.4f}",
            f"{(errors > FAILURE).sum()} of {len(errors)}",
        )


def unrelated() -> None:
    """Time searches that have nothing to find, and so may draw every sample that is allowed."""
    rivals = {
        "ours, 100,000": ours,
        "USAC_FAST, 100,000": opencv(cv2.USAC_FAST, maxIters=100_000),
        "ours, 2,000": lambda p: cs.find_homography(p.source, p.seen, max_iterations=2000),
        "USAC_FAST, 2,000": opencv(cv2.USAC_FAST),
        "RHO, 2,000": opencv(cv2.RHO),
    }
    rows = []
    for count in (10, 20, 50, 150, 500, 2000):
        problems = [synthetic(seed, count, 0, 0, ranked=False) for seed in range(8)]
        cells = [
            f"{seconds * 1e6:.0f} ({sum(rivals[name](p) is not None for p in problems)})"
            for name, seconds in race(rivals, problems, rounds=3).items()
        ]
        rows.append((count, *cells))
    title = "All wrong, by most samples: µs, and false fits in 8 (target: ≥ 2×)"
    report(title, ("matches", *rivals), rows)


def run(data: Path | None) -> None:
    columns = ("matches", "estimator", "µs", "time / ours", "median px", "mean px, capped at 3")
    columns += ("over 3 px",)
    rivals = {"cornersmith": ours, "USAC_PROSAC": opencv(cv2.USAC_PROSAC)}
    rows = []
    for count, share, noise, trials in (
        (500, 0.5, 0.5, 300),
        (500, 0.5, 1.0, 300),
        (20, 0.5, 0.5, 300),
        (500, 0.25, 1.0, 100),
        (500, 0.1, 0.5, 50),
        (50_000, 0.5, 0.5, 12),
        (100_000, 0.5, 0.5, 4),
    ):
        for ranked in (True, False):
            name = f"{count}, {share:.0%} right, σ {noise}, {'sorted' if ranked else 'unsorted'}"
            problems = [synthetic(seed, count, share, noise, ranked) for seed in range(trials)]
            rows += compare(name, problems, rivals)
    report("Homographies (target at 500, 50% right: ≥ 2×, no less accurate)", columns, rows)

    quick = rivals | {"RHO": opencv(cv2.RHO), "RANSAC": opencv(cv2.RANSAC)}
    rows = []
    for count, share in ((4, 1), (8, 1), (8, 0.75), (20, 1), (20, 0.5)):
        problems = [synthetic(seed, count, share, 0.5, ranked=False) for seed in range(100)]
        rows += compare(f"{count}, {share:.0%} right, σ 0.5, unsorted", problems, quick)
    report("A few matches (target: ≥ 2×)", columns, rows)

    patient = {"cornersmith": ours} | {
        f"patient {name}": opencv(getattr(cv2, name), maxIters=100_000, confidence=0.999)
        for name in ("USAC_PROSAC", "USAC_FAST", "RHO")
    }
    problems = [synthetic(seed, 500, 0.1, 0.5, ranked=False) for seed in range(50)]
    rows = list(compare("500, 10% right, σ 0.5, unsorted", problems, patient))
    report("Nine tenths wrong (target: ≥ 2× any that fails as seldom)", columns, rows)
    unrelated()

    if scenes := list(sequences(data)):
        rivals["USAC_MAGSAC"] = opencv(cv2.USAC_MAGSAC)
        rows = []
        for name, extractor in (("ORB", cv2.ORB_create(1000)), ("SIFT", cv2.SIFT_create(2000))):
            rows += compare(name, list(real(scenes, extractor)), rivals)
        report("Real matches (target: ≥ 2×, as accurate as USAC_MAGSAC)", columns, rows)
