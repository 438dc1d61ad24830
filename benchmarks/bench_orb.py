"""`cs.orb` against OpenCV's ORB in speed and accuracy, and the quality of each test pattern."""

import statistics
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import cornersmith as cs
from benchmarks.footage import fitted, photos, sources, turned
from benchmarks.sequences import outline_error, sequences
from benchmarks.timing import race, report
from cornersmith.evaluation.photometric import random_photometric
from cornersmith.evaluation.rendering import render_sequence
from cornersmith.evaluation.sequences import ImageSequence
from cornersmith.evaluation.warps import random_homography
from cornersmith.learner.patterns.patches import random_view
from cornersmith.runtime.features.sampling import SAMPLINGS
from cornersmith.runtime.geometry.warping import project, warp

QUOTAS = (500, 2000)
SIZES = ((640, 480), (1280, 720), (1920, 1080))
FEATURES = 1000
PIXELS = 3
STRONG_VIEWS = 8


def footage(data: Path | None) -> Iterator[tuple[str, list[np.ndarray]]]:
    if data is None:
        for index, (name, photo) in enumerate(photos(None)):
            yield name, turned(fitted(photo, *SIZES[index % len(SIZES)]))
    else:
        for name, frames in sources(data):
            if np.prod(SIZES[0]) <= frames[0].size <= np.prod(SIZES[-1]):
                yield name, frames


def speed(data: Path | None) -> None:
    rows, gains = [], []
    for name, frames in footage(data):
        for quota in QUOTAS:
            theirs = partial(cv2.ORB_create(quota).detectAndCompute, mask=None)
            ours = partial(cs.orb, max_features=quota)
            seconds = race({"theirs": theirs, "ours": ours}, frames, rounds=3)
            gains.append(seconds["theirs"] / seconds["ours"])
            size = "×".join(map(str, frames[0].shape[::-1]))
            found = len(theirs(frames[0])[0]), len(ours(frames[0]))
            times = (f"{1e3 * each:.2f}" for each in seconds.values())
            rows.append((name, size, quota, *found, *times, f"{gains[-1]:.1f}×"))
    if gains:
        report(
            f"ORB on {cs.backends()[0]}: geometric mean {statistics.geometric_mean(gains):.1f}× "
            f"(target 5×, aim 8×), worst {min(gains):.1f}× (target 3×)",
            ("source", "size", "asked", "OpenCV found", "we found", "OpenCV ms", "our ms", "gain"),
            rows,
        )


def pair_sets(data: Path | None) -> dict[str, list]:
    """Return sequences by kind. No photo here is among those that the pattern was learned from."""
    rng = np.random.default_rng(0)
    mild, strong = [], []
    for seed, (name, photo) in enumerate(photos(data)):
        mild.append(render_sequence(photo, views=5, seed=seed, name=name))
        first = mild[-1].first
        views, matrices = zip(*(random_view(first, rng) for _ in range(STRONG_VIEWS)), strict=True)
        strong.append(ImageSequence.planar(name, [first, *views], matrices))
    sets = {"real sequences": list(sequences(data)), "mild views": mild, "strong views": strong}
    return {kind: members for kind, members in sets.items() if members}


def opencv_orb(image: np.ndarray) -> tuple[np.ndarray, np.ndarray | None]:
    keypoints, descriptors = cv2.ORB_create(FEATURES).detectAndCompute(image, None)
    return np.reshape([keypoint.pt for keypoint in keypoints], (-1, 2)), descriptors


def our_orb(image: np.ndarray, pattern: str = "learned") -> tuple[np.ndarray, np.ndarray]:
    features = cs.orb(image, FEATURES, pattern=pattern)
    return features.xy, features.descriptors


def scored(extract, members: list, *, fit: bool = True) -> np.ndarray:
    """Return for each pair its correct matches, all its matches, and whether the fit failed."""
    rows = []
    for sequence in members:
        xy, descriptors = extract(sequence.first)
        for view, truth in zip(sequence.views, sequence.homographies, strict=True):
            view_xy, view_descriptors = extract(view)
            i, j = cs.match(descriptors, view_descriptors).pairs.T
            errors = np.linalg.norm(project(truth, xy[i]) - view_xy[j], axis=1)
            found = cs.find_homography(xy[i], view_xy[j]) if fit else None
            error = outline_error(found.matrix if found else None, truth, sequence.first.shape)
            rows.append(((errors < PIXELS).sum(), len(i), not error <= PIXELS))
    return np.array(rows)


def accuracy(sets: dict[str, list]) -> None:
    scores = {
        kind: np.stack([scored(extract, members) for extract in (opencv_orb, our_orb)])
        for kind, members in sets.items()
    }
    scores["all"] = np.concatenate(list(scores.values()), axis=1)
    rows = []
    for kind, table in scores.items():
        (their_correct, _, their_failures), (correct, _, failures) = table.sum(axis=1)
        pairs = table.shape[1]
        fewer = f"{1 - failures / their_failures:.0%}" if their_failures else "-"
        means = f"{their_correct / pairs:.0f}", f"{correct / pairs:.0f}"
        gain = f"{correct / their_correct:.2f}×"
        rows.append((kind, pairs, their_failures, failures, fewer, *means, gain))
    report(
        f"{FEATURES} features, with cs.match and cs.find_homography for both, within {PIXELS} px",
        (
            *("pairs from", "pairs", "OpenCV failures", "ours", "fewer (target 25%)"),
            *("OpenCV correct matches", "ours", "gain (target 1.2×)"),
        ),
        rows,
    )


def upright_pairs(members: list) -> Iterator[tuple[np.ndarray, ...]]:
    """Yield a photo, its corners, a view that BRIEF can follow, and the same points in it."""
    rng = np.random.default_rng(0)
    for sequence in members:
        photo, size = sequence.first, sequence.first.shape[::-1]
        xy = cs.detect(photo, max_corners=512).points
        for _ in range(2):
            matrix = random_homography(rng, size, rotation=(-15, 15), tilt=(0, 40))
            view = random_photometric(warp(photo, matrix, size), rng)
            yield photo, xy, view, project(matrix, xy)


def recognition_rate(pairs: list, pattern: str, bits: int) -> float:
    """The BRIEF paper's measure: how often the nearest descriptor is the same point's."""
    hits = []
    for photo, xy, view, view_xy in pairs:
        inside = cs.brief(photo, xy).valid & cs.brief(view, view_xy).valid
        a = cs.brief(photo, xy[inside], bits, pattern)
        b = cs.brief(view, view_xy[inside], bits, pattern)
        nearest = cs.nearest(a.descriptors, b.descriptors).index[:, 0]
        hits.append(np.flatnonzero(b.valid)[nearest] == np.flatnonzero(a.valid))
    return float(np.concatenate(hits).mean())


def patterns(sets: dict[str, list]) -> None:
    members = [sequence for each in sets.values() for sequence in each]
    pairs = list(upright_pairs(sets["mild views"]))
    rows = []
    for name in (*SAMPLINGS, "learned"):
        correct, matches, _ = scored(partial(our_orb, pattern=name), members, fit=False).mean(0)
        rates = (
            "-"
            if name == "learned" and bits > 256
            else f"{recognition_rate(pairs, name, bits):.1%}"
            for bits in (128, 256, 512)
        )
        rows.append((name, f"{correct:.0f}", f"{correct / matches:.1%}", *rates))
    report(
        "Patterns: steered in cs.orb on all those pairs, and upright in cs.brief on given points "
        "(the learned one spans 27 px there, the others 48)",
        ("pattern", "correct matches", "precision", "recognised: 128 bits", "256", "512"),
        rows,
    )


def run(data: Path | None) -> None:
    cv2.setNumThreads(1)
    speed(data)
    sets = pair_sets(data)
    accuracy(sets)
    patterns(sets)
