import numpy as np
import pytest

import cornersmith as cs
from cornersmith import evaluation as ev
from cornersmith.evaluation.neighbours import close_pairs
from cornersmith.evaluation.warps import translation
from support.pictures import photo

BLANK = np.zeros((100, 200), np.uint8)


def shifted(x, y=0, image=BLANK):
    return ev.ImageSequence.planar(
        "shift", [image, np.roll(image, (y, x), (0, 1))], [translation(x, y)]
    )


def plain_rate(sequence, points, epsilon):
    useful = repeated = 0
    for (i, j), warp in sequence.warps.items():
        for xy in warp(np.asarray(points[i], float)):
            if not np.isnan(xy).any():
                useful += 1
                repeated += (np.linalg.norm(points[j] - xy, axis=1) < epsilon).any()
    return repeated / useful


@pytest.mark.parametrize("radius", [0.3, 2, 17.5])
def test_close_pairs_equal_all_pairs(radius):
    rng = np.random.default_rng(0)
    these, those = rng.uniform(-20, 30, (2, 300, 2))
    these[::7] = np.nan
    first, second, distance = close_pairs(these, those, radius)
    every = np.linalg.norm(these[:, None] - those, axis=2)
    assert sorted(zip(first, second, strict=True)) == [*map(tuple, np.argwhere(every < radius))]
    np.testing.assert_allclose(distance, every[first, second])


def test_points_out_of_view_do_not_count():
    first = [(10, 10), (50, 50), (195, 10)]  # repeated, missed, leaves the view
    second = [(21, 10), (3, 3)]  # repeated, leaves the view
    assert ev.repeat_rate(shifted(10), [first, second]) == 2 / 3


def test_a_warp_of_the_users_need_not_mark_what_leaves_the_view():
    sequence = ev.ImageSequence("it", [BLANK] * 2, {(0, 1): lambda xy: xy + np.array([10, 0])})
    assert ev.repeat_rate(sequence, [[(10, 10), (195, 10)], [(20, 10)]]) == 1
    with pytest.raises(TypeError, match="planar"):
        ev.ImageSequence("it", [BLANK] * 2, {(0, 1): np.eye(3)})


def test_points_may_come_with_scores():
    scored = np.array([(10, 10, 7), (50, 50, 9)])
    corners = cs.Corners(scored[:, :2], scored[:, 2])
    assert ev.repeat_rate(shifted(0), [scored, corners]) == 1


def test_epsilon_is_strict():
    points = [[(10, 10)], [(13, 14)]]
    assert ev.repeat_rate(shifted(0), points, 5) == 0
    assert ev.repeat_rate(shifted(0), points, 5.01) == 1


def test_matching_is_not_one_to_one():
    assert ev.repeat_rate(shifted(0), [[(9, 10), (11, 10)], [(10, 10)]]) == 1


def test_no_points_score_nothing():
    assert ev.repeat_rate(shifted(0), [[], [(10, 10)]]) == 0
    assert ev.repeatability("fast9", shifted(0)).area("fast9") == 0


def test_curves_equal_the_plain_protocol():
    sequence = ev.render_sequence(photo("camera"), "geometric", views=3, size=(200, 150))
    result = ev.repeatability("fast9", sequence, max_corners=160)
    for epsilon in (5, 2):
        for step in (1, 5, -1):
            points = [cs.detect(x, max_corners=result.counts[step]).xy for x in sequence.images]
            assert result.curve("fast9", epsilon)[step] == plain_rate(sequence, points, epsilon)


def test_a_perfect_detector_fills_the_area():
    result = ev.repeatability(["fast9", "harris"], shifted(0, image=photo("camera")))
    assert result.counts[0] == 0
    assert result.counts[-1] == 2000
    assert result.areas.ravel() == pytest.approx(2000 - result.counts[1] / 2)


def test_random_points_score_what_chance_predicts():
    result = ev.repeatability("random", shifted(0, image=np.zeros((480, 640), np.uint8)))
    pixels_within_5 = 69
    expected = 1 - (1 - pixels_within_5 / (480 * 640)) ** np.array(result.counts)
    np.testing.assert_allclose(result.curve("random")[6:], expected[6:], atol=0.04)


def test_noise_starts_from_the_clean_result_and_falls():
    sequence = shifted(7, 3, photo("camera")[100:300, 150:400])
    result = ev.noise("fast9", sequence, corners=100, sigmas=(50, 0, 15))
    clean = ev.repeat_rate(sequence, [cs.detect(x, max_corners=100).xy for x in sequence.images], 2)
    curve = result.curve("fast9", 2)
    assert result.sigmas == (0, 15, 50)
    assert clean == curve[0] > curve[1] > curve[2]
    again = ev.noise("fast9", sequence, corners=100, sigmas=(0, 15, 50))
    np.testing.assert_array_equal(again.rates, result.rates)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_corners": 0}, "max_corners"),
        ({"epsilons": []}, "epsilons"),
        ({"epsilons": [float("nan")]}, "epsilon"),
        ({"sequences": []}, "no sequences"),
        ({"detectors": []}, "nothing to evaluate"),
        ({"detectors": "sobel"}, "choose from fast9"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(ValueError, match=message):
        ev.repeatability(**{"detectors": "fast9", "sequences": shifted(0), **options})


def test_a_table_of_many_sequences_has_a_column_for_each_kind():
    kinds = ["planar", "geometric", "relief"] * 3
    sequences = [
        ev.render_sequence(photo("camera"), kind, views=2, size=(64, 48), seed=seed, name=str(seed))
        for seed, kind in enumerate(kinds)
    ]
    result = ev.repeatability("fast9", sequences, epsilons=[2])
    heading, _, row = ([x.strip() for x in line.split("|")] for line in str(result).split("\n")[2:])
    assert row[heading.index("geometric")] == f"{result.areas[0, 1::3].mean():.0f}"
