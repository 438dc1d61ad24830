"""Sends each frame's result to a file, a drawing and the terminal, for `detect` and `locate`."""

import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from cornersmith.commands._batches import Inputs
from cornersmith.commands._progress import progress
from cornersmith.commands._terminal import counted, printable
from cornersmith.runtime.batches.jobs import Job
from cornersmith.runtime.frames import FrameResult
from cornersmith.runtime.io.atomic import is_stream

R = TypeVar("R")


@dataclass(frozen=True)
class Outputs(Generic[R]):
    """Where results go, and how they are shown."""

    path: Path | None
    writer: Callable[[Path], AbstractContextManager[Callable[[FrameResult[R]], None]]]
    drawing: Path | None
    mark: Callable[[Any, R], None]  # on a Canvas
    count: Callable[[R], int]
    summary: Callable[[int, int], str]  # of a total count and a number of frames

    def fill(self, description: str, inputs: Inputs, job: Job[R], **running: Any) -> None:
        """Run the job. Without a path, print a summary of each file as it ends."""
        frames = found = 0
        last: tuple[Path, int, int] | None = None  # a file, and the totals before it

        def end_file() -> None:
            if last and not self.path:
                print(f"{printable(last[0])}: {self.summary(found - last[1], frames - last[2])}")

        with ExitStack() as stack:
            write = stack.enter_context(self.writer(self.path)) if self.path else None
            drawing = None
            if self.drawing:
                from cornersmith.runtime.io.drawing.canvas import Canvas
                from cornersmith.runtime.io.drawing.output import drawing_to

                drawing = stack.enter_context(drawing_to(self.drawing))
            batch = stack.enter_context(inputs.batch(**running))
            report = stack.enter_context(progress(description, batch.estimate_count))
            for frame in stack.enter_context(closing(batch.run(job))):
                if frame.number == 0:
                    end_file()
                    last = frame.source, found, frames
                if write:
                    write(frame)
                if drawing and not drawing.full and frame.pixels is not None:
                    canvas = Canvas(frame.pixels)
                    self.mark(canvas, frame.value)
                    drawing.add(canvas, frame.rate)
                frames, found = frames + 1, found + self.count(frame.value)
                report(frames)
            end_file()
            if not frames:
                inputs.finish()  # and so keep the old outputs

        piped = self.path and is_stream(self.path)
        notes, label = (sys.stderr, None) if piped else (sys.stdout, self.path)
        if self.path or len(inputs.files) > 1:
            print(f"{printable(label or 'In all')}: {self.summary(found, frames)}", file=notes)
        if drawing:
            drawn = "the first frame" if drawing.full and frames > 1 else counted(frames, "frame")
            print(f"{printable(self.drawing)}: drew {drawn}", file=notes)
        inputs.finish(any_done=True)
