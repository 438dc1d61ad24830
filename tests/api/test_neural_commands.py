import subprocess
import sys
import time
from contextlib import chdir

import pytest
from click.testing import CliRunner
from PIL import Image

import cornersmith as cs
from cornersmith.cli import main
from support.pictures import photo

WITHOUT_TORCH = "import sys; sys.modules['torch'] = sys.modules['safetensors'] = None"
QUICK_CHECKPOINTS = "import cornersmith.learner.neural.training as t; t.CHECKPOINT_SECONDS = 0"


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_photo(tmp_path):
    Image.fromarray(photo("camera")).save(tmp_path / "photo.png")
    with chdir(tmp_path):
        yield


def run(line):
    return CliRunner().invoke(main, line.split())


def start(prelude, line):
    code = f"{prelude}\nfrom cornersmith.cli import main; main()"
    return subprocess.Popen(
        [sys.executable, "-c", code, *line.split()],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def test_the_stages_chain_and_repeat():
    pytest.importorskip("support.networks")
    quickly = "--homographies 2 --size 160 --min-score 0"
    for line in (
        "train-magicpoint --steps 2 --batch 2",
        f"adapt photo.png --detector magicpoint.safetensors {quickly}",
        "train-superpoint labels --start magicpoint.safetensors --steps 2 -o first.safetensors",
        f"adapt photo.png --detector first.safetensors {quickly} -o again",
        "train-superpoint again --start first.safetensors --minutes 0.002 --credits Mine",
    ):
        result = run(line)
        assert result.exit_code == 0, result.output
    recipe = cs.SuperPoint("superpoint.safetensors").recipe
    assert (recipe["credits"], recipe["labels"]["detector"]) == ("Mine", "start")
    assert recipe["start"]["sha256"] == cs.SuperPoint("first.safetensors").recipe["sha256"]
    assert recipe["steps"] < 100


def test_adapt_names_bad_files_and_labels_the_rest(tmp_path):
    (tmp_path / "bad.png").write_text("no picture")
    result = run("adapt bad.png absent.png photo.png --detector fast9 --homographies 2 --size 96")
    assert result.exit_code == 1
    for words in ("bad.png", "absent.png", "Labelled 1 photo", "2 inputs failed"):
        assert words in result.output
    assert len(list((tmp_path / "labels").glob("*.png"))) == 1


def test_training_survives_a_kill(tmp_path):
    pytest.importorskip("support.networks")
    line = "train-magicpoint --batch 1 --steps 40"
    with start(QUICK_CHECKPOINTS, line) as process:
        while process.poll() is None and not list(tmp_path.glob("magicpoint.*.checkpoint")):
            time.sleep(0.002)
        process.kill()
    assert "resumed at step" in run(line).output
    assert cs.SuperPoint("magicpoint.safetensors").recipe["steps"] == 40


def test_a_classical_teacher_is_distilled_without_torch():
    for line in (
        "adapt photo.png --detector harris --homographies 5 --size 256",
        "distil labels --max-nodes 100 --examples 50000",
    ):
        output = start(WITHOUT_TORCH, line).communicate()[0]
        assert "Wrote" in output, output
    assert 1 < cs.Tree.load("tree.json").node_count <= 100


@pytest.mark.parametrize("line", ["train-magicpoint", "adapt photo.png", "train-superpoint labels"])
def test_without_torch_a_command_names_the_extra(line, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    result = run(line)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert "`neural` extra" in result.output
    with pytest.raises(ImportError, match="`neural` extra"):
        cs.SuperPoint()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train-magicpoint -o photo.png", "must be named *.safetensors"),
        ("adapt photo.png --detector nobody", "no detector is named 'nobody'"),
        ("adapt photo.png --detector fast9 -o .", "holds other files"),
        ("adapt photo.png --detector fast9 -o photo.png", "photo.png: File exists"),
        ("adapt photo.png --detector fast9 --minutes nan", "minutes must be"),
        ("adapt photo.png --detector fast9 --homographies 0", "homographies must be"),
        ("distil .", "not a folder of labels"),
    ],
)
def test_bad_input_gets_one_line(line, message, tmp_path):
    result = run(line)
    assert (result.exit_code, result.output.count("\n")) == (1, 1)
    assert message in result.output
    assert [path.name for path in tmp_path.iterdir()] == ["photo.png"]
