"""The second stage: labels a user's photos by Homographic Adaptation."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cornersmith.evaluation.detectors import DetectorLike, contender
from cornersmith.evaluation.photometric import eight_bit
from cornersmith.learner.neural.adaptation import adapt
from cornersmith.learner.neural.label_folder import LabelFolder, Labelled, key_of
from cornersmith.learner.neural.schedule import checked_minutes
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.frames import Frame, read_file
from cornersmith.runtime.io.atomic import StrPath
from cornersmith.runtime.io.sources import OnError, Sources, list_files

_SMALLEST = 32


@dataclass(frozen=True)
class Labelling:
    """The photos that a run labelled, those that an earlier run had, and whether it got to all."""

    photos: int
    points: int
    kept: int
    finished: bool


def label_photos(
    sources: Sources,
    detector: DetectorLike,
    folder: StrPath,
    *,
    name: object = "custom",
    homographies: int = 100,
    min_score: float = 0.15,
    sizes: Iterable[int] = (640,),
    every: int = 30,
    minutes: float | None = None,
    seed: int = 0,
    progress: Callable[[int], None] | None = None,
    on_error: OnError | None = None,
) -> Labelling:
    """Label pictures, and one frame in `every` of videos, into a folder that `LabelFolder` reads.

    Each is shrunk to fit each of `sizes`, and keeps the points of `adapt` that reach `min_score`.
    No photo is begun after `minutes`; the same call, after that or after a kill, labels the rest.
    `name` is recorded as the detector: any JSON value. `progress` is given the frames read.
    `on_error` is given each file that cannot be read, and its error, and the rest are still done.
    """
    files = list_files(sources, on_error)
    contender("the detector", detector)  # refuses a bad one before the folder is made
    sides = sorted({whole_number("size", side, _SMALLEST) for side in sizes})
    every, seed = whole_number("every", every, 1), whole_number("seed", seed, 0)
    homographies = whole_number("homographies", homographies, 1)
    deadline = time.monotonic() + 60 * (checked_minutes(minutes) or np.inf)
    if not 0 <= min_score < 1:
        raise ValueError(f"min_score must be from 0 to under 1, not {min_score}")
    recipe = {"detector": name, "homographies": homographies, "min_score": float(min_score)}
    recipe |= {"sizes": sides, "seed": seed}
    labels = LabelFolder.create(folder, recipe)
    # The folder may lie among the photos, and its own copies of them are no new sources.
    home = Path(folder).resolve()
    files = [file for file in files if file.resolve().parent != home]
    if not files:
        raise ValueError(f"{folder} is the output, so its pictures cannot be the sources")

    earlier, met, photos, points = set(labels.keys()), set(), 0, 0
    for done, frame in enumerate(_frames(files, on_error)):
        if progress:
            progress(done)
        for pixels in _shrunk(eight_bit(frame.pixels), sides) if frame.number % every == 0 else ():
            met.add(key := key_of(pixels))
            if key in labels:
                continue
            if photos and time.monotonic() > deadline:
                return Labelling(photos, points, len(earlier & met), finished=False)
            own_seed = seed << 64 | int(key, 16)
            votes = adapt(pixels, detector, homographies=homographies, seed=own_seed)
            xy = votes.xy[votes.score >= min_score].astype(np.float64)
            labels.add(key, Labelled(pixels, frame.source.name, xy))
            photos, points = photos + 1, points + len(xy)
    if not met:
        raise ValueError(f"no photo is readable and as much as {_SMALLEST} pixels along both sides")
    return Labelling(photos, points, len(earlier & met), finished=True)


def _frames(files: list[Path], on_error: OnError | None) -> Iterator[Frame]:
    for file in files:
        try:
            yield from read_file(file)
        except (ValueError, OSError) as error:
            if on_error is None:
                raise
            on_error(file, error)


def _shrunk(pixels: NDArray[np.uint8], sides: list[int]) -> Iterator[NDArray[np.uint8]]:
    for side in sides:
        picture = Image.fromarray(pixels)
        picture.thumbnail((side, side), Image.Resampling.LANCZOS)
        if min(picture.size) >= _SMALLEST:
            yield np.asarray(picture)
