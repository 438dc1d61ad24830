"""Encodes canvases as video that common players can show."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from typing import BinaryIO

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange
from numpy.typing import NDArray

from cornersmith.runtime.io.drawing.canvas import Canvas, Colour

_STILLS_RATE = 10
_BT601 = 6  # AVCOL_SPC_SMPTE170M; players assume BT.709 for untagged HD
_H264 = {"preset": "ultrafast", "crf": "20", "bf": "0"}  # AVI cannot time B-frames
_VP9 = {"deadline": "realtime", "cpu-used": "8", "crf": "28", "b": "0"}


class Video:
    """Takes its size from the first frame. Frames of another size are scaled to fit."""

    full = False

    def __init__(self, container: OutputContainer) -> None:
        self._container = container
        self._count = 0
        self.stream: av.VideoStream | None = None

    def add(self, canvas: Canvas, rate: float | None = None) -> None:
        if self.stream is None:
            self.stream = self._start(_even(canvas.size), rate or _STILLS_RATE)
        encoder = self.stream.codec_context
        if _even(canvas.size) != (encoder.width, encoder.height):
            canvas = canvas.fitted(encoder.width, encoder.height)
        frame = av.VideoFrame.from_numpy_buffer(_planes(canvas), format="yuv420p")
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


def _even(size: tuple[int, int]) -> tuple[int, int]:
    """4:2:0 needs even sides. Padding, unlike scaling, leaves every pixel where it was."""
    return size[0] + size[0] % 2, size[1] + size[1] % 2


def _planes(canvas: Canvas) -> NDArray[np.uint8]:
    """Return limited-range Y, U and V, one under another. Only the marks have any chroma."""
    width, height = _even(canvas.size)
    planes = np.full((height * 3 // 2, width), 128, np.uint8)
    luma, ink = planes[:height], np.zeros((height, width), np.uint8)
    unpadded = np.s_[: canvas.size[1], : canvas.size[0]]
    luma[-1] = luma[:, -1] = 16
    luma[unpadded] = canvas.gray - canvas.gray // 7 + 16  # within a level of 219 / 255, in bytes
    ink[unpadded] = canvas.ink

    y, *chroma = _yuv(canvas.colours)
    marked = np.flatnonzero(ink != 0)
    luma.ravel()[marked] = y.take(ink.ravel()[marked])
    pairs = np.maximum(ink[::2], ink[1::2])
    blocks = np.maximum(pairs[:, ::2], pairs[:, 1::2]).ravel()
    marked = np.flatnonzero(blocks != 0)
    for plane, values in zip(planes[height:].reshape(2, -1), chroma, strict=True):
        plane[marked] = values.take(blocks[marked])
    return planes


def _yuv(colours: list[Colour]) -> NDArray[np.uint8]:
    """Return a row each of Y, U and V, by BT.601."""
    rgb, weights = np.array(colours).T / 255, np.array([0.299, 0.587, 0.114])
    y = weights @ rgb
    u, v = ((rgb[channel] - y) / (1 - weights[channel]) for channel in (2, 0))
    levels: NDArray[np.float64] = np.rint([16 + 219 * y, 128 + 112 * u, 128 + 112 * v])
    return levels.astype(np.uint8)
