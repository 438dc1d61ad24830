import json
import pickle
import zlib

import numpy as np
import pytest

import cornersmith as cs
from cornersmith.runtime.features.sampling import SAMPLINGS
from support.pictures import photo


def ends(name):
    return cs.Pattern.named(name, 1024, patch_size=100).tests.reshape(-1, 2, 2).astype(float)


def test_samplings_follow_the_paper():
    assert ends("uniform").std() == pytest.approx(100 / 12**0.5, rel=0.05)
    assert ends("gaussian").std() == pytest.approx(100 / 5, rel=0.07)
    assert np.diff(ends("local"), axis=1).std() == pytest.approx(100 / 10, rel=0.07)
    assert len(np.unique(ends("polar").reshape(-1, 2), axis=0)) <= 128
    assert not ends("centre")[:, 0].any()


@pytest.mark.parametrize("name", [*SAMPLINGS, "learned"])
def test_tests_are_distinct(name):
    pairs = cs.Pattern.named(name).tests.reshape(-1, 2, 2).tolist()
    distinct = {frozenset(map(tuple, pair)) for pair in pairs}
    assert len(distinct) == 256
    assert {len(pair) for pair in distinct} == {2}


def test_draws_never_change_as_descriptors_get_stored():
    drawn = b"".join(cs.Pattern.named(name, patch_size=48).tests.tobytes() for name in SAMPLINGS)
    assert zlib.crc32(drawn) == 1089529152
    assert (cs.Pattern.named("polar", seed=1).tests != cs.Pattern.named("polar").tests).any()


def test_the_shipped_pattern_shares_few_points():
    assert len(np.unique(cs.Pattern.named("learned").tests.reshape(-1, 2), axis=0)) <= 128


def test_a_file_or_a_pickle_gives_the_same_descriptors(tmp_path):
    pattern, path = cs.Pattern.named("local", 512, seed=3), tmp_path / "p.json"
    expected = cs.orb(photo("camera"), pattern=pattern).descriptors
    pattern.save(path)
    assert expected.shape == (500, 64)
    assert cs.Pattern.load(path).recipe == pattern.recipe
    for same in (path, str(path), pickle.loads(pickle.dumps(pattern))):
        np.testing.assert_array_equal(cs.orb(photo("camera"), pattern=same).descriptors, expected)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"tests": None}, "rows of four"),
        ({"tests": [[0, 0, 1.5, 1]] * 64}, "whole numbers"),
        ({"tests": [[0, 0, 1, 1]] * 63 + [[1]]}, "lengths differ"),
        ({"tests": [[0, 0, 1, 1]] * 65}, "multiple of 64"),
        ({"tests": [[0, 0, 1, -128]] * 64}, "within"),
        ({"recipe": []}, "recipe"),
        ({"version": 2}, "newer"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, change, cause):
    path = tmp_path / "p.json"
    cs.Pattern.named("learned").save(path)
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(ValueError, match=f"p.json.*{cause}"):
        cs.Pattern.load(path)
