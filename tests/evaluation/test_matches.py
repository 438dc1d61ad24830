import json

import cv2
import numpy as np
import pytest

from cornersmith import evaluation as ev
from cornersmith.evaluation.pair_scores import average_precision
from cornersmith.evaluation.warps import translation
from support.pictures import photo

XY = np.indices((5, 4)).reshape(2, -1).T * 20.0 + 5
BITS = np.random.default_rng(0).integers(0, 256, (len(XY), 32), np.uint8)


def scores(second_xy, second_descriptors, first_descriptors=BITS):
    """Score made-up features of two views, the second shifted by 10 px."""
    images = [np.full((100, 200), view, np.uint8) for view in range(2)]
    views = [(XY, first_descriptors), (second_xy + np.array([10, 0]), second_descriptors)]
    sequence = ev.ImageSequence.planar("shift", images, [translation(10, 0)])
    return ev.matching({"it": lambda image: views[image[0, 0]]}, sequence).summary()["it"]


@pytest.mark.parametrize("rows", [BITS, BITS.astype(float), np.unpackbits(BITS, 1).astype(bool)])
def test_a_known_displacement(rows):
    assert scores(XY + np.array([1.2, 1.6]), rows, rows) == pytest.approx(
        {
            "homography_1px": 0,
            "homography_3px": 1,
            "homography_5px": 1,
            "repeatability": 1,
            "localisation_error": 2,
            "matching_score": 1,
            "mean_average_precision": 1,
        }
    )


def test_swapped_descriptors_lower_the_matching_score_alone():
    result = scores(XY, BITS[[1, 2, 3, 4, 0, *range(5, 20)]])
    assert (result["repeatability"], result["homography_1px"]) == (1, 1)
    assert result["matching_score"] == result["mean_average_precision"] == 0.75


def test_a_view_without_features_scores_nothing():
    result = scores(XY[:0], None)
    assert np.isnan(result.pop("localisation_error"))
    assert set(result.values()) == {0}


def test_average_precision_by_hand():
    correct = np.array([True, False, True, False])
    assert average_precision(np.arange(4), correct) == pytest.approx((1 + 2 / 3) / 2)
    assert average_precision(-np.arange(4), correct) == 0.5
    assert average_precision(np.array([0, 0, 1, 1]), correct) == 0.5
    assert average_precision(np.arange(4), correct & False) == 0
    assert average_precision(np.arange(4), correct, wanted=4) == pytest.approx((1 + 2 / 3) / 4)
    assert average_precision(np.arange(0), correct[:0], wanted=5) == 0


def test_real_extractors_solve_a_rendered_plane():
    sequence = ev.render_sequence(photo("astronaut"), views=3, size=(320, 240))
    for result in ev.matching(["orb", "opencv-orb", "sift"], sequence).summary().values():
        assert result["homography_5px"] == 1
        assert 0.3 < result["matching_score"] < result["repeatability"]


def test_an_extractor_of_opencvs_serves_as_it_is():
    sequence = ev.render_sequence(photo("camera"), views=2, size=(200, 150))
    by_name, itself = ev.matching(["opencv-orb", cv2.ORB_create(1000)], sequence).scores
    np.testing.assert_array_equal(itself, by_name)


def test_a_scene_that_is_not_flat_has_no_homography_score(tmp_path):
    result = ev.matching("sift", ev.render_sequence(photo("camera"), "relief", size=(160, 120)))
    result.save(tmp_path / "r.json")
    summary = json.loads((tmp_path / "r.json").read_text())["summary"]["sift"]
    assert summary["homography_3px"] is None
    assert summary["matching_score"] > 0.1


def test_bad_descriptors_are_named():
    with pytest.raises(ValueError, match="20 points, but descriptors of shape"):
        scores(XY, BITS[1:])
    with pytest.raises(TypeError, match="finite floats"):
        scores(XY, BITS * np.nan)
