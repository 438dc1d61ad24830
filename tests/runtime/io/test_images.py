import struct
import zlib

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps
from skimage import data

import cornersmith as cs
from cornersmith.runtime.io.images import read_alpha, read_mask
from support.clips import difference, panning

GRAY = data.camera()[100:196, 150:278]
COLOUR = Image.fromarray(data.astronaut()[:96, 150:278])
WORDS = GRAY * np.uint16(200) + np.uint16(7)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_come_out_upright(tmp_path, suffix, orientation):
    stored = Image.fromarray(GRAY)
    stored.getexif()[0x0112] = orientation
    stored.save(tmp_path / f"a.{suffix}", exif=stored.getexif())
    expected = np.asarray(ImageOps.exif_transpose(stored))
    assert difference(cs.read_image(tmp_path / f"a.{suffix}"), expected) < 4


def test_a_jpeg_reads_exactly_as_in_opencv(tmp_path):
    COLOUR.save(tmp_path / "a.jpg")
    expected = cv2.imread(str(tmp_path / "a.jpg"), cv2.IMREAD_GRAYSCALE)
    assert np.array_equal(cs.read_image(tmp_path / "a.jpg"), expected)


def test_unreadable_exif_is_ignored(tmp_path):
    Image.fromarray(GRAY).save(tmp_path / "a.png", exif=b"Exif\0\0not a directory")
    assert np.array_equal(cs.read_image(tmp_path / "a.png"), GRAY)


@pytest.mark.parametrize(
    ("name", "save"),
    [
        ("a.png", lambda path: Image.fromarray(WORDS).save(path)),
        (
            "a.pgm",
            lambda path: path.write_bytes(b"P5 128 96 65535\n" + WORDS.astype(">u2").tobytes()),
        ),
        ("little.tif", lambda path: tifffile.imwrite(path, WORDS)),
        ("big.tif", lambda path: tifffile.imwrite(path, WORDS, byteorder=">")),
        ("zip.tif", lambda path: tifffile.imwrite(path, WORDS, byteorder=">", compression="zlib")),
        ("tiled.tif", lambda path: tifffile.imwrite(path, WORDS, tile=(32, 32), bigtiff=True)),
    ],
)
def test_sixteen_bit_gray_keeps_its_values(tmp_path, name, save):
    save(tmp_path / name)
    pixels = cs.read_image(tmp_path / name)
    assert pixels.dtype == np.uint16
    assert pixels.flags.writeable
    assert np.array_equal(pixels, WORDS)


def test_sixteen_bit_colour_and_floats_become_bytes(tmp_path):
    tifffile.imwrite(tmp_path / "rgb.tif", np.dstack([GRAY * np.uint16(257)] * 3))
    tifffile.imwrite(tmp_path / "float.tif", GRAY / np.float32(255))
    tifffile.imwrite(tmp_path / "metres.tif", GRAY * np.float32(2))
    assert np.array_equal(cs.read_image(tmp_path / "rgb.tif"), GRAY)
    assert np.array_equal(cs.read_image(tmp_path / "float.tif"), GRAY)
    with pytest.raises(ValueError, match=r"metres\.tif has float32"):
        cs.read_image(tmp_path / "metres.tif")


@pytest.mark.parametrize(
    "name", ["CMYK.jpg", "CMYK.tif", "P.png", "P.tif", "P.gif", "1.png", "1.tif", "RGB.bmp"]
)
def test_colour_modes(tmp_path, name):
    picture = COLOUR.convert(name.split(".")[0])
    picture.save(tmp_path / name)
    assert difference(cs.read_image(tmp_path / name), np.asarray(picture.convert("L"))) < 4


@pytest.mark.parametrize("mode", ["RGBA", "LA", "P"])
def test_black_on_transparent_black_is_visible_and_masked(tmp_path, mode):
    shape = np.zeros((20, 30), bool)
    shape[5:10, 5:20] = True
    if mode == "P":
        picture = Image.fromarray(shape.astype(np.uint8))
        picture.putpalette([0] * 6)
        picture.info["transparency"] = 0
    else:
        picture = Image.new(mode, (30, 20))
        picture.putalpha(Image.fromarray(shape))
    exif = Image.Exif()
    exif[0x0112] = 5
    picture.save(tmp_path / "a.png", exif=exif)
    assert np.array_equal(cs.read_image(tmp_path / "a.png"), np.where(shape.T, 0, 255))
    assert np.array_equal(read_alpha(tmp_path / "a.png"), shape.T)
    assert np.array_equal(read_mask(tmp_path / "a.png"), shape.T)


@pytest.mark.parametrize(
    ("name", "mode", "on"), [("a.png", "L", 1), ("a.png", "RGBA", 255), ("a.jpg", "L", 255)]
)
def test_masks_as_people_save_them(tmp_path, name, mode, on):
    shape = np.zeros((40, 60), np.uint8)
    shape[5:19, 11:37] = 1
    Image.fromarray(shape * on).convert(mode).save(tmp_path / name)
    assert read_alpha(tmp_path / name) is None
    assert np.array_equal(read_mask(tmp_path / name), shape)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "bmp", "gif", "ppm"])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_truncated_pictures_are_named(tmp_path, suffix, share):
    path = tmp_path / f"cut.{suffix}"
    COLOUR.save(path)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * share)])
    for read in (cs.read_image, lambda path: list(cs.read_frames(path))):
        with pytest.raises(ValueError, match=rf"cut\.{suffix} is truncated"):
            read(path)


@pytest.mark.parametrize("name", ["a.png", "a.mp4", "a.txt"])
@pytest.mark.parametrize(("content", "cause"), [("", "empty"), ("words\n" * 999, "not a picture")])
def test_files_that_are_no_pictures(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    for read in (cs.read_image, lambda path: list(cs.read_frames(path))):
        with pytest.raises(ValueError, match=f"{name} is {cause}"):
            read(tmp_path / name)


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif"])
def test_pillows_pixel_limit_is_neither_obeyed_nor_changed(tmp_path, monkeypatch, suffix):
    COLOUR.save(tmp_path / f"a.{suffix}")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    assert cs.read_image(tmp_path / f"a.{suffix}").shape == (96, 128)
    assert Image.MAX_IMAGE_PIXELS == 100


def test_a_huge_picture_is_refused_from_its_header(tmp_path):
    path = tmp_path / "a.png"
    Image.fromarray(GRAY).save(path)
    content = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", 50000, 50000) + content[24:29]
    path.write_bytes(content[:12] + header + zlib.crc32(header).to_bytes(4) + content[33:])
    with pytest.raises(ValueError, match="too large at 50000x50000"):
        cs.read_image(path)


@pytest.mark.parametrize(("suffix", "count"), [("tif", 3), ("gif", 3), ("png", 3), ("mpo", 1)])
def test_pages_and_animations_are_frames(tmp_path, suffix, count):
    first, *others = map(Image.fromarray, panning(3))
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=others)
    frames = list(cs.read_frames(tmp_path / f"a.{suffix}"))
    assert len(frames) == count
    assert max(map(difference, frames, panning(3))) < 4


def test_a_tiffs_thumbnail_is_no_frame(tmp_path):
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(GRAY)
        tiff.write(GRAY[::4, ::4], subfiletype=1)
        tiff.write(WORDS.T)
    first, second = cs.read_frames(tmp_path / "a.tif")
    assert np.array_equal(first, GRAY)
    assert np.array_equal(second, WORDS.T)


def test_a_damaged_avif_is_named(tmp_path):
    COLOUR.save(path := tmp_path / "a.avif")
    head, mark, pixels = path.read_bytes().partition(b"mdat")
    path.write_bytes(head + mark + bytes(len(pixels)))
    with pytest.raises(ValueError, match=r"a\.avif is truncated or damaged"):
        cs.read_image(path)
