import numpy as np
import pytest

import cornersmith as cs
from cornersmith.learner.patterns.patches import random_view
from cornersmith.runtime.geometry.warping import project
from support.pictures import photo

PHOTOS = [photo("chelsea"), photo("coffee")]


@pytest.fixture(scope="module")
def learned():
    return {
        method: cs.train_pattern(PHOTOS, method=method, bits=64, views=16)
        for method in ("pairs", "greedy")
    }


def correct_matches(pattern):
    rng, image, total = np.random.default_rng(1), photo("astronaut"), 0
    a = cs.orb(image, 1000, pattern=pattern)
    for _ in range(6):
        view, truth = random_view(image, rng)
        b = cs.orb(view, 1000, pattern=pattern)
        i, j = cs.match(a.descriptors, b.descriptors).pairs.T
        total += (np.linalg.norm(project(truth, a.xy[i]) - b.xy[j], axis=1) < 3).sum()
    return total


def test_both_methods_beat_random_tests_on_another_photo(learned):
    random = correct_matches(cs.Pattern.named("gaussian", 64))
    assert correct_matches(learned["greedy"]) > 1.1 * random
    assert correct_matches(learned["pairs"]) > 1.2 * random


def test_greedy_tests_are_balanced_and_uncorrelated(learned):
    def faults(pattern):
        bits = np.unpackbits(cs.orb(photo("astronaut"), 3000, pattern=pattern).descriptors, axis=1)
        correlations = np.corrcoef(bits.T)[np.triu_indices(64, 1)]
        return np.abs(bits.mean(axis=0) - 0.5).mean(), np.abs(correlations).max()

    imbalance, correlation = faults(learned["greedy"])
    random_imbalance, random_correlation = faults(cs.Pattern.named("gaussian", 64))
    assert imbalance < random_imbalance / 2
    assert correlation < 0.5 < random_correlation


def test_the_seed_fixes_the_pattern_and_progress_ends_at_its_total(learned):
    steps = []
    again = cs.train_pattern(PHOTOS, bits=64, views=16, progress=lambda *step: steps.append(step))
    np.testing.assert_array_equal(again.tests, learned["pairs"].tests)
    assert steps == [(done, 80) for done in range(1, 81)]


@pytest.mark.parametrize(
    ("photos", "options", "cause"),
    [
        ([], {}, "no photo"),
        (photo("camera")[:40], {}, "at least 64"),
        (photo("camera")[:64, :64], {"views": 2}, "more texture"),
        (PHOTOS, {"method": "best"}, "method"),
        (PHOTOS, {"bits": 100}, "multiple of 64"),
    ],
)
def test_bad_input_names_its_cause(photos, options, cause):
    with pytest.raises(ValueError, match=cause):
        cs.train_pattern(photos, **options)
