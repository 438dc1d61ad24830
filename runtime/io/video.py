"""Decodes local video files and cameras with PyAV, as upright, full-range gray."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import ColorRange, VideoReformatter

from cornersmith.runtime.io.camera import open_camera
from cornersmith.runtime.io.gray import MAX_PIXELS, Pixels, check_size
from cornersmith.runtime.io.sources import is_camera
from cornersmith.runtime.io.truncation import check_whole

# Left to itself, FFmpeg also follows playlists to other files and hosts, and renders text as video.
_OPTIONS = {
    "protocol_whitelist": "file",
    "format_whitelist": "asf,avi,dv,flv,h264,hevc,ivf,jpeg_pipe,m4v,matroska,mjpeg,mov,mpeg,mpegts,"
    "mpegvideo,mxf,nut,obu,ogg,yuv4mpegpipe",
}
_PLANAR = ("yuv420p", "yuv422p", "yuv444p")
_BT601 = (2, 5, 6)  # AVCOL_SPC_UNSPECIFIED, which is read as BT.601, BT470BG and SMPTE170M
_CONVERTIBLE = (*_BT601, 0, 1, 4, 7, 9)  # and RGB, BT709, FCC, SMPTE240M and BT2020_NCL

Stretch = Callable[[memoryview, int, int], Pixels]  # of a plane, its width and its height


def decode(path: Path, stretch: Stretch) -> Iterator[tuple[Pixels, float, float | None]]:
    """Yield each frame with its seconds since the first, and the clip's frames per second.

    `stretch` brings limited-range luma to full range. FFmpeg converts frames of any other kind.
    """
    with _opened(path) as (container, stream):
        # Decoding several frames at once would delay a camera's by as many.
        stream.codec_context.thread_type = "SLICE" if is_camera(path) else "AUTO"
        stream.codec_context.options = {"max_pixels": str(MAX_PIXELS)}
        rate = _rate(stream)
        reformatter = VideoReformatter()
        start = None
        for number, frame in enumerate(_frames(container, stream, path)):
            check_size(frame.width, frame.height, str(path))
            time = number / (rate or 25) if frame.time is None else frame.time
            start = time if start is None else start
            yield _upright(_gray(frame, reformatter, stretch), frame), time - start, rate
        if start is None:
            raise ValueError(f"{path} holds no frames")


def count_frames(path: Path) -> int | None:
    """Estimate a clip's frames from its header."""
    with _opened(path) as (container, stream):
        seconds = (container.duration or 0) / av.time_base
        return stream.frames or round(seconds * (_rate(stream) or 0)) or None


def _open_file(path: Path) -> InputContainer:
    check_whole(path)
    try:
        return av.open(f"file:{path}", container_options=_OPTIONS)
    except av.FFmpegError as error:
        raise ValueError(
            f"{path} is not a picture or video in a known format, or is truncated or damaged"
        ) from error


@contextmanager
def _opened(path: Path) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    with open_camera(path) if is_camera(path) else _open_file(path) as container:
        cover = av.stream.Disposition.attached_pic
        streams = [each for each in container.streams.video if not each.disposition & cover]
        if not streams or streams[0].codec_context is None:
            raise ValueError(f"{path} holds no video that can be decoded")
        try:
            yield container, streams[0]
        except av.FFmpegError as error:
            fault = "has failed" if is_camera(path) else "is truncated or damaged"
            raise ValueError(f"{path} {fault}: {error.strerror}") from error


def _rate(stream: av.VideoStream) -> float | None:
    rate = stream.average_rate or stream.guessed_rate
    return float(rate) if rate else None


def _frames(
    container: InputContainer, stream: av.VideoStream, path: Path
) -> Iterator[av.VideoFrame]:
    """Decode a stream. A file that declares no length shows a cut only as a short last packet."""
    cut, live = False, is_camera(path)
    for packet in container.demux(stream):
        if packet.size:
            cut = packet.is_corrupt
        elif live:
            continue  # Video4Linux empties a damaged frame, and a decoder takes that for the end
        elif cut:
            raise ValueError(f"{path} is truncated: its last frame is incomplete")
        try:
            yield from stream.decode(packet)
        except av.InvalidDataError:
            if not live:  # USB cameras garble a frame now and then
                raise


def _gray(frame: av.VideoFrame, reformatter: VideoReformatter, stretch: Stretch) -> Pixels:
    if frame.colorspace not in _CONVERTIBLE:
        frame.colorspace = _BT601[0]  # FFmpeg would refuse it, so take its luma as it is
    if _is_plain(frame) and (plane := frame.planes[0]).line_size > 0:  # negative if bottom up
        return stretch(memoryview(plane), plane.width, plane.height)
    luma, *others = frame.format.components
    deep = luma.bits > 8 and not others
    gray = reformatter.reformat(
        frame, format="gray16le" if deep else "gray", dst_color_range=ColorRange.JPEG
    )
    pixels: Pixels = gray.to_ndarray()  # type: ignore[assignment]
    # A frame that needed no conversion is still the decoder's, which predicts others from it.
    return pixels.copy() if gray is frame else pixels


def _is_plain(frame: av.VideoFrame) -> bool:
    """Whether the first plane is limited-range BT.601 luma. Other matrices need the chroma too."""
    limited = frame.color_range != ColorRange.JPEG
    return limited and frame.colorspace in _BT601 and frame.format.name in _PLANAR


def _upright(pixels: Pixels, frame: av.VideoFrame) -> Pixels:
    """Apply the display matrix, to the nearest quarter turn. `frame.rotation` omits mirroring."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is not None:
        # A stored (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        if abs(b) > abs(a):
            pixels, a, d = pixels.T, c, b
        pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(pixels)
