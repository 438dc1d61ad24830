import json

import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from cornersmith import evaluation
from cornersmith.learner.neural.adaptation import adapt
from cornersmith.learner.neural.label_folder import LabelFolder, Labelled
from cornersmith.learner.neural.labelling import label_photos
from cornersmith.learner.neural.pairs import SIDE, random_pair
from cornersmith.runtime.neural.peaks import find_peaks, splat
from support.clips import panning, write_clip
from support.pictures import photo


def test_it_keeps_a_squares_corners_and_not_those_of_the_warped_edge():
    image = np.tile(np.linspace(20, 40, 120, dtype=np.uint8), (100, 1))
    image[30:70, 40:90] = 220
    votes = adapt(image, "shi-tomasi", homographies=30)
    best = np.array(sorted(votes.xy[:4].tolist(), key=lambda xy: (xy[0] > 60, xy[1])))
    np.testing.assert_allclose(best, [(40, 30), (40, 69), (89, 30), (89, 69)], atol=1)
    assert votes.score[3] > 0.8 > 0.4 > votes.score[4]


def test_it_makes_a_detector_more_repeatable():
    sequence = evaluation.render_sequence(photo("camera"), "planar", views=3, size=(240, 180))
    alone, adapted = (
        [adapt(image, "fast12", homographies=count).xy[:100] for image in sequence.images]
        for count in (1, 30)
    )
    rates = [evaluation.repeat_rate(sequence, points, 2) for points in (alone, adapted)]
    assert rates[1] > 1.05 * rates[0]


@pytest.mark.parametrize("shape", [(0, 0), (8, 50), (9, 9), (60, 60)])
def test_a_flat_or_tiny_picture_has_no_votes(shape):
    assert adapt(np.zeros(shape, np.uint8), "fast9", homographies=3).xy.shape == (0, 2)


@pytest.fixture
def photos(tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for name in ("astronaut", "camera", "coins"):
        Image.fromarray(photo(name)).save(folder / f"{name}.png", compress_level=0)
    return folder


def label(photos, folder, **options):
    return label_photos(photos, "fast9", folder, **{"homographies": 4, "sizes": [96]} | options)


def test_a_run_that_is_cut_short_ends_as_one_that_is_not(photos, tmp_path):
    assert label(photos, tmp_path / "whole").photos == 3
    inside = photos / "labels"  # where the next run also finds the folder's own pictures
    runs = [label(photos, inside, minutes=1e-9) for _ in range(3)]
    assert [(run.photos, run.kept, run.finished) for run in runs] == [
        (1, 0, False),
        (1, 1, False),
        (1, 2, True),
    ]
    assert LabelFolder(inside).survey() == LabelFolder(tmp_path / "whole").survey()
    label(photos / "coins.png", tmp_path / "other", seed=1)
    assert LabelFolder(tmp_path / "other").survey().sha256 != LabelFolder(inside).survey().sha256


def test_videos_are_sampled_and_each_size_is_labelled_once(tmp_path):
    write_clip(tmp_path / "clip.mp4", panning(7, 96, 128))
    label(tmp_path / "clip.mp4", tmp_path / "labels", every=3, sizes=[64, 128, 500])
    folder = LabelFolder(tmp_path / "labels")
    shapes = sorted(folder.read(key).pixels.shape for key in folder.keys())  # noqa: SIM118
    assert shapes == 3 * [(48, 64)] + 3 * [(96, 128)]


def test_it_mixes_with_no_other_files_or_labels(photos, tmp_path):
    with pytest.raises(ValueError, match="holds other files"):
        label(photos, photos)
    label(photos, tmp_path / "labels")
    with pytest.raises(ValueError, match="another 'homographies'"):
        label(photos, tmp_path / "labels", homographies=5)


@pytest.mark.parametrize("xy", [[[1, 2, 3]], [1, 2], "no", None, [[5000, 1]], [[None, 1]]])
def test_damaged_points_are_refused(photos, tmp_path, xy):
    label(photos / "coins.png", tmp_path / "labels")
    folder = LabelFolder(tmp_path / "labels")
    (key,) = folder.keys()
    path = folder.folder / f"{key}.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"xy": xy}))
    with pytest.raises(ValueError, match=key):
        folder.read(key)


def test_both_views_of_a_pair_show_each_place_where_it_is_said_to_be():
    xy = np.array([(x, y) for x in range(30, 280, 30) for y in range(30, 280, 30)], float)
    spots = evaluation.photometric.blurred(splat(xy, (300, 300)), 2)
    labelled = Labelled((40 + 200 * spots / spots.max()).astype(np.uint8), "spots", xy)
    rng, errors = np.random.default_rng(0), []
    for _ in range(20):
        pair = random_pair(labelled, rng)
        on_spot = pair.shared & (pair.places % 30 == 0).all(axis=1)
        for view in pair.views:
            light = evaluation.photometric.blurred(view.pixels.astype(np.float32), 1.5)
            light = np.abs(light - evaluation.photometric.blurred(light, 4))
            for heat in (np.nan_to_num(view.heat), light):
                seen = find_peaks(heat, 0, 4, 0)[0]
                errors += list(np.linalg.norm(view.xy[on_spot, None] - seen, axis=2).min(axis=1))
            assert view.pixels.shape == (SIDE, SIDE)
            np.testing.assert_allclose(view.windows[24::49], view.xy)
    assert len(errors) > 400
    assert np.percentile(errors, 85) < 0.8


def test_a_distilled_tree_finds_its_teachers_points_in_a_new_photo(photos, tmp_path):
    from cornersmith.learner.neural.distillation import distil

    label_photos(photos, "shi-tomasi", tmp_path / "labels", homographies=8, sizes=[256])
    tree = distil(tmp_path / "labels", max_nodes=300, examples=150_000)
    assert tree.training.sources == ("astronaut.png", "camera.png", "coins.png")
    image = photo("coffee")[::2, ::2]
    found = cs.compile_tree(tree).detect(image, max_corners=100, min_distance=4).xy
    wanted = adapt(image, "shi-tomasi", homographies=8).xy[:200]
    near = np.linalg.norm(found[:, None] - wanted, axis=2).min(axis=1) < 2.5
    assert near.mean() > 0.4  # chance gives 0.07
