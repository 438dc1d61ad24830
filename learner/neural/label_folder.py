"""A folder of labelled photos: labels.json, then KEY.png and KEY.json for each photo."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cornersmith.evaluation.photometric import eight_bit
from cornersmith.evaluation.warps import Points, in_view, size_of
from cornersmith.learner.frames import listed_names
from cornersmith.runtime.io.atomic import StrPath, replacing
from cornersmith.runtime.io.images import read_image
from cornersmith.runtime.io.stored import load_json, save_json

_VERSION = 1
_INDEX = "labels.json"
_KEY_DIGITS = 16


@dataclass(frozen=True, eq=False)
class Labelled:
    """A photo, the name of the file that it came from, and its points, best first."""

    pixels: NDArray[np.uint8]
    source: str
    xy: Points


@dataclass(frozen=True)
class Survey:
    """The names of a folder's first sources, each photo's number of points, and a fingerprint."""

    sources: list[str]
    counts: list[int]
    sha256: str


def key_of(pixels: NDArray[np.uint8]) -> str:
    """Name a photo by its content, so that it is labelled once under any file name."""
    return hashlib.sha256(f"{pixels.shape}".encode() + pixels.tobytes()).hexdigest()[:_KEY_DIGITS]


class LabelFolder:
    """An existing folder of labels. `recipe` says how they were made."""

    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder)
        if not (self.folder / _INDEX).is_file():
            raise ValueError(f"{folder} is not a folder of labels, which `cornersmith adapt` makes")
        self.recipe = load_json(self.folder / _INDEX, "labels", _VERSION)

    @classmethod
    def create(cls, folder: StrPath, recipe: Mapping[str, Any]) -> "LabelFolder":
        """Start a folder, or go on with one that has the same recipe."""
        path = Path(folder)
        if not (path / _INDEX).exists():
            path.mkdir(exist_ok=True)
            if any(not file.name.startswith(".") for file in path.iterdir()):
                raise ValueError(f"{path} holds other files: labels need a new or empty folder")
            save_json(path / _INDEX, "labels", _VERSION, recipe)
        labels = cls(path)
        if changed := [name for name in recipe if labels.recipe.get(name) != recipe[name]]:
            raise ValueError(
                f"{path} holds labels made with another {changed[0]!r}: choose a new folder"
            )
        return labels

    def keys(self) -> list[str]:
        """List the photos, in a fixed order."""
        return sorted(path.stem for path in self.folder.glob("[0-9a-f]" * _KEY_DIGITS + ".json"))

    def survey(self) -> Survey:
        """Read all the points, and sum them up."""
        sources, counts, digest = set(), [], hashlib.sha256()
        for key in self.keys():
            source, xy = self.points(key)
            sources.add(source)
            counts.append(len(xy))
            digest.update(key.encode() + xy.tobytes())
        return Survey([*listed_names(sorted(sources))], counts, digest.hexdigest()[:_KEY_DIGITS])

    def __contains__(self, key: str) -> bool:
        return (self.folder / f"{key}.json").exists()

    def add(self, key: str, photo: Labelled) -> None:
        """Store a photo. Its points come last, so a kill leaves it whole or unlisted."""
        with replacing(self.folder / f"{key}.png") as partial:
            Image.fromarray(photo.pixels).save(partial, compress_level=1)
        fields = {"source": photo.source, "xy": photo.xy.round(2).tolist()}
        save_json(self.folder / f"{key}.json", "points", _VERSION, fields)

    def read(self, key: str) -> Labelled:
        """Return a photo and its checked points."""
        pixels = eight_bit(read_image(self.folder / f"{key}.png"))
        source, xy = self.points(key)
        if not in_view(xy, size_of(pixels)).all():
            raise ValueError(f"{self.folder / key}.json has points outside its photo")
        return Labelled(pixels, source, xy)

    def points(self, key: str) -> tuple[str, Points]:
        """Return a photo's source and points, without decoding it."""
        path = self.folder / f"{key}.json"
        fields = load_json(path, "points", _VERSION)
        try:
            xy = np.array(fields["xy"], np.float64)
            return str(fields["source"]), xy.reshape(len(xy), 2)
        except (KeyError, TypeError, ValueError, OverflowError):
            raise ValueError(f"{path} is damaged: it needs a source, and xy as pairs") from None
