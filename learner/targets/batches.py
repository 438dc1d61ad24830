"""Trains many targets at once, and draws what was learned."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from cornersmith.learner.targets.training import train_target
from cornersmith.runtime.batches.jobs import FAULTS, Failure, failure
from cornersmith.runtime.batches.workers import Workers
from cornersmith.runtime.io.drawing.canvas import PALETTE, Canvas
from cornersmith.runtime.io.drawing.output import drawing_to
from cornersmith.runtime.io.images import read_image
from cornersmith.runtime.io.sources import OnError
from cornersmith.runtime.targets.target import Target


def train_targets(
    images: Sequence[Path],
    options: dict[str, Any],
    workers: Workers,
    on_error: OnError,
    progress: Callable[[int, int], object],
) -> Generator[tuple[Path, Target], None, None]:
    """Yield each picture that could be learned with its target, in order."""
    if workers.are_threads:  # each picture's training is already shared between threads

        def here(done: int, image: Path) -> Iterator[Target | Failure]:
            def report(step: int, steps: int) -> None:
                progress(100 * done + 100 * step // steps, 100 * len(images))

            return _train(options | {"threads": workers.count, "progress": report}, (image, image))

        results = (result for done, image in enumerate(images) for result in here(done, image))
    else:
        tasks = ((image, image.absolute()) for image in images)
        results = workers.chain(_train, options | {"threads": 1}, tasks)
    with closing(results):
        for done, (image, result) in enumerate(zip(images, results, strict=True), 1):
            if isinstance(result, Failure):
                on_error(image, result.error)
            else:
                yield image, result
            progress(100 * done, 100 * len(images))


def _train(options: dict[str, Any], task: tuple[Path, Path]) -> Iterator[Target | Failure]:
    image, path = task
    try:
        yield train_target(path, **options)
    except FAULTS as error:
        yield failure(image, error, path)


def draw_feature_map(target: Target, image: Path, path: Path) -> None:
    """Ring each feature on the target's picture: green if fine, yellow, or blue if coarse."""
    canvas = Canvas(read_image(image))
    groups = np.array_split(np.argsort(target.radii), 3)
    for group, colour in zip(groups, (PALETTE[0], PALETTE[2], PALETTE[3]), strict=True):
        canvas.points(target.points[group], colour)
    with drawing_to(path) as drawing:
        drawing.add(canvas)
