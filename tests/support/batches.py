"""A small data set, and functions that other processes can import."""

import os
from pathlib import Path

from PIL import Image

import cornersmith as cs
from support.clips import panning, write_clip


def write_data_set(folder):
    """Write 40 pictures with two clips among them: 40 + 70 + 5 frames."""
    folder.mkdir()
    for number, frame in enumerate(panning(40)):
        Image.fromarray(frame).save(folder / f"{number}.png")
    write_clip(folder / "7.mp4", panning(70))
    write_clip(folder / "30.mkv", panning(5))
    return folder


def detect_or_die(marker, doomed, pixels):
    """End the whole process the first time that any meets the frame `doomed`."""
    if (pixels == doomed).all() and not Path(marker).exists():
        Path(marker).write_text(str(os.getpid()))
        os._exit(1)
    return cs.detect(pixels)
