from functools import partial

import cv2
import numpy as np
import pytest

import cornersmith as cs
from cornersmith import evaluation as ev
from cornersmith.evaluation.baselines import BASELINES
from cornersmith.evaluation.detectors import contender
from cornersmith.evaluation.photometric import blurred
from support.pictures import photo

BLANK = np.zeros((40, 60), np.uint8)
BEST_FIRST = [[50, 7], [1, 2], [3, 4]]
SCORED = [(1, 2, 5.0), (3, 4, 1.0), (50, 7, 9.0)]


def best(detector, image, count):
    return contender("it", detector).find(image, [count])[0]


@pytest.mark.parametrize(
    "function",
    [
        lambda image: BEST_FIRST,
        lambda image: np.float32(BEST_FIRST)[:, None],
        lambda image: SCORED,
        lambda image: [cv2.KeyPoint(x, y, 1, response=score) for x, y, score in SCORED],
        lambda image: cs.Corners(np.array(SCORED)[:, :2], np.array(SCORED)[:, 2]),
        lambda image, count: BEST_FIRST[:count],
        lambda image, other=None, max_corners=0: BEST_FIRST[:max_corners],
    ],
)
def test_every_form_of_callable(function):
    assert best(function, BLANK, 2).tolist() == BEST_FIRST[:2]


def test_a_detector_by_name_object_and_function_is_the_same():
    sequence = ev.render_sequence(photo("camera"), views=2, size=(160, 120))
    forms = ["fast12", cs.Detector.named("fast12"), partial(cs.detect, n=12)]
    areas = ev.repeatability(forms, sequence, max_corners=200).areas
    assert areas.min() > 20
    assert (areas == areas[0]).all()


@pytest.mark.parametrize(
    ("result", "message"),
    [
        ([(7, 50)], r"not \(row, column\)"),
        ([(np.nan, 1)], "outside"),
        ([(1, 1, np.nan)], "NaN"),
        (BLANK, r"not shape \(40, 60\)"),
    ],
)
def test_bad_results_are_named(result, message):
    with pytest.raises(ValueError, match=f"^it .*{message}"):
        best(lambda image: result, BLANK, 5)


@pytest.mark.parametrize("name", ["harris", "shi-tomasi", "susan"])
@pytest.mark.parametrize("blur", [0, 0.8])
def test_corner_baselines_find_the_vertices_of_a_square_first(name, blur):
    square = blurred(np.pad(np.full((40, 40), 200, np.float32), 30), blur).astype(np.uint8)
    found = best(name, square, 4)
    np.testing.assert_allclose(abs(found - 49.5), 20, atol=1.6)
    assert len({tuple(xy) for xy in found > 50}) == 4


@pytest.mark.parametrize("name", ["dog", "harris-laplace"])
def test_scale_space_baselines_find_blobs_of_two_sizes(name):
    y, x = np.indices((90, 140))
    blobs = [np.exp(-((x - at) ** 2 + (y - 44) ** 2) / (2 * s * s)) for at, s in [(30, 2), (90, 4)]]
    found = best(name, (200 * sum(blobs)).astype(np.uint8), 2)
    np.testing.assert_allclose(sorted(found.tolist()), [(30, 44), (90, 44)], atol=0.5)


@pytest.mark.parametrize("blur", [0, 1.5])
def test_susan_ignores_straight_edges(blur):
    edge = blurred(np.repeat([[20.0, 220]], 30, axis=1).repeat(40, axis=0), blur)
    assert len(best("susan", edge.astype(np.uint8), 10)) == 0


@pytest.mark.parametrize("name", [*BASELINES, "opencv-fast"])
def test_baselines_take_blank_tiny_and_deep_pictures(name):
    assert len(best(name, BLANK, 10)) == len(best(name, BLANK[:1, :1], 10)) == 0
    image = photo("camera")[100:200, 200:300].copy()
    image[0, :2] = 0, 255
    np.testing.assert_array_equal(best(name, image * np.uint16(16), 10), best(name, image, 10))


@pytest.mark.parametrize(
    "function",
    [
        lambda image, count=5: cs.detect(image, max_corners=count),
        lambda image, *, max_corners: cs.detect(image, max_corners=max_corners),
        lambda image, count, /: cs.detect(image, max_corners=count),
        cv2.FastFeatureDetector_create(),
    ],
)
def test_a_function_gives_the_count_however_it_takes_it(function):
    assert len(best(function, photo("coins"), 70)) == 70


def test_a_function_that_draws_on_its_picture_spoils_no_other_result():
    def scribble(image):
        image[:] = 0
        return [], None

    def no_points(image):
        return scribble(image)[0]

    sequence = ev.ImageSequence.planar("it", [photo("coins").copy()] * 2, [np.eye(3)])
    ev.repeatability(no_points, sequence)
    ev.speed(no_points, sequence.images, rounds=1)
    ev.matching(scribble, sequence)
    assert np.array_equal(sequence.first, photo("coins"))


def test_a_picture_too_thin_for_opencv_has_no_features():
    sequence = ev.ImageSequence.planar("it", [BLANK[:1]] * 2, [np.eye(3)])
    assert not ev.matching(["opencv-orb", "sift"], sequence).features.any()


def test_one_number_or_frame_needs_no_list():
    sequence = ev.ImageSequence.planar("it", [photo("coins")] * 2, [np.eye(3)])
    assert ev.noise("fast9", sequence, sigmas=0, epsilons=2).curve("fast9", 2).tolist() == [1]
    assert ev.speed("fast9", photo("coins"), rounds=1).frames == 1
