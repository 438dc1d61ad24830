"""`planar_pose` beside `cv2.solvePnP`, through Python, on noisy views of a 20 cm picture.

The homography is found before the clock starts, since whoever located the picture has it already.
Four points are its corners, and more are placed at random.
"""

from pathlib import Path

import cv2
import numpy as np

import cornersmith as cs
from benchmarks.timing import race, report
from cornersmith.runtime.geometry.pose import planar_pose

SIZE, WIDTH = (400, 300), 0.2
CORNERS = np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]]) * SIZE
CAMERA = np.array([[600, 0, 320], [0, 600, 240], [0, 0, 1.0]])


def view(seed: int, count: int, distortion: np.ndarray | None) -> dict[str, np.ndarray]:
    rng = np.random.default_rng(seed)
    rvec = rng.uniform(-0.7, 0.7, 3)
    translation = np.r_[rng.uniform(-0.25, 0.25, 2), 1] * rng.uniform(0.3, 1)
    source = rng.uniform(0, SIZE, (count, 2)) if count > 4 else CORNERS
    points = np.c_[(source - np.subtract(SIZE, 1) / 2) * WIDTH / SIZE[0], np.zeros(count)]
    seen = cv2.projectPoints(points, rvec, translation, CAMERA, distortion)[0]
    seen += rng.normal(0, 0.5, seen.shape)
    matrix = cs.find_homography(source, seen, 10).matrix
    return {"rvec": rvec, "source": source, "points": points, "seen": seen, "matrix": matrix}


def degrees_apart(a: np.ndarray, b: np.ndarray) -> float:
    return np.degrees(np.linalg.norm(cv2.Rodrigues(cv2.Rodrigues(a)[0].T @ cv2.Rodrigues(b)[0])[0]))


def compare(count: int, lens: np.ndarray | None) -> list[str]:
    def ours(v: dict[str, np.ndarray]) -> np.ndarray:
        return planar_pose(v["matrix"], SIZE, CAMERA, WIDTH, lens, v["source"], v["seen"]).rvec

    rivals = {"ours": ours} | {
        str(flags): lambda v, flags=flags: cv2.solvePnP(
            v["points"], v["seen"], CAMERA, lens, flags=flags
        )[1]
        for flags in (cv2.SOLVEPNP_ITERATIVE, cv2.SOLVEPNP_IPPE, cv2.SOLVEPNP_SQPNP)
    }
    views = [view(seed, count, lens) for seed in range(100)]
    seconds = race(rivals, views)
    return [
        f"{seconds[name] * 1e6:.0f} µs ({seconds[name] / seconds['ours']:.1f}×), "
        f"{np.mean([degrees_apart(rival(v), v['rvec']) for v in views]):.3f}°"
        for name, rival in rivals.items()
    ]


def run(data: Path | None) -> None:
    rows = [
        (count, name, *compare(count, lens))
        for count in (4, 8, 20, 100, 500)
        for name, lens in (("none", None), ("barrel", np.array([-0.28, 0.07, 0, 0, 0])))
    ]
    columns = ("points", "distortion", "cornersmith", "ITERATIVE", "IPPE", "SQPNP")
    report("Pose of a flat target: time and mean rotation error (target: ≥ 2×)", columns, rows)
