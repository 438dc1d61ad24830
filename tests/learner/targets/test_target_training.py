import cv2
import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from cornersmith.generated._native import lib
from cornersmith.learner.targets.views import find_patches
from cornersmith.runtime.targets.target_file import encode
from support.pictures import photo
from support.staging import error, placed, reference, staged, trained

PICTURE = reference("astronaut")
SMALL = cv2.resize(PICTURE, (100, 80), interpolation=cv2.INTER_AREA)


def located(target, picture, **view):
    homography = placed(picture, **view)
    (found,) = cs.Locator([target]).locate(staged((picture, homography)))
    return error(found, picture, homography)


def test_patches_are_the_quantised_samples_of_a_turned_grid():
    def blend(a, b, c):
        return ((a + c + 1) // 2 + b + 1) // 2

    padded = np.pad(PICTURE.astype(int), 1, "edge")
    across = blend(padded[:, :-2], padded[:, 1:-1], padded[:, 2:])
    across[:, [0, -1]] = padded[:, [0, -1]]
    smooth = blend(across[:-2], across[1:-1], across[2:])
    corners = {tuple(xy) for xy in cs.detect(smooth.astype(np.uint8), 4, nonmax=False).xy.tolist()}
    grid = (np.arange(-7, 8, 2) + 1j * np.arange(-7, 8, 2)[:, None]).ravel()
    disc = np.arange(-7, 8) + 1j * np.arange(-7, 8)[:, None]
    patches, agreeing = find_patches(PICTURE), []
    assert len(patches) > 300
    for levels, x, y, _, turn in patches.tolist():
        assert (x, y) in corners
        direction = np.exp(2j * np.pi * turn / lib.CS_TURNS)
        weights = disc * (1 - abs(disc) ** 2 / 7.5**2).clip(0)
        centroid = (smooth[y - 7 : y + 8, x - 7 : x + 8] * weights).sum()
        agreeing.append(abs(np.angle(centroid / direction, deg=True)) < 4)
        points = (grid * direction).round()
        samples = smooth[y + points.imag.astype(int), x + points.real.astype(int)]
        cuts = samples.mean() + samples.std() * np.array([-0.842, -0.253, 0.253, 0.842])
        level = np.searchsorted(cuts.clip(0), samples)
        assert list(levels) == [
            sum(1 << int(i) for i in np.flatnonzero(level == k)) for k in range(5)
        ]
    assert np.mean(agreeing) > 0.97


def test_a_photo_rates_well_and_its_features_cover_it():
    target = trained("astronaut")
    assert (target.rating >= 90, target.advice) == (True, ())
    counts, *_ = np.histogram2d(*target.points.T, 3, [(0, 280), (0, 220)])
    assert counts.sum() == len(target.radii) > 1000
    assert counts.min() > 40


def test_training_is_seeded_whatever_the_threads():
    steps = []
    one = cs.train_target(SMALL, threads=1)
    four = cs.train_target(SMALL, threads=4, progress=lambda *step: steps.append(step))
    assert encode(vars(one)) == encode(vars(four)) != encode(vars(cs.train_target(SMALL, seed=1)))
    assert steps == [(done, len(steps) - 1) for done in range(len(steps))]
    assert located(one, SMALL, scale=3) < 1.5


def test_transparency_gives_a_target_its_shape(tmp_path):
    disc = cv2.circle(np.zeros_like(PICTURE), (150, 90), 70, 255, -1)
    Image.fromarray(np.dstack([PICTURE, disc])).save(path := tmp_path / "badge.png")
    target = cs.train_target(path)
    assert (target.name, target.size) == ("badge", (280, 220))
    assert np.linalg.norm(target.points - (150, 90), axis=1).max() < 72
    assert encode(vars(target)) == encode(vars(cs.train_target(PICTURE, "badge", mask=disc)))
    assert located(target, np.where(disc, PICTURE, reference("coffee")), scale=1.3) < 1.5


def test_a_small_mask_in_a_large_picture():
    large, mask = np.zeros((2, 2000, 3000), np.uint8)
    large[1500:1720, 200:480], mask[1500:1720, 200:480] = PICTURE, 1
    target, view = cs.train_target(large, mask=mask), placed(PICTURE)
    (found,) = cs.Locator([target]).locate(staged((PICTURE, view)))
    centre = cv2.perspectiveTransform(np.array([[[339.5, 1609.5]]]), found.homography)
    assert np.abs(centre - (320, 240)).max() < 0.3
    pair = ((PICTURE, placed(PICTURE, (x, 240), turn=0)) for x in (160, 480))
    assert len(cs.Locator([target]).locate(staged(*pair))) == 2
    assert "Crop the picture" in target.advice[0]


def test_large_thin_and_16_bit_references():
    large = cv2.resize(PICTURE, None, fx=9, fy=9, interpolation=cv2.INTER_CUBIC)
    target, view = cs.train_target(large.astype(np.uint16) * 4), placed(PICTURE)
    (found,) = cs.Locator([target]).locate(staged((PICTURE, view)))
    assert error(found, large, view @ [[1 / 9, 0, -4 / 9], [0, 1 / 9, -4 / 9], [0, 0, 1]]) < 0.3
    strip = photo("astronaut")[330:380]
    assert located(cs.train_target(strip), strip) < 1


@pytest.mark.parametrize("limit", [16_000, 100_000])
def test_max_bytes_caps_the_file_and_the_model(limit):
    target = cs.train_target(PICTURE, max_bytes=limit)
    assert limit / 2 < max(len(encode(vars(target))), cs.Locator([target]).model.nbytes) <= limit
    assert located(target, PICTURE, tilt=20) < 1.5


@pytest.mark.parametrize(
    ("picture", "cause"),
    [
        (PICTURE // 16 + 100, "too plain"),
        (np.tile(PICTURE[30:60, 110:140], (7, 9)), "repetitive"),
        (np.pad(PICTURE[20:80, 90:160], ((0, 240), (0, 280)), constant_values=128), "bunched"),
    ],
)
def test_a_poor_target_is_rated_so_with_the_reason(picture, cause):
    target = cs.train_target(picture)
    assert target.rating < 60
    assert cause in target.advice[0]


@pytest.mark.parametrize(
    ("picture", "options", "cause"),
    [
        (np.full((99, 99), 7, np.uint8), {}, "blank"),
        (np.random.default_rng(0).normal(200, 3, (300, 400)).astype(np.uint8), {}, "blank"),
        (np.tile(np.arange(99, dtype=np.uint8), (99, 1)), {}, "too plain"),
        (PICTURE[:20], {}, "too small"),
        (PICTURE, {"mask": PICTURE * 0}, "mask leaves too little"),
        (PICTURE, {"mask": SMALL}, "mask has shape"),
        (PICTURE, {"mask": np.indices(PICTURE.shape)[0] < 4}, "too plain or too thin"),
        (PICTURE, {"name": "a\nb"}, "name"),
        (PICTURE, {"max_bytes": 100}, "max_bytes"),
    ],
)
def test_what_cannot_be_a_target_is_refused(picture, options, cause):
    with pytest.raises(ValueError, match=cause):
        cs.train_target(picture, **options)
