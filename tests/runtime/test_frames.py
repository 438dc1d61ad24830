import os

import pytest
from PIL import Image

import cornersmith as cs
from cornersmith.runtime.frames import Footage
from support.clips import panning, write_clip


@pytest.fixture
def folder(tmp_path):
    root = tmp_path / "take [1]"
    for level, name in enumerate(["f1.png", "F2.PNG", "f10.png", "g/1.bmp", "g/[2].png"]):
        (root / name).parent.mkdir(exist_ok=True)
        Image.new("L", (8, 8), level).save(root / name)
    (root / ".cache").mkdir()
    for stray in ("README", "times.txt", ".DS_Store", "._f1.png", ".cache/0.png"):
        (root / stray).write_text("stray")
    return root


def levels(source):
    return [frame[0, 0] for frame in cs.read_frames(source)]


def test_folders_globs_and_lists_are_in_natural_order(folder):
    assert levels(folder) == levels(folder / "*") == levels(folder / "**") == [0, 1, 2, 3, 4]
    assert levels(str(folder / "f*.png")) == [0, 2]
    assert levels([folder / "g/[2].png", folder / "f1.png"]) == [4, 0]


def test_a_link_to_a_parent_does_not_loop(folder):
    (folder / "g/up").symlink_to(folder)
    assert levels(folder) == [0, 1, 2, 3, 4]


def test_videos_mix_with_pictures(folder):
    write_clip(folder / "clip.mp4", panning(3))
    footage = Footage(folder)
    frames = [(frame.source.name, frame.number, frame.time, frame.rate) for frame in footage]
    assert frames[2:4] == [("clip.mp4", 2, 0.08, 25), ("f1.png", 0, None, None)]
    assert footage.estimate_count() == len(frames) == 8


def test_files_are_read_only_when_reached(folder):
    (folder / "f3.png").write_text("broken")
    frames = cs.read_frames(folder)
    assert [next(frames)[0, 0], next(frames)[0, 0]] == [0, 1]
    with pytest.raises(ValueError, match=r"f3\.png"):
        next(frames)


def test_bad_sources_fail_at_once(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for source, error, cause in [
        (tmp_path / "gone.mp4", FileNotFoundError, "gone.mp4"),
        (tmp_path / "*.png", FileNotFoundError, r"\*\.png"),
        (tmp_path, ValueError, "no pictures or videos"),
        (tmp_path / "pipe", ValueError, "pipe"),
        ("", ValueError, "empty"),
        (0, TypeError, "int"),
    ]:
        with pytest.raises(error, match=cause):
            cs.read_frames(source)
