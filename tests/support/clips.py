"""Makes small videos."""

from fractions import Fraction

import av
import numpy as np
from skimage import data


def panning(count=12, height=96, width=128):
    """Gray frames of a camera that pans over a photo."""
    photo = data.camera()
    return [photo[100 : 100 + height, 150 + 2 * i : 150 + 2 * i + width] for i in range(count)]


def write_clip(path, frames, *, codec="h264", pixels="yuv420p", rate=25, options=None, setup=None):
    """Encode gray frames. `options` are the container's, and `setup(stream)` may adjust it."""
    with path.open("wb") as file, av.open(file, "w", options=options) as container:
        stream = container.add_stream(codec, Fraction(rate))
        stream.codec_context.height, stream.codec_context.width = frames[0].shape
        stream.codec_context.pix_fmt = pixels
        stream.codec_context.bit_rate = 4_000_000
        if setup:
            setup(stream)
        for gray in frames:
            if pixels.startswith("gray"):
                frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(gray), format=pixels)
            else:
                frame = av.VideoFrame.from_ndarray(np.dstack([gray] * 3), format="rgb24")
                full = pixels.startswith("yuvj") or stream.codec_context.color_range == 2
                frame = frame.reformat(format=pixels, dst_color_range=2 if full else 1)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def difference(a, b):
    """The mean absolute difference of two images of one shape."""
    assert a.shape == b.shape
    return np.abs(a.astype(float) - b).mean()
