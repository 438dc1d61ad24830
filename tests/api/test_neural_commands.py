import signal
import subprocess
import sys

import pytest
from PIL import Image

import cornersmith as cs
from support.commands import refusal, run
from support.pictures import photo

WITHOUT_TORCH = "import sys; sys.modules['torch'] = sys.modules['safetensors'] = None"
KILLED_AT_STEP_3 = """
import itertools, os, signal
from cornersmith.learner.neural import training
training.CHECKPOINT_SECONDS, save, saves = 0, training.save_tensors, itertools.count(1)
def save_and_die(*arguments):
    save(*arguments)
    if next(saves) == 3:
        os.kill(os.getpid(), signal.SIGKILL)
training.save_tensors = save_and_die
"""


@pytest.fixture(autouse=True)
def _folder_with_a_photo():
    Image.fromarray(photo("camera")).save("photo.png")


def run_after(prelude, line):
    code = f"{prelude}\nfrom cornersmith.cli import main; main()"
    command = [sys.executable, "-c", code, *line.split()]
    return subprocess.run(command, capture_output=True, text=True)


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


def test_training_survives_a_kill():
    pytest.importorskip("support.networks")
    line = "train-magicpoint --batch 1 --steps 6"
    assert run_after(KILLED_AT_STEP_3, line).returncode == -signal.SIGKILL
    assert "resumed at step 3" in run(line).output
    assert cs.SuperPoint("magicpoint.safetensors").recipe["steps"] == 6


def test_a_classical_teacher_is_distilled_without_torch():
    for line in (
        "adapt photo.png --detector harris --homographies 5 --size 256",
        "distil labels --max-nodes 100 --examples 50000",
    ):
        done = run_after(WITHOUT_TORCH, line)
        assert done.returncode == 0, done.stderr
    assert 1 < cs.Tree.load("tree.json").node_count <= 100


@pytest.mark.parametrize("line", ["train-magicpoint", "adapt photo.png", "train-superpoint labels"])
def test_without_torch_a_command_names_the_extra(line, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert "`neural` extra" in refusal(line)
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
def test_bad_input_is_one_line_and_changes_no_file(line, message):
    assert message in refusal(line)
