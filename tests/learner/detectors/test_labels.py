import numpy as np
import pytest
from PIL import Image

from cornersmith.learner.detectors.labels import as_labels

IMAGE = np.zeros((30, 40), np.uint8)
POINTS = [[5, 7], [33, 20]]
DOTS = np.zeros(IMAGE.shape, bool)
DOTS[[7, 20], [5, 33]] = True


def labels(given):
    return as_labels(given, IMAGE, "it")


@pytest.mark.parametrize(
    "given",
    [POINTS, [(4.6, 7.4), (33, 20)], DOTS, DOTS * 1.0, DOTS * np.uint8(255), Image.fromarray(DOTS)],
)
def test_points_and_masks_of_dots_are_alike(given):
    read = labels(given)
    assert (read.xy.tolist(), read.scores, read.exact) == (POINTS, None, False)


def test_regions_are_taken_pixel_for_pixel():
    read = labels(DOTS | np.roll(DOTS, 1))
    assert (len(read.xy), read.exact) == (4, True)


def test_a_heat_map_gives_its_peaks_in_order():
    y, x = np.indices(IMAGE.shape)
    heat = sum(k * np.exp(-np.hypot(x - px, y - py)) for k, (px, py) in enumerate(POINTS, 1))
    assert labels(heat).xy.tolist() == POINTS[::-1]
    assert labels(heat).scores == pytest.approx([2, 1])


def test_mask_and_array_files(tmp_path):
    Image.fromarray(DOTS).save(tmp_path / "a.png")
    np.save(tmp_path / "mask.npy", DOTS)
    np.save(tmp_path / "points.npy", POINTS)
    for path in tmp_path.iterdir():
        assert labels(path).xy.tolist() == POINTS
    np.save(tmp_path / "pickle.npy", np.array([{}]))
    with pytest.raises(ValueError, match="not an array of numbers"):
        labels(tmp_path / "pickle.npy")


@pytest.mark.parametrize(
    "text",
    [
        "5,7\n33,20",
        "  5   7 \n33 20\n",
        "# points\n5\t7\n\n33\t20\n",
        "\ufeffX;Y\r\n5;7\r\n;\r\n33;20\r\n",
        'name, y, x\n"a, b", 7, 5\nc, 2e1, 33.0\n',
        "# y,x\n7,5\n20,33\n",
        "# id, x, y\n1 5 7\n2 33 20\n",
        "# the y and x of each point\n5,7\n33,20\n",
        "# y x\nx,y\n5,7\n33,20\n",
        "5,7,\n33,20,\n",
        "frame,x,y\n0.0,5,7\n0e0,33,20\n",
        "x,y\r5,7\r33,20",
        ",x,y\n0,5,7\n1,33,20\n",
        "\tx\ty\n0\t5\t7\n1\t33\t20\n",
    ],
)
def test_tables_as_people_save_them(tmp_path, text):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert labels(tmp_path / "a.csv").xy.tolist() == POINTS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"x;y\n5;7\n3,5;4\n", "line 3.*12.5"),
        (b"row,col\n5,7\n", "line 1.*names x and y"),
        (b"5,7\n\n8\n", "line 3"),
        (b"5,7,1,1\n", "line 1"),
        (b"5,7\n#N/A,7\n", "line 2"),
        (b"frame,x,y\n0.5,5,7\n", "line 2"),
        (b"5,nan\n", "line 1"),
        (b'"5,7\n', "not a table"),
        ("5,7".encode("utf-16"), "UTF-8"),
        (b"frame,x,y\n0,5,7\n1,5,7\n", "2 frames"),
    ],
)
def test_bad_tables_are_named(tmp_path, content, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(ValueError, match=f"a.csv.*{message}"):
        labels(tmp_path / "a.csv")
