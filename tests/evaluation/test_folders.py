import numpy as np
import pytest

from cornersmith import evaluation as ev
from cornersmith.evaluation.warps import pixel_grid
from support.pictures import photo
from support.sequences import write_cambridge, write_sequence

SIZE = (64, 48)
FLAT = ev.render_sequence(photo("camera"), views=3, size=SIZE)


def write_planar(folder, *layout):
    return write_sequence(folder, FLAT, *layout)


@pytest.mark.parametrize(
    "layout",
    [
        ("img{}.ppm", "H1to{}p"),
        ("img{}.pgm", "H1to{}p"),
        ("img{}.PNG", "H1to{}p"),
        ("{}.ppm", "H_1_{}"),
    ],
)
def test_planar_layouts(tmp_path, layout):
    sequence = ev.read_sequence(write_planar(tmp_path / "graf", *layout))
    assert sequence.name == "graf"
    assert len(list(sequence.pairs())) == 6
    np.testing.assert_array_equal(sequence.images, FLAT.images)
    np.testing.assert_allclose(sequence.homographies, FLAT.homographies)


def test_matrices_as_windows_saves_them(tmp_path):
    write_planar(tmp_path).joinpath("H1to2p").write_bytes(
        b"\xef\xbb\xbf\r\n 1\t0 4 \r\n0 1 0\r\n\r\n0 0 1"
    )
    assert ev.read_sequence(tmp_path).warps[0, 1](np.array([[1.0, 2]])).tolist() == [[5, 2]]


@pytest.mark.parametrize("suffix", [".warp", ".npy"])
def test_per_pixel_warps_score_as_the_exact_ones(tmp_path, suffix):
    scene = ev.render_sequence(photo("camera"), "geometric", views=3, size=(120, 90))
    write_cambridge(tmp_path, scene, suffix)
    read, exact = (ev.repeatability("fast9", x) for x in (ev.read_sequences(tmp_path), scene))
    assert exact.area("fast9") > 500
    np.testing.assert_array_equal(read.rates, exact.rates)

    write = np.save if suffix == ".npy" else np.savetxt
    write(tmp_path / f"warps/warp_0_1{suffix}", np.zeros((120 * 90 - 1, 2)))
    with pytest.raises(ValueError, match=r"warp_0_1.* each of 120x90 pixels"):
        ev.repeatability("fast9", ev.read_sequences(tmp_path))


@pytest.mark.parametrize("lines", [64 * 48, 48, 1])
def test_a_warp_file_may_break_its_lines_by_pixel_by_row_or_not_at_all(tmp_path, lines):
    table = pixel_grid(SIZE) + np.array([2, 1])
    table[0] = -1
    np.savetxt(write_cambridge(tmp_path, FLAT) / "warps/warp_0_1.warp", table.reshape(lines, -1))
    moved = ev.read_sequence(tmp_path).warps[0, 1](np.array([(0.0, 0), (5, 30), (63, 0)]))
    np.testing.assert_array_equal(moved, [(np.nan, np.nan), (7, 31), (np.nan, np.nan)])


def test_a_point_between_pixels_moves_with_its_nearest():
    table = np.array([[(5, 5), (-1, -1)]], np.float32)
    moved = ev.PixelWarp(table, (9, 9))(np.array([(0.25, -0.25), (0.75, 0), (2, 0)]))
    np.testing.assert_array_equal(moved, [(5.25, 4.75), (np.nan, np.nan), (np.nan, np.nan)])


def test_sequences_are_found_below_a_folder(tmp_path):
    write_planar(tmp_path / "oxford/wall")
    write_planar(tmp_path / "hpatches/v_bird", "{}.ppm", "H_1_{}")
    assert [each.name for each in ev.read_sequences(tmp_path)] == ["v_bird", "wall"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "3 rows of 3"),
        ("1 0 0\n0 1 0", "3 rows of 3"),
        ("1 0 0\n0 1\n0 0 1", "rows of numbers"),
        ("1,5 0 0\n0 1 0\n0 0 1", "rows of numbers"),
        ("1 0 0\n2 0 0\n0 0 1", "invertible"),
        ("nan 0 0\n0 1 0\n0 0 1", "finite"),
    ],
)
def test_bad_matrices_are_named(tmp_path, text, message):
    write_planar(tmp_path).joinpath("H1to3p").write_text(text)
    with pytest.raises(ValueError, match=f"H1to3p.*{message}"):
        ev.read_sequence(tmp_path)


def test_missing_parts_are_named(tmp_path):
    with pytest.raises(FileNotFoundError):
        ev.read_sequences(tmp_path / "absent")
    with pytest.raises(ValueError, match=r"no sequence.*H1to2p"):
        ev.read_sequences(tmp_path)
    write_planar(tmp_path).joinpath("img3.ppm").unlink()
    with pytest.raises(ValueError, match="lacks the picture img3"):
        ev.read_sequence(tmp_path)
