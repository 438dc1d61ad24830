import av
import numpy as np
import pytest
from PIL import Image

from cornersmith.runtime.frames import Footage
from cornersmith.runtime.io.drawing.canvas import GREEN, PALETTE, Canvas
from cornersmith.runtime.io.drawing.output import drawing_to
from support.clips import difference, panning

BLACK = np.zeros((40, 60), np.uint8)


def inked(canvas):
    return np.argwhere((np.asarray(canvas.image) == GREEN).all(axis=2))[:, ::-1]


def draw(path, frames, rate=None):
    with drawing_to(path) as drawing:
        for pixels in frames:
            drawing.add(Canvas(pixels), rate)


def test_a_ring_is_centred_on_its_point():
    canvas = Canvas(BLACK)
    canvas.points([[20.2, 9.8], [-50, 3], [np.nan, 1], [1e30, 1]])
    assert inked(canvas).mean(axis=0).tolist() == [20, 10]
    canvas.points([[0, 0], [59, 39]])
    canvas.points([])
    assert {(3, 0), (59, 36)} <= set(map(tuple, inked(canvas)))


def test_lines_polygons_and_labels():
    canvas = Canvas(BLACK)
    canvas.lines([[2, 5], [np.inf, 0]], [[9, 5], [0, 0]])
    assert inked(canvas).tolist() == [[x, 5] for x in range(2, 10)]
    for far in (-900, 900, np.nan):
        canvas.lines([[far, far]], [[far, 5]])
    assert len(inked(canvas)) == 8
    canvas.polygon([[20, 10], [900, 10], [900, 30], [20, 30]])
    assert {(59, 10), (59, 30), (20, 20)} <= set(map(tuple, inked(canvas)))
    canvas = Canvas(BLACK)
    canvas.label([-500, -500], "box\n1")
    right, bottom = inked(canvas).max(axis=0)
    assert inked(canvas).min(axis=0).tolist() == [0, 0]
    assert np.asarray(canvas.image)[:bottom, :right, 1].min() < 100  # dark letters on the plate


def test_sixteen_bits_are_stretched_and_frames_join():
    words = np.array([[300, 400, 810]], np.uint16)
    shown = np.asarray(Canvas.side_by_side(words, np.full((2, 1), 9, np.uint8)).image)
    assert shown[..., 0].tolist() == [[0, 50, 255, 9], [0, 0, 0, 9]]


def test_a_picture_holds_the_first_frame(tmp_path):
    draw(tmp_path / "a.PNG", panning(2))
    with Image.open(tmp_path / "a.PNG") as picture:
        assert np.array_equal(picture.convert("L"), panning(1)[0])


@pytest.mark.parametrize("suffix", ["mp4", "mov", "mkv", "avi", "webm"])
def test_video_of_odd_and_mixed_sizes_keeps_its_rate(tmp_path, suffix):
    stored = [*panning(4, 95, 127), np.full((300, 1), 255, np.uint8)]
    draw(tmp_path / f"a.{suffix}", stored, 30000 / 1001)
    frames = list(Footage(tmp_path / f"a.{suffix}"))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(5) / 29.97, abs=1e-3)
    assert difference(frames[0].pixels[:95, :127], stored[0]) < 5
    assert frames[4].pixels.mean(axis=0).argmax() == 63


@pytest.mark.parametrize(
    ("name", "frames", "cause"),
    [
        ("a.png", [], "no frame"),
        ("a.mp4", [], "no frame"),
        ("a.txt", [BLACK], "use one of"),
        ("a.mp4", [np.zeros((2, 40000), np.uint8)], r"cannot encode .*a\.mp4"),
    ],
)
def test_a_failed_drawing_leaves_no_file(tmp_path, name, frames, cause):
    with pytest.raises(ValueError, match=cause):
        draw(tmp_path / name, frames)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", ["mp4", "webm"])
def test_a_video_shows_the_colours_of_the_picture(tmp_path, suffix):
    canvas = Canvas(np.tile(np.arange(255, dtype=np.uint8), (63, 1)))
    for place, colour in enumerate(PALETTE):
        for y in range(16):
            canvas.lines([[32 * place, y]], [[32 * place + 31, y]], colour)
    with drawing_to(tmp_path / f"a.{suffix}") as drawing:
        drawing.add(canvas)
    with av.open(tmp_path / f"a.{suffix}") as container:
        shown = next(container.decode(video=0)).to_ndarray(format="rgb24").astype(int)
    samples = np.s_[8:63:32, 16:255:32]
    assert np.abs(shown[samples] - np.asarray(canvas.image)[samples]).max() <= 4
