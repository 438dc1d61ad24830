"""The file from which an interrupted annealing goes on."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from cornersmith.codegen.trees.offsets import checked_offsets
from cornersmith.evaluation.sequences import ImageSequence
from cornersmith.learner.detectors.search import Plan, Progress
from cornersmith.learner.detectors.shapes import MAX_SHAPES, Formula
from cornersmith.runtime.io.atomic import StrPath, check_writable
from cornersmith.runtime.io.stored import load_json, save_json

_KIND, _VERSION = "annealing", 1
_MAX_BYTES = 1 << 20


def _digest(sequences: Sequence[ImageSequence]) -> str:
    digest = hashlib.sha256()
    for sequence in sequences:
        for image in sequence.images:
            digest.update(image.tobytes())
        for (start, _), warp in sequence.warps.items():
            middle = np.array([sequence.images[start].shape[::-1]]) / 2
            digest.update(str(warp(middle).round(2).tolist()).encode())
    return digest.hexdigest()


class Checkpoint:
    """A file that belongs to one run: to its pictures and its plan."""

    def __init__(self, path: StrPath, sequences: Sequence[ImageSequence], plan: Plan) -> None:
        self._path, self._plan = Path(path), plan
        check_writable(self._path)
        self._run = {**asdict(plan), "data": _digest(sequences)}

    def save(self, progress: Progress) -> None:
        shapes = {"current": progress.current.shapes, "best": progress.best.shapes}
        save_json(self._path, _KIND, _VERSION, {**self._run, "step": progress.step, **shapes})

    def load(self) -> Progress | None:
        """Return the saved progress, or None if there is no file yet."""
        if not self._path.exists():
            return None
        saved = {"smooth": False} | load_json(self._path, _KIND, _VERSION, _MAX_BYTES)
        for name, value in self._run.items():
            if saved.get(name) != value:
                raise ValueError(
                    f"{self._path} is from a run that differs in its {name}: "
                    "repeat that run's arguments, or name another checkpoint"
                )
        try:
            step = saved.get("step")
            if type(step) is not int or not 0 <= step <= self._plan.steps:
                raise ValueError(f"the step must be a whole number from 0 to {self._plan.steps}")
            return Progress(step, *(self._formula(saved.get(key)) for key in ("current", "best")))
        except ValueError as error:
            raise ValueError(f"{self._path} is a damaged checkpoint: {error}") from None

    def _formula(self, shapes: Any) -> Formula:
        are_lists = isinstance(shapes, list) and all(isinstance(each, list) for each in shapes)
        if not are_lists or len(shapes) > MAX_SHAPES:
            raise ValueError(f"a formula must be a list of at most {MAX_SHAPES} lists of offsets")
        formula = Formula.of(map(checked_offsets, shapes))
        if not self._plan.allows(formula):
            raise ValueError("it holds shapes that annealing cannot reach")
        return formula
