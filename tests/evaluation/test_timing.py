import numpy as np
import pytest

from cornersmith import evaluation as ev
from cornersmith.evaluation import timing
from support.pictures import photo


def test_time_and_share_follow_the_clock(monkeypatch):
    clock = [0.0]

    def slow(image):
        clock[0] += 0.004
        return [(1, 1)]

    monkeypatch.setattr(timing.time, "perf_counter", lambda: clock[0])
    result = ev.speed(slow, [photo("camera")] * 3, rate=50)
    expected = {"milliseconds": 4, "share_of_frame": 0.2, "corners": 1}
    assert result.summary()["slow"] == pytest.approx(expected)
    assert "20.0%" in str(result)


def test_detectors_are_timed_at_equal_counts():
    result = ev.speed(["fast9", "opencv-fast", "harris"], [photo("camera")], corners=300, rounds=1)
    assert ((result.corners >= 300) & (result.corners < 330)).all()


def test_no_frames_are_refused():
    with pytest.raises(ValueError, match="no frames"):
        ev.speed("fast9", [])


def test_a_colour_picture_is_not_taken_for_a_stack_of_frames():
    with pytest.raises(ValueError, match="to_gray"):
        ev.speed("fast9", np.zeros((40, 60, 3), np.uint8))
    assert ev.speed("fast9", np.zeros((3, 40, 60), np.uint8), rounds=1).frames == 3
