import json
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

import cornersmith as cs
from cornersmith import evaluation as ev
from cornersmith.commands import _methods
from cornersmith.runtime.frames import Footage
from support import commands
from support.clips import panning, write_clip
from support.pictures import photo
from support.sequences import write_sequence

SEQUENCE = ev.render_sequence(photo("astronaut"), views=3, size=(200, 150))


@pytest.fixture(autouse=True)
def _folder_with_a_sequence(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    write_sequence(Path("sets/v_face"), SEQUENCE, "{}.png", "H_1_{}")


def run(line):
    return commands.run(f"evaluate {line}")


def summary(line):
    result = run(f"{line} -o r.json")
    assert result.exit_code == 0, result.output
    return json.loads(Path("r.json").read_text())["summary"]


@pytest.mark.parametrize(
    "line",
    [
        "repeatability -d fast9,harris",
        "noise -d fast9 -d harris",
        "speed -d harris",
        "matching -m sift",
    ],
)
def test_each_measure_gives_a_table_a_plot_and_json(line):
    result = run(f"{line} sets -o r.json --plot r.png")
    document = json.loads(Path("r.json").read_text())
    assert (document["format"], document["version"]) == (f"cornersmith-{line.split()[0]}", 1)
    assert all(f"| {name} " in result.stdout for name in document["summary"])
    assert cs.read_image("r.png").std() > 10


def test_the_command_equals_the_function():
    area = summary("repeatability sets -d FAST-9 -e 3")["FAST-9"]["area_3px"]
    expected = ev.repeatability("fast9", "sets", epsilons=[3]).area("fast9", 3)
    assert area == pytest.approx(expected, rel=1e-5)


def test_photos_are_rendered():
    summary("repeatability sets/v_face/1.png -d fast9 --kind planar --kind geometric")
    assert json.loads(Path("r.json").read_text())["sequences"] == ["1 planar", "1 geometric"]


def test_functions_come_from_modules_and_files():
    Path("my_detector.py").write_text(
        "import cornersmith as cs\ndef find(image, count):\n"
        "    return cs.detect(image, n=12, max_corners=count)\n"
    )
    result = summary("repeatability sets -d fast12,my_detector:find,my_detector.py:find")
    assert result["fast12"] == result["my_detector:find"] == result["my_detector.py:find"]


def test_names_that_need_the_compiler(monkeypatch):
    monkeypatch.setattr(_methods, "compile_tree", lambda tree: tree)
    for name, n in [("fast16", 16), ("fast12-hand", 12)]:
        tree = _methods.detector_named(name)
        assert tree.n == n
        assert tree.verify()
    tree.save("t.json")
    assert _methods.detector_named("t.json") == tree


def test_speed_takes_the_rate_of_the_video():
    write_clip(Path("clip.mp4"), panning(4))
    figures = summary("speed clip.mp4 -d fast9")["fast9"]
    assert ev.speed("fast9", "clip.mp4").corners[0] == figures["corners"]
    rate = next(iter(Footage("clip.mp4"))).rate
    assert figures["share_of_frame"] == pytest.approx(figures["milliseconds"] * rate / 1e3, 1e-4)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("repeatability absent", "No such file"),
        ("repeatability sets -d sobel", "no detector is named 'sobel'"),
        ("repeatability sets -d absent.json", "No such file"),
        ("repeatability sets -d absent:find", "No module named"),
        ("repeatability sets -d math:pi", "not a function"),
        ("repeatability sets --plot sets/v_face/1.png", "is an input"),
        ("repeatability sets -o sets/v_face/H_1_2", "is an input"),
        ("repeatability sets -o new.png", "use .json"),
        ("repeatability sets --plot r.txt", "must end in"),
        ("noise sets -d fast9 --sigma -1", "sigma must be positive"),
        ("speed sets -d fast9 --rate 0", "rate must be positive"),
        ("matching sets -m harris", "no extractor is named"),
    ],
)
def test_bad_input_is_one_line_and_changes_no_file(line, message):
    assert message in commands.refusal(f"evaluate {line}")


def test_a_missing_extra_gives_one_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "cv2", None)
    assert "pip install '.[eval]'" in run("repeatability sets -d harris").stderr
    assert run("repeatability sets -d fast9").exit_code == 0


@pytest.mark.parametrize("line", ["repeatability sets -d", "matching sets -m"])
def test_the_network_is_measured_or_its_extra_is_named(line):
    result = run(f"{line} superpoint")
    if find_spec("torch"):
        assert "| superpoint " in result.stdout
    else:
        assert "[neural]" in result.stderr
        assert result.stderr.count("\n") == 1
