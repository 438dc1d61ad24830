"""The pictures that benchmarks run on."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import skimage.data

import cornersmith as cs
from cornersmith.runtime.io.gray import Pixels

FRAMES = 8
_BUNDLED = ("astronaut", "brick", "camera", "coffee", "coins", "gravel", "motorcycle", "rocket")


def bundled_photo(name: str) -> Pixels:
    """Return one of scikit-image's photos in gray."""
    photo = (
        skimage.data.stereo_motorcycle()[0]
        if name == "motorcycle"
        else getattr(skimage.data, name)()
    )
    return cs.to_gray(photo, "rgb") if photo.ndim == 3 else photo


def fitted(photo: Pixels, width: int, height: int) -> Pixels:
    """Crop or mirror-tile a photo to a size."""
    extra = ((0, max(0, height - photo.shape[0])), (0, max(0, width - photo.shape[1])))
    return np.pad(photo, extra, "symmetric")[:height, :width].copy()


def turned(photo: Pixels) -> list[Pixels]:
    """Return a photo's eight turns and mirror images, too many for a branch predictor to learn."""
    return [np.rot90(side, turns).copy() for side in (photo, photo.T) for turns in range(4)]


def listed(data: Path | None, pattern: str) -> list[Path]:
    """Return what DATA holds of a pattern such as "video/*", hidden files aside."""
    return sorted(p for p in data.glob(pattern) if not p.name.startswith(".")) if data else []


def photos(data: Path | None) -> Iterator[tuple[str, Pixels]]:
    """Yield the name and pixels of each picture in DATA/photos, or else of scikit-image's."""
    if paths := listed(data, "photos/*"):
        yield from ((path.stem, cs.read_image(path)) for path in paths)
    else:
        yield from ((name, bundled_photo(name)) for name in _BUNDLED)


def sources(data: Path | None) -> Iterator[tuple[str, list[Pixels]]]:
    """Yield eight frames of each photo, then of each clip in DATA/video."""
    clips = listed(data, "video/*")
    if not clips or listed(data, "photos/*"):
        yield from ((name, turned(photo)) for name, photo in photos(data))
    for path in clips:
        step = max(1, sum(1 for _ in cs.read_frames(path)) // FRAMES)
        yield path.stem, list(islice(cs.read_frames(path), 0, FRAMES * step, step))
