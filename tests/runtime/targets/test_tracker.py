import pickle

import numpy as np
import pytest

import cornersmith as cs
from support.staging import error, placed, reference, staged, trained

PICTURE = reference("astronaut")


@pytest.fixture
def tracker():
    return cs.Tracker(cs.Locator([trained("astronaut")]))


def test_it_holds_still_in_a_still_scene(tracker):
    view = placed(PICTURE, tilt=20)
    frames = [staged((PICTURE, view), noise=5, seed=seed) for seed in range(8)]
    alone = np.array([tracker.locator.locate(frame)[0].outline for frame in frames])
    tracked = np.array([tracker.track(frame)[0].outline for frame in frames])
    assert np.ptp(tracked, axis=0).max() == 0 < np.ptp(alone, axis=0).max()


@pytest.mark.parametrize("speed", [0.1, 1, 25])
def test_it_does_not_lag(tracker, speed):
    for time in range(10):
        view = placed(PICTURE, (200 + speed * time, 240), turn=20 + speed * time / 10)
        (found,) = tracker.track(staged((PICTURE, view), seed=time))
        assert error(found, PICTURE, view) < 0.4


def test_it_lets_go_and_recovers_at_once(tracker):
    first, second = placed(PICTURE, (200, 200)), placed(PICTURE, (450, 300), 0.7, turn=170)
    assert len(tracker.track(staged((PICTURE, first)))) == 1
    assert tracker.track(staged()) == []
    for view in (second, first):
        (found,) = tracker.track(staged((PICTURE, view)))
        assert error(found, PICTURE, view) < 0.5


def test_it_follows_a_target_that_grows_too_small_to_find(tracker):
    for scale in 0.5 * 0.95 ** np.arange(20):
        view = placed(PICTURE, scale=scale)
        frame = staged((PICTURE, view))
        (found,) = tracker.track(frame)
        assert error(found, PICTURE, view) < 1
    assert len(pickle.loads(pickle.dumps(tracker)).track(frame)) == 1
    tracker.reset()
    assert tracker.track(frame) == []


def test_copies_are_tracked_apart(tracker):
    for time in range(4):
        views = placed(PICTURE, (150, 200), 0.7), placed(PICTURE, (470, 200 + 9 * time), 0.7)
        found = tracker.track(staged(*((PICTURE, view) for view in views), seed=time))
        found.sort(key=lambda each: each.outline[0, 0])
        assert max(error(f, PICTURE, view) for f, view in zip(found, views, strict=True)) < 0.5


def test_changing_a_result_does_not_disturb_it(tracker):
    view = placed(PICTURE)
    for _ in range(3):
        (found,) = tracker.track(staged((PICTURE, view)))
        assert error(found, PICTURE, view) < 0.3
        assert np.abs(found.homography - view / view[2, 2]).max() < 0.5
        found.outline[:] += 0.2
        found.homography[:] *= 2
