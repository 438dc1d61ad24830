"""The pictures, trained targets and rendered scenes that the sections of one run share."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

import cornersmith as cs
from benchmarks import footage
from benchmarks.locating.scenes import Conditions, Scene, render, shrunk
from benchmarks.sequences import Matrix
from cornersmith.runtime.io.gray import Pixels


@dataclass
class Trial:
    """One run's options, and what it has made so far."""

    data: Path | None
    seed: int = 0
    frames: int = 30  # rendered for each photo
    side: int = 480  # photos are shrunk to this to become targets
    only: Sequence[str] = ()  # the photos to use as targets; all by default
    kept: Path | None = None  # a folder that keeps trained targets between runs
    _targets: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def photos(self) -> dict[str, Pixels]:
        return dict(footage.photos(self.data))

    @cached_property
    def references(self) -> dict[str, Pixels]:
        """The photos that serve as targets."""
        return {name: shrunk(self.photos[name], self.side) for name in self.only or self.photos}

    @cached_property
    def _clutter(self) -> dict[str, Pixels]:
        return {name: shrunk(photo, 1280) for name, photo in self.photos.items()}

    def others(self, name: str) -> list[Pixels]:
        """The photos that may surround the named one."""
        return [photo for other, photo in self._clutter.items() if other != name]

    def target(self, name: str, reference: Pixels) -> Any:
        """Train a target, once."""
        if name not in self._targets:
            path = self.kept and self.kept / f"{name}-{zlib.crc32(reference.tobytes()):x}.target"
            if path and path.exists():
                self._targets[name] = cs.Target.load(path)
            else:
                self._targets[name] = cs.train_target(reference, name=name)
                if path:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    self._targets[name].save(path)
        return self._targets[name]

    def answers(self, name: str, reference: Pixels, frames: Sequence[Pixels]) -> list[list[Matrix]]:
        """Return all that the locator reports in each frame."""
        locator = cs.Locator([self.target(name, reference)])
        return [[found.homography for found in locator.locate(frame)] for frame in frames]

    def scenes(self, name: str, conditions: Conditions, count: int) -> list[Scene]:
        """Render a photo as the target. A larger count adds scenes to the same first ones."""
        rng = np.random.default_rng([self.seed, zlib.crc32(f"{name} {conditions}".encode())])
        reference, others = self.references[name], self.others(name)
        return [render(reference, others, conditions, rng) for _ in range(count)]
