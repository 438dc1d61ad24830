"""Decodes local video files with PyAV, as upright, full-range gray."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorRange, VideoReformatter

from cornersmith.runtime.io.gray import MAX_PIXELS, Pixels, check_size
from cornersmith.runtime.io.truncation import check_whole

# Left to itself, FFmpeg also follows playlists to other files and hosts, and renders text as video.
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "asf,avi,dv,flv,h264,hevc,ivf,jpeg_pipe,m4v,matroska,mjpeg,mov,mpeg,mpegts,"
    "mpegvideo,mxf,nut,obu,ogg,yuv4mpegpipe",
}


def decode(path: Path) -> Iterator[tuple[Pixels, float, float | None]]:
    """Yield each frame with its seconds since the first, and the clip's frames per second."""
    with _opened(path) as (container, stream):
        stream.thread_type = "AUTO"
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        rate = _rate(stream)
        reformatter = VideoReformatter()
        start = None
        for number, frame in enumerate(_frames(container, stream, path)):
            check_size(frame.width, frame.height, str(path))
            time = number / (rate or 25) if frame.pts is None else frame.time
            start = time if start is None else start
            yield _upright(_gray(frame, reformatter), frame), time - start, rate
        if start is None:
            raise ValueError(f"{path} holds no frames")


def count_frames(path: Path) -> int | None:
    """Estimate a clip's frames from its header."""
    with _opened(path) as (container, stream):
        seconds = (container.duration or 0) / av.time_base
        return stream.frames or round(seconds * (_rate(stream) or 0)) or None


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    check_whole(path)
    try:
        container = av.open(f"file:{path}", container_options=_OPTIONS, metadata_errors="ignore")
    except av.FFmpegError as error:
        raise ValueError(
            f"{path} is not a picture or video in a known format, or is truncated or damaged"
        ) from error
    with container:
        cover = av.stream.Disposition.attached_pic
        streams = [each for each in container.streams.video if not each.disposition & cover]
        if not streams or streams[0].codec_context is None:
            raise ValueError(f"{path} holds no video that can be decoded")
        try:
            yield container, streams[0]
        except av.FFmpegError as error:
            raise ValueError(f"{path} is truncated or damaged: {error.strerror}") from error


def _rate(stream: av.VideoStream) -> float | None:
    rate = stream.average_rate or stream.guessed_rate
    return float(rate) if rate else None


def _frames(
    container: InputContainer, stream: av.VideoStream, path: Path
) -> Iterator[av.VideoFrame]:
    """Decode a stream. A file that declares no length shows a cut only as a short last packet."""
    cut = False
    for packet in container.demux(stream):
        if packet.size:
            cut = packet.is_corrupt
        elif cut:
            raise ValueError(f"{path} is truncated: its last frame is incomplete")
        yield from stream.decode(packet)


def _gray(frame: av.VideoFrame, reformatter: VideoReformatter) -> Pixels:
    luma, *others = frame.format.components
    deep = luma.bits > 8 and not others
    gray = reformatter.reformat(
        frame, format="gray16le" if deep else "gray", dst_color_range=ColorRange.JPEG
    )
    pixels: Pixels = gray.to_ndarray()  # type: ignore[assignment]
    # A frame that needed no conversion is still the decoder's, which predicts others from it.
    return pixels.copy() if gray is frame else pixels


def _upright(pixels: Pixels, frame: av.VideoFrame) -> Pixels:
    """Apply the display matrix, to the nearest quarter turn. `frame.rotation` omits mirroring."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is not None:
        # A stored (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
        if abs(b) > abs(a):
            pixels, a, d = pixels.T, c, b
        pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(pixels)
