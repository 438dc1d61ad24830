"""Opens a camera through FFmpeg's Video4Linux input."""

import errno
import os
from pathlib import Path
from urllib.parse import parse_qsl

import av
from av.container import InputContainer

_FORMAT = "v4l2"
_DEVICE = "/dev/video{}"
_SETTINGS = ("video_size", "framerate", "input_format")


def open_camera(source: Path) -> InputContainer:
    """Open /dev/video0, or camera:0 with any settings, as in camera:0?video_size=1280x720."""
    device, settings = str(source), {}
    if not source.exists():
        number, _, query = device.removeprefix("camera:").partition("?")
        device, settings = _DEVICE.format(number), dict(parse_qsl(query, keep_blank_values=True))
    for name in settings:
        if name not in _SETTINGS:
            raise ValueError(f"{source}: {name!r} is not a setting; use {', '.join(_SETTINGS)}")
    try:
        return av.open(device, format=_FORMAT, container_options=settings)
    except FileNotFoundError:
        raise FileNotFoundError(
            errno.ENOENT, "There is no such camera", os.fspath(source)
        ) from None
    except av.FFmpegError as error:
        raise ValueError(f"{source} cannot be opened as a camera: {error.strerror}") from error
    except ValueError as error:  # FFmpeg lacks the format
        raise ValueError(f"{source}: cameras need Linux's Video4Linux ({error})") from error
