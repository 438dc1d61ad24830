import json
from pathlib import Path

import pytest
from PIL import Image

import cornersmith as cs
from support.commands import refusal, run
from support.pictures import photo

FRAMES = 4


@pytest.fixture(autouse=True)
def _short_and_quick(monkeypatch):
    monkeypatch.setattr("cornersmith.commands.demo._FRAMES", FRAMES)
    monkeypatch.setenv("CFLAGS", "-O0")


def demo(*arguments):
    return run(["demo", *arguments])


def test_it_runs_the_whole_chain_and_runs_again_on_the_folder_around_it():
    folder = Path("cornersmith-demo")
    result = demo()
    assert result.exit_code == 0, result.output
    assert cs.Tree.load(folder / "tree.json").verify()
    assert (folder / "c/cs.h").exists()
    for name in ("corners.mp4", "found.mp4"):
        assert len(list(cs.read_frames(folder / name))) == FRAMES
    lines = (folder / "found.jsonl").read_text().splitlines()
    assert [len(json.loads(line)["found"]) for line in lines] == [1] * FRAMES

    Image.fromarray(photo("coins")).save("-coins.png")
    result = demo(".")
    assert result.exit_code == 0, result.output
    assert cs.Tree.load(folder / "tree.json").training.frames == 1
    assert cs.read_image(folder / "corners.png").shape == photo("coins").shape
    assert "is an input" in demo(str(folder / "clip.mp4")).stderr


@pytest.mark.parametrize("name", ["tree.json", "clip.mp4", "README.txt"])
def test_it_overwrites_no_file_of_the_users(name):
    Path(name).write_text("mine")
    assert f"{name} is not from an earlier demo" in refusal("demo -o .")


def test_a_missing_compiler_or_source_stops_it_before_any_work(monkeypatch):
    assert "gone.mp4: No such file" in refusal("demo gone.mp4")
    monkeypatch.setenv("CC", "/no/such/cc")
    assert "/no/such/cc" in refusal("demo")
