import cv2
import numpy as np
import pytest

from cornersmith.learner.neural.precision import shapes_precision
from cornersmith.learner.neural.shapes import CORNERLESS, KINDS, render


@pytest.mark.parametrize("kind", KINDS)
def test_listed_corners_lie_on_contrast(kind):
    rng, count = np.random.default_rng(0), 0
    for _ in range(20):
        image, xy = render(kind, (90, 130), rng)
        assert (image.shape, image.dtype) == ((90, 130), np.uint8)
        contrast = cv2.morphologyEx(image, cv2.MORPH_GRADIENT, np.ones((5, 5)))
        x, y = np.rint(xy).astype(int).T
        assert not len(xy) or (contrast[y, x] >= 10).mean() > 0.9
        count += len(xy)
    assert (count == 0) if kind in CORNERLESS else (count > 40)


def test_corners_are_placed_to_a_fraction_of_a_pixel():
    rng, errors = np.random.default_rng(0), []
    for _ in range(20):
        image, xy = render("chessboards", (120, 160), rng)
        start = xy.round().astype(np.float32)
        refined = cv2.cornerSubPix(image, start, (3, 3), (-1, -1), (3, 30, 0.001))
        errors += list(refined - xy)
    assert np.abs(np.median(errors, axis=0)).max() < 0.08
    assert np.median(np.linalg.norm(errors, axis=1)) < 0.3


@pytest.mark.parametrize(("copies", "shift", "expected"), [(1, 0, 1), (2, 0, 0.5), (1, 500, 0)])
def test_only_the_truth_scores_full_marks(monkeypatch, copies, shift, expected):
    truths = []

    def spy(*arguments):
        image, xy = render(*arguments)
        truths.append(xy[(xy.min(axis=1) >= 4) & (xy[:, 0] <= 155) & (xy[:, 1] <= 115)])
        return image, truths[-1]

    def oracle(image):
        xy = np.tile(truths[-1], (copies, 1)) + shift
        return xy, np.tile(np.random.default_rng(len(truths)).random(len(truths[-1])), copies)

    monkeypatch.setattr("cornersmith.learner.neural.precision.render", spy)
    scores = shapes_precision(oracle, noisy=True, pictures=5, radius=1)
    assert list(scores.values()) == pytest.approx([expected] * 6)
