"""The first stage: MagicPoint, a detector that learns from rendered shapes."""

import numpy as np
from torch import Tensor

from cornersmith.learner.neural.degrading import degraded
from cornersmith.learner.neural.losses import detector_loss
from cornersmith.learner.neural.schedule import Outcome, Progress, Schedule
from cornersmith.learner.neural.shapes import KINDS, render
from cornersmith.learner.neural.student import Student, random_tensors
from cornersmith.learner.neural.training import stacked, train
from cornersmith.runtime.io.atomic import StrPath
from cornersmith.runtime.neural.layout import WIDTHS
from cornersmith.runtime.neural.network import choose_device
from cornersmith.runtime.neural.peaks import splat

_SHAPE = (80, 80)
_DEGRADED = 0.8
_SHARES = np.array([0.25 if kind == "noise" else 1 for kind in KINDS])


def train_magicpoint(
    output: StrPath,
    schedule: Schedule,
    *,
    width: str = "slim",
    device: str = "auto",
    progress: Progress | None = None,
) -> Outcome:
    """Train a detector of a `width` from "slim", "medium" and "full", and write it to `output`."""
    if width not in WIDTHS:
        raise ValueError(f"the width must be one of {', '.join(WIDTHS)}, not {width!r}")
    tensors = random_tensors(WIDTHS[width]._replace(descriptor=0), schedule.seed)
    student = Student(tensors, {}, choose_device(device))

    def batch_loss(rng: np.random.Generator) -> Tensor:
        images, heat = [], []
        for kind in rng.choice(KINDS, schedule.batch, p=_SHARES / _SHARES.sum()):
            image, xy = render(kind, _SHAPE, rng)
            images.append(degraded(image, rng) if rng.random() < _DEGRADED else image)
            heat.append(splat(xy, _SHAPE))
        logits = student.detect(student.encode(stacked(images, student) / 255))
        return detector_loss(logits, stacked(heat, student))

    recipe = {"stage": "magicpoint", "width": width}
    return train(student, batch_loss, schedule, output, recipe, progress)
