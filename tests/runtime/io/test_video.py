from contextlib import nullcontext
from types import SimpleNamespace

import av
import numpy as np
import pytest
from skimage import data

import cornersmith as cs
from cornersmith.runtime.frames import Footage
from cornersmith.runtime.io import video
from support.clips import difference, panning, write_clip

FRAMES = panning()
CONTAINERS = [
    ("a.avi", "mpeg4", None),
    ("a.mp4", "h264", None),
    ("a.mp4", "h264", {"movflags": "faststart"}),
    ("a.mp4", "h264", {"movflags": "frag_keyframe+empty_moov"}),
    ("a.mov", "mpeg4", None),
    ("a.mkv", "h264", None),
    ("a.webm", "vp8", None),
]


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        *CONTAINERS,
        ("a.mkv", "h264", {"live": "1"}),
        ("a.ts", "h264", None),
        ("a.h264", "h264", None),
    ],
)
def test_sound_clips_give_every_frame_and_its_time(tmp_path, name, codec, options):
    path = write_clip(tmp_path / name, FRAMES, codec=codec, options=options)
    frames = list(Footage(path))
    assert [frame.number for frame in frames] == list(range(12))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(12) / 25)
    assert max(map(difference, [frame.pixels for frame in frames], FRAMES)) < 4


@pytest.mark.parametrize(("name", "codec", "options"), CONTAINERS)
@pytest.mark.parametrize("share", [0.01, 0.5, 0.97])
def test_truncated_clips_are_named(tmp_path, name, codec, options, share):
    path = write_clip(tmp_path / name, FRAMES, codec=codec, options=options)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    with pytest.raises(ValueError, match=f"{name} .*truncated"):
        list(cs.read_frames(path))


def test_a_clip_that_declares_no_length_is_caught_by_its_last_frame(tmp_path):
    path = write_clip(tmp_path / "a.flv", FRAMES[:1], codec="flv")
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(ValueError, match="truncated"):
        list(cs.read_frames(path))


@pytest.mark.parametrize(("name", "codec", "options"), CONTAINERS[:3])
def test_a_phones_trailer_is_no_truncation(tmp_path, name, codec, options):
    path = write_clip(tmp_path / name, FRAMES, codec=codec, options=options)
    path.write_bytes(path.read_bytes() + b"SEFH trailer of a phone's camera")
    assert len(list(cs.read_frames(path))) == 12


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_phone_video_comes_out_upright(tmp_path, degrees, mirrored):
    def turn(stream):
        stream.set_display_rotation(degrees, hflip=mirrored)

    frames = list(cs.read_frames(write_clip(tmp_path / "a.mp4", FRAMES, setup=turn)))
    expected = np.rot90(FRAMES[-1], degrees // 90)
    assert difference(frames[-1], np.fliplr(expected) if mirrored else expected) < 2
    assert frames[-1].flags.c_contiguous


@pytest.mark.parametrize("colour_range", [0, 1, 2])
@pytest.mark.parametrize("pixels", ["yuv420p", "yuv444p", "yuv420p10le"])
def test_every_range_gives_full_range_gray(tmp_path, pixels, colour_range):
    def tag(stream):
        stream.codec_context.color_range = colour_range

    ramp = np.tile(np.arange(256, dtype=np.uint8), (16, 1))
    path = write_clip(tmp_path / "a.mkv", [ramp], codec="ffv1", pixels=pixels, setup=tag)
    (frame,) = cs.read_frames(path)
    assert frame.dtype == np.uint8
    assert np.abs(frame.astype(int) - ramp).max() <= 1


@pytest.mark.parametrize("pixels", ["yuv420p", "yuv420p10le"])
@pytest.mark.parametrize("colorspace", [3, 8, 9, 10, 11, 14])
def test_every_colour_matrix_is_read(tmp_path, pixels, colorspace):
    def tag(stream):
        stream.codec_context.colorspace = colorspace

    path = write_clip(tmp_path / "a.mkv", FRAMES[:1], codec="ffv1", pixels=pixels, setup=tag)
    assert difference(next(cs.read_frames(path)), FRAMES[0]) < 1


@pytest.mark.parametrize("colorspace", [1, 2, 5, 6])
def test_gray_is_exactly_ffmpegs(tmp_path, colorspace):
    planes = np.ascontiguousarray(data.astronaut()[:501, :333].transpose(2, 0, 1))
    with av.open(tmp_path / "a.mkv", "w") as container:
        stream = container.add_stream("ffv1", width=333, height=501, pix_fmt="yuv444p")
        stream.codec_context.colorspace = colorspace
        container.mux(stream.encode(av.VideoFrame.from_ndarray(planes, format="yuv444p")))
        container.mux(stream.encode())
    with av.open(tmp_path / "a.mkv") as container:
        expected = next(container.decode(video=0)).to_ndarray(format="gray")
    assert np.array_equal(next(cs.read_frames(tmp_path / "a.mkv")), expected)


@pytest.mark.parametrize(("pixels", "scale"), [("gray", np.uint8(1)), ("gray16le", np.uint16(99))])
def test_gray_video_keeps_its_values(tmp_path, pixels, scale):
    stored = [frame * scale for frame in FRAMES]
    path = write_clip(tmp_path / "a.mkv", stored, codec="ffv1", pixels=pixels)
    assert np.array_equal(list(cs.read_frames(path)), stored)


def test_names_are_never_protocols_or_patterns(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("take:1.mp4", "100%d.mp4", "no suffix"):
        write_clip(tmp_path / "a.mp4", FRAMES).rename(name)
        assert len(list(cs.read_frames(name))) == 12


def test_a_playlist_is_not_followed(tmp_path):
    write_clip(tmp_path / "real.mp4", FRAMES)
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile real.mp4\n")
    with pytest.raises(ValueError, match="not a picture or video"):
        list(cs.read_frames(tmp_path / "list.mp4"))


def test_a_camera_goes_on_after_an_empty_packet(tmp_path, monkeypatch):
    with av.open(write_clip(tmp_path / "a.mkv", FRAMES, codec="ffv1")) as clip:
        first, *rest = clip.demux()
        packets = [first, av.Packet(b""), *rest]
        camera = SimpleNamespace(streams=clip.streams, demux=lambda _: packets)
        monkeypatch.setattr(video, "open_camera", lambda _: nullcontext(camera))
        assert len(list(cs.read_frames("camera:0"))) == len(FRAMES)


def test_sound_alone_is_refused(tmp_path):
    with av.open(tmp_path / "a.mp4", "w") as container:
        stream = container.add_stream("aac", 8000)
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 4096), np.float32), "fltp", "mono")
        silence.sample_rate = 8000
        container.mux([*stream.encode(silence), *stream.encode()])
    with pytest.raises(ValueError, match="holds no video"):
        list(cs.read_frames(tmp_path / "a.mp4"))


def test_a_title_in_another_encoding_does_not_stop_the_reading(tmp_path):
    path = tmp_path / "clip.avi"
    with av.open(path, "w") as container:
        container.metadata["title"] = "caf?"
        stream = container.add_stream("mpeg4", 25, width=64, height=48)
        container.mux(stream.encode(av.VideoFrame(64, 48)) + stream.encode())
    path.write_bytes(path.read_bytes().replace(b"caf?", "café".encode("latin-1")))
    assert [frame.shape for frame in cs.read_frames(path)] == [(48, 64)]
