import json
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from cornersmith.evaluation.warps import outline_error
from cornersmith.runtime.features.registration import Registration, register
from cornersmith.runtime.geometry.warping import warp
from support.commands import refusal, run
from support.pictures import photo

TRUTH = np.array([[0.7, -0.3, 150], [0.35, 0.8, -20], [2e-4, -1e-4, 1]])


@pytest.fixture(autouse=True)
def _pictures():
    Image.fromarray(photo("astronaut")).save("a.png")
    Image.fromarray(warp(photo("astronaut"), TRUTH, (600, 480))).save("b.png")
    Image.fromarray(photo("coffee")).save("other.png")
    Image.new("L", (20, 20)).save("blank.png")


def test_prints_the_homography_and_draws_the_matches():
    result = run("match a.png b.png --draw out.png")
    lines = result.output.splitlines()
    assert result.exit_code == 0
    assert outline_error(np.loadtxt(lines[1:4]), TRUTH, (512, 512)) < 0.5
    document = json.loads(run("match a.png b.png --json").output)
    assert lines[4] == f"{document['inliers']} inliers of {document['matches']} matches"
    np.testing.assert_allclose(document["homography"], np.loadtxt(lines[1:4]), rtol=1e-8)
    with Image.open("out.png") as drawn:
        assert drawn.size == (1112, 512)
        assert (np.ptp(drawn, axis=2) > 100).mean() > 0.02


@pytest.mark.parametrize(
    ("other", "reason"), [("other.png", "too few"), ("blank.png", "the second has no features")]
)
def test_says_when_the_pictures_do_not_match(other, reason, tmp_path):
    result = run(f"match a.png {other} --draw out.png")
    assert result.exit_code == 1
    assert result.output.startswith(f"The pictures do not match: {reason}")
    assert (tmp_path / "out.png").exists()
    assert json.loads(run(f"match a.png {other} --json").output)["homography"] is None


def test_unrelated_photos_never_match():
    names = ("astronaut", "brick", "camera", "chelsea", "coins", "gravel", "page", "text")
    for first, second in combinations([cs.orb(photo(name), 2000) for name in names], 2):
        assert register(first, second).matrix is None


def test_the_overlap_stops_short_of_the_horizon():
    leaning = np.array([[1, 0, 0], [0, 1, 0], [-0.02, 0, 1]])
    point = np.float32([[5, 5]])
    overlap = Registration(point, point, np.array([True]), leaning).overlap((99, 99), (41, 201))
    np.testing.assert_allclose(overlap, [(0, 0), (200, 0), (200, 40), (0, 40)], atol=1e-9)


def test_a_trained_pattern_serves_match():
    result = run("train-pattern other.png --bits 64 --views 4 -o p.json")
    assert result.output == "Learned 64 tests from 5,000 patches of 1 photo.\nWrote p.json\n"
    assert cs.Pattern.load("p.json").recipe["sources"] == ["other.png"]
    found = json.loads(run("match a.png b.png --pattern p.json --json").output)
    assert outline_error(np.array(found["homography"]), TRUTH, (512, 512)) < 0.5


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("match a.png missing.png", "missing.png"),
        ("match a.png b.png --draw b.png", "b.png"),
        ("match a.png b.png --draw out.txt", "cannot draw"),
        ("match a.png b.png --threshold 0", "threshold"),
        ("match a.png b.png --pattern a.png", "not a pattern file"),
        ("match a.png b.png --features superpoint --pattern p.json", "only to --features orb"),
        ("match a.png b.png --features sift", "orb, superpoint"),
        ("train-pattern a.png -o b.png", "use .json"),
        ("train-pattern blank.png", "no photo"),
    ],
)
def test_bad_input_is_one_line_and_changes_no_file(command, cause):
    assert cause in refusal(command)
