import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from support.clips import write_clip
from support.commands import refusal, run
from support.pictures import photo

SCENE = photo("astronaut")
FACE = SCENE[30:190, 140:300]
CAMERA = np.array([[400, 0, 159.5], [0, 400, 119.5], [0, 0, 1]])


def lines_of(text):
    return [json.loads(line) for line in text.splitlines()]


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("targets")
    Image.fromarray(FACE).save(folder / "face.png")
    Image.fromarray(photo("coins")).save(folder / "coins.png")
    cs.train_target(folder / "face.png").save(folder / "face.target")
    write_clip(folder / "clip.mp4", [SCENE[:240, 60 + 3 * i : 380 + 3 * i] for i in range(6)])
    np.savetxt(folder / "camera.txt", CAMERA)
    return folder


@pytest.fixture(autouse=True)
def _folder(made):
    shutil.copytree(made, ".", dirs_exist_ok=True)


def test_training_writes_what_python_trains_and_draws_its_features():
    result = run("train-target face.png -o out.target --draw map.png")
    assert Path("out.target").read_bytes() == Path("face.target").read_bytes()
    target = cs.Target.load("out.target")
    assert f"out.target: rated {target.rating} of 100" in result.stdout
    assert all(advice in result.stdout for advice in target.advice)
    with Image.open("map.png") as drawn:
        assert drawn.size == target.size
        assert np.ptp(np.asarray(drawn), axis=2).any()


def test_a_mask_a_name_and_a_size_cap():
    mask = np.zeros(FACE.shape, bool)
    mask[:, 40:] = True
    Image.fromarray(mask).save("mask.png")
    assert run("train-target face.png --mask mask.png --name é --max-bytes 20000").exit_code == 0
    target = cs.Target.load("face.target")
    assert target.name == "é"
    assert target.points[:, 0].min() >= 39
    assert Path("face.target").stat().st_size <= 20000


def test_of_several_pictures_a_blank_one_is_named_and_the_rest_are_trained():
    Image.new("L", (200, 200), 128).save("blank.png")
    result = run("train-target blank.png face.png -o shelf --draw shelf")
    assert result.exit_code == 1
    assert result.stderr.startswith("Error: blank.png")
    assert sorted(path.name for path in Path("shelf").iterdir()) == [
        "face.features.png",
        "face.target",
    ]
    assert run("locate clip.mp4 --target shelf").stdout == "clip.mp4: found in 6 of 6 frames\n"


@pytest.mark.parametrize("track", [True, False])
def test_the_lines_hold_what_python_finds(track):
    result = run(
        f"locate clip.mp4 coins.png --target face.target -o - {'--no-track' * (not track)}"
    )
    locator = cs.Locator([cs.Target.load("face.target")])
    find = cs.Tracker(locator).track if track else locator.locate
    *lines, still = lines_of(result.stdout)
    assert (still["source"], still["time"], still["found"]) == ("coins.png", None, [])
    for number, (line, frame) in enumerate(zip(lines, cs.read_frames("clip.mp4"), strict=True)):
        (written,), (found,) = line["found"], find(frame)
        assert (line["frame"], line["time"]) == (number, pytest.approx(number / 25))
        assert (written["name"], written["inliers"]) == ("face", found.inliers)
        assert written["homography"] == found.homography.tolist()
        np.testing.assert_allclose(written["outline"][0], (80 - 3 * number, 30), atol=0.5)


def test_a_pose_and_an_annotated_video():
    options = "--camera camera.txt --width 0.16 -o out.jsonl --draw out.mp4"
    assert run(f"locate clip.mp4 --target face.target {options}").exit_code == 0
    pose = lines_of(Path("out.jsonl").read_text())[0]["found"][0]["pose"]
    np.testing.assert_allclose(pose["translation"], (0, -0.01, 0.4), atol=0.002)
    np.testing.assert_allclose(pose["rotation"], np.eye(3), atol=0.03)
    assert len(list(cs.read_frames("out.mp4"))) == 6
    blue, green, red = cv2.VideoCapture("out.mp4").read()[1][189, 160].astype(int)
    assert green > max(blue, red) + 80


def test_small_targets_in_a_large_frame():
    frame = np.pad(photo("coins"), ((0, 417), (0, 896)), "symmetric")
    frame[300:360, 500:560] = cv2.resize(FACE, (60, 60), interpolation=cv2.INTER_AREA)
    Image.fromarray(frame).save("wide.png")
    assert run("locate wide.png --target face.target --small-targets").stdout == "wide.png: found\n"


def test_look_alikes_get_a_line_of_warning():
    result = run("locate coins.png --target face.target --target face.target")
    assert (result.exit_code, result.stdout) == (0, "coins.png: not found\n")
    assert result.stderr.startswith("Warning: targets look alike")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train-target gone.png", "gone.png"),
        ("train-target clip.mp4", "not a picture"),
        ("train-target -o coins.png face.png", "named like footage: use .target"),
        ("train-target face.png --draw face.png", "is an input"),
        ("train-target face.png --draw map.txt", "use .png"),
        ("train-target face.png coins.png -o both.target", "name a folder"),
        ("train-target face.png coins.png --name both", "--name"),
        ("train-target face.png --max-bytes 5", "max_bytes"),
        ("train-target face.png --mask coins.png", "mask"),
        ("locate clip.mp4 --target face.png", "face.png"),
        ("locate clip.mp4 --target face.target -o face.target", "is an input"),
        ("locate clip.mp4 --target face.target --draw clip.mp4", "is an input"),
        ("locate clip.mp4 --target face.target -o out.csv", "use .jsonl"),
        ("locate clip.mp4 --target face.target --width 1", "both --camera and --width"),
        ("locate clip.mp4 --target face.target --camera camera.txt --width 0", "width"),
        ("locate clip.mp4 --target face.target --camera face.png --width 1", "camera file"),
        ("locate clip.mp4 --target face.target --camera vga.json --width 1", "at 640x480"),
    ],
)
def test_bad_input_is_one_line_and_changes_no_file(line, cause):
    vga = {"camera_matrix": CAMERA.tolist(), "image_width": 640, "image_height": 480}
    Path("vga.json").write_text(json.dumps(vga))
    assert cause in refusal(line)
