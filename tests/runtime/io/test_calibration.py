import json

import cv2
import numpy as np
import pytest

from cornersmith.runtime.io.calibration import read_calibration

MATRIX = np.array([[600.5, 0, 320], [0, 601, 240], [0, 0, 1]])
LENS = np.array([-0.28, 0.07, 1e-4, 0, 0])
ROWS = "600.5 0 320\n0 601 240\n0 0 1\n"
ROS = """image_width: 640
image_height: 480
camera_matrix:
  rows: 3
  cols: 3
  data: [600.5, 0, 320, 0, 601, 240, 0, 0, 1]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [-0.28, 0.07, 1e-4, 0, 0]
"""
JSON = json.dumps({"camera_matrix": MATRIX.tolist(), "distortion": LENS.tolist()}, indent=1)


def check(path):
    camera = read_calibration(path)
    np.testing.assert_array_equal(camera.matrix, MATRIX)
    np.testing.assert_array_equal(camera.distortion, LENS)
    return camera


@pytest.mark.parametrize("suffix", ["yml", "xml", "json"])
def test_opencvs_own_files(tmp_path, suffix):
    path = tmp_path / f"camera.{suffix}"
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    fields = {"image_width": 640, "image_height": 480, "fisheye_model": 0}
    for name, value in {**fields, "camera_matrix": MATRIX, "dist_coeffs": LENS[:, None]}.items():
        storage.write(name, value)
    storage.release()
    assert check(path).size == (640, 480)


def test_npz(tmp_path):
    np.savez(tmp_path / "camera.npz", mtx=MATRIX, dist=LENS[None], rvecs=np.array([None]))
    check(tmp_path / "camera.npz")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        ROS,
        "%YAML:1.0\n---\n" + ROS,
        JSON,
        f"# K: ours\n{ROWS}\n-0.28, 0.07, 1e-4, 0, 0",
        f"{MATRIX}\n{LENS}",
        (ROWS + '"-0.28" "0.07" 1e-4 0 0').replace(" ", ";"),
    ],
)
def test_text_as_editors_save_it(tmp_path, text, encoding):
    (tmp_path / "camera").write_text(f"\n{text}\n\n", encoding, newline="\r\n")
    check(tmp_path / "camera")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "three rows"),
        (ROWS.replace(".", ","), "decimal points"),
        (ROWS.replace("601", "nan"), "finite"),
        (ROWS.replace("601", "fy"), "'fy'"),
        (ROWS + "-0,28 0,07 0,001 0 0", "decimal points"),
        (JSON.replace("0.07", "null"), "lists of numbers"),
        (JSON[:-9], "Expecting"),
        (JSON.replace("distortion", "distortions"), "would be ignored"),
        (ROS.replace("plumb_bob", "equidistant"), "lens model"),
        (ROS.replace("camera_matrix", "projection"), "needs a camera_matrix"),
        ("K: &a [*a]", "short lists|recursive"),
        ("K: [1, 2", "flow sequence"),
        ("<a>", "no element"),
        ("PK\x03\x04", "zip"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, text, cause):
    (tmp_path / "camera").write_text(text)
    with pytest.raises(ValueError, match=f"camera is not a usable camera file: .*({cause})"):
        read_calibration(tmp_path / "camera")
