"""The loop that both training stages run, with its checkpoints."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cornersmith.learner.neural.optimiser import Optimiser
from cornersmith.learner.neural.schedule import Outcome, Progress, Schedule
from cornersmith.learner.neural.student import Student
from cornersmith.runtime.io.atomic import StrPath, check_outputs, is_stream
from cornersmith.runtime.neural.checkpoints import load_tensors, save_tensors

CHECKPOINT_SECONDS = 20.0
_RECENT_STEPS = 100


def checkpoint_of(output: StrPath) -> Path:
    """Return where the run that makes `output` keeps its state."""
    return Path(f"{output}.checkpoint")


def stacked(arrays: list[NDArray[Any]], student: Student) -> Tensor:
    """Return arrays of one shape as floats on the student's device."""
    return torch.from_numpy(np.stack(arrays).astype(np.float32)).to(student.device)


def train(
    student: Student,
    batch_loss: Callable[[np.random.Generator], Tensor],
    schedule: Schedule,
    output: StrPath,
    recipe: Mapping[str, Any],
    progress: Progress | None,
) -> Outcome:
    """Train, and write the model to `output`. The same call continues an interrupted run.

    Each step seeds its own generator, so that a run gives the same model however often it stops.
    """
    checkpoint = checkpoint_of(output)
    if is_stream(Path(output)):
        raise ValueError(f"{output} is a device or a pipe, and a model must go to a file")
    check_outputs([output, checkpoint], [])
    recipe = {**recipe, **asdict(schedule)}
    optimiser = Optimiser(student.parameters)
    state = {f"training.{name}": t for name, t in (student.tensors | optimiser.state).items()}
    step, seconds, loss = 0, 0.0, 0.0
    if checkpoint.exists():
        step, seconds, loss = _restore(checkpoint, state, recipe)
        student.resumed()

    resumed_at, saved, began = step, seconds, time.monotonic() - seconds
    while (done := schedule.done(step, seconds)) < 1:
        if progress:
            progress(step, round(step / done) if done else schedule.steps)
        value = batch_loss(np.random.default_rng([schedule.seed, step]))
        torch.autograd.backward(value)
        optimiser.step(step + 1, schedule.rate(step, seconds))
        step, seconds = step + 1, time.monotonic() - began
        loss += (value.item() - loss) / min(step, _RECENT_STEPS)
        if not math.isfinite(loss):
            raise ValueError(f"training diverged at step {step}: try another seed or start")
        if seconds - saved >= CHECKPOINT_SECONDS:
            fields = {"recipe": recipe, "reached": [step, seconds, loss]}
            save_tensors(checkpoint, student.folded() | state, fields)
            saved = seconds
    save_tensors(output, student.folded(), {"recipe": {**recipe, "steps": step}})
    checkpoint.unlink(missing_ok=True)
    return Outcome(step, resumed_at, seconds, loss)


def _restore(
    path: Path, state: Mapping[str, Tensor], recipe: Mapping[str, Any]
) -> tuple[int, float, float]:
    stored, fields = load_tensors(path)
    match fields:
        case {"recipe": dict(theirs), "reached": [int(step), float(seconds), float(loss)]}:
            changed = [name for name in recipe if theirs.get(name) != recipe[name]]
        case _:
            raise ValueError(f"{path} is not a training checkpoint: move it away to start afresh")
    if changed:
        raise ValueError(
            f"{path} is from an unfinished run with another {changed[0]!r}: "
            "repeat that run's command to finish it, or delete the file to start afresh"
        )
    for name, tensor in state.items():
        if name not in stored or stored[name].shape != tensor.shape:
            raise ValueError(f"{path} is damaged at {name}: delete it to start afresh")
        tensor.detach().copy_(stored[name])
    return step, seconds, loss
