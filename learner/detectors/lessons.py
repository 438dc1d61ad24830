"""Pairs each picture with its labels, whether a teacher, files or a list give them."""

import os
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from cornersmith.evaluation.detectors import NAMES, contender
from cornersmith.evaluation.results import ranked_points
from cornersmith.learner.detectors.label_files import LabelFiles
from cornersmith.learner.detectors.labels import PIXELS_PER_CORNER
from cornersmith.learner.frames import named_pictures
from cornersmith.runtime.frames import Footage
from cornersmith.runtime.io.gray import Pixels


def _is_of_one_picture(labels: Any) -> bool:
    """Tell a mask or a set of points, in any form, from a list of those."""
    if isinstance(labels, np.ndarray):
        return labels.ndim == 2 or labels.shape[1:] == (1, 2)
    if isinstance(labels, list | tuple) and labels:
        first = labels[0]
        is_row = isinstance(first, list | tuple | np.ndarray) and len(first) > 0
        return hasattr(first, "pt") or (is_row and isinstance(first[0], Real))
    return not isinstance(labels, Iterable)


def labelled_pictures(images: Any, labels: Any) -> Iterator[tuple[Pixels, str, Any]]:
    """Yield each picture, the name of its source and its labels as they were given."""
    is_name = isinstance(labels, str) and labels in NAMES
    is_path = isinstance(labels, str | os.PathLike)
    if is_name or callable(labels) or hasattr(labels, "detect"):
        teacher = contender("the teacher", labels)
        for pixels, name in named_pictures(images):
            count = 1 + pixels.size // PIXELS_PER_CORNER
            given = teacher.run(pixels.copy(), count)  # it may draw on its picture
            if is_name:  # these answer best first
                xy = ranked_points(given, pixels, labels)[0][:count]
                given = np.c_[xy, -np.arange(len(xy))]
            yield pixels, name, given
    elif is_path and not Path(labels).exists():
        raise FileNotFoundError(
            f"{labels} is no file or folder of labels, and no teacher: those are {', '.join(NAMES)}"
        )
    elif is_path and not isinstance(images, np.ndarray):
        footage = Footage(images)
        files = LabelFiles(Path(labels), footage.files)
        for frame in footage:
            if (given := files.of(frame)) is not None:
                yield frame.pixels, frame.source.name, given
    else:
        each = [labels] if is_path or _is_of_one_picture(labels) else labels
        for picture, given in zip_longest(named_pictures(images), each, fillvalue=...):
            if picture is ... or given is ...:
                raise ValueError("the pictures and the sets of labels must be equally many")
            yield *picture, given
