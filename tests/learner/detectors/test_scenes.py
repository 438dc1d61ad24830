import shutil
import weakref

import numpy as np
import pytest

from cornersmith import evaluation as ev
from cornersmith.learner.detectors import scenes
from support.pictures import photo
from support.sequences import write_cambridge


@pytest.mark.parametrize("count", [5, 40])
def test_large_photos_are_not_held_whole(monkeypatch, count):
    monkeypatch.setattr(scenes, "_PATCH", 100)
    monkeypatch.setattr(scenes, "_pair", lambda patch, rng: patch)
    given = []

    def photos():
        for mark in range(count):
            assert sum(each() is not None for each in given) <= 1
            large = photo("gravel") & 0xC0 | mark
            given.append(weakref.ref(large))
            yield large

    patches, _ = scenes.gather(photos(), 12, 0)
    assert len({patch.tobytes() for patch in patches}) == 12
    marks = [patch[0, 0] & 0x3F for patch in patches]
    assert len(set(marks)) == min(count, 12)
    assert max(marks) >= 0.7 * count


def test_per_pixel_warps_are_read_once_and_count_towards_the_limit(tmp_path, monkeypatch):
    scene = ev.render_sequence(photo("camera"), "relief", views=2, size=(80, 64))
    folder = write_cambridge(tmp_path / "box", scene)
    (held,), _ = scenes.gather(folder, 1, 0)
    monkeypatch.setattr(scenes, "MAX_BYTES", 9 * 2 * 80 * 64 - 1)
    with pytest.raises(ValueError, match="give fewer"):
        scenes.gather(folder, 1, 0)
    shutil.rmtree(folder)
    middle = np.array([(40.0, 30)])
    np.testing.assert_allclose(held.warps[0, 1](middle), scene.warps[0, 1](middle), atol=1e-4)
