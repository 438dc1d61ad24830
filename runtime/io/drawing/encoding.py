"""Encodes canvases as video that common players can show."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import BinaryIO

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PIL import Image

from cornersmith.runtime.io.drawing.canvas import Canvas

_STILLS_RATE = 10
_BT601 = 6  # AVCOL_SPC_SMPTE170M, the converter's matrix; players assume BT.709 for untagged HD
_H264 = {"preset": "superfast", "crf": "20", "bf": "0"}  # AVI cannot time B-frames
_VP9 = {"deadline": "realtime", "cpu-used": "8", "crf": "28", "b": "0"}


class Video:
    """Takes its size from the first frame. Frames of another size are scaled to fit."""

    full = False

    def __init__(self, container: OutputContainer) -> None:
        self._container = container
        self._reformatter = VideoReformatter()
        self._count = 0
        self.stream: av.VideoStream | None = None

    def add(self, canvas: Canvas, rate: float | None = None) -> None:
        image = _even(canvas.image)
        if self.stream is None:
            self.stream = self._start(image.size, rate or _STILLS_RATE)
        encoder = self.stream.codec_context
        if image.size != (size := (encoder.width, encoder.height)):
            image = _fitted(image, size)
        frame = av.VideoFrame.from_ndarray(np.asarray(image), format="rgb24")
        frame = self._reformatter.reformat(
            frame,
            format="yuv420p",
            dst_colorspace=Colorspace.ITU601,
            dst_color_range=ColorRange.MPEG,
        )
        frame.pts = self._count
        self._count += 1
        self._container.mux(self.stream.encode(frame))

    def _start(self, size: tuple[int, int], rate: float) -> av.VideoStream:
        exact = Fraction(rate).limit_denominator(1001)  # recovers NTSC's 30000/1001
        codec, options = ("vp9", _VP9) if self._container.format.name == "webm" else ("h264", _H264)
        stream = self._container.add_stream(codec, exact, dict(options))
        assert isinstance(stream, av.VideoStream)
        encoder = stream.codec_context
        encoder.width, encoder.height = size
        encoder.pix_fmt = "yuv420p"
        encoder.colorspace = _BT601
        encoder.color_range = ColorRange.MPEG
        encoder.thread_type = "AUTO"
        return stream


@contextmanager
def encoding(file: BinaryIO, format_name: str, name: str) -> Iterator[Video]:
    """Yield a video that is written to `file`, and finish it if the block succeeds."""
    container = av.open(file, "w", format=format_name)
    try:
        video = Video(container)
        yield video
        if video.stream is not None:
            container.mux(video.stream.encode())
        container.close()
    except av.FFmpegError as error:
        raise ValueError(f"cannot encode {name}: {error.strerror}") from error
    finally:
        with suppress(av.FFmpegError, OSError):  # the first error is the one to report
            container.close()


def _even(image: Image.Image) -> Image.Image:
    """4:2:0 needs even sides. Padding, unlike scaling, leaves every pixel where it was."""
    size = image.width + image.width % 2, image.height + image.height % 2
    if size == image.size:
        return image
    padded = Image.new("RGB", size)
    padded.paste(image)
    return padded


def _fitted(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    scale = min(size[0] / image.width, size[1] / image.height)
    width, height = (max(1, round(side * scale)) for side in image.size)
    fitted = Image.new("RGB", size)
    fitted.paste(image.resize((width, height)), ((size[0] - width) // 2, (size[1] - height) // 2))
    return fitted
