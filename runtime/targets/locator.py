"""Finds trained targets in frames."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.geometry.warping import c_sampled_image
from cornersmith.runtime.io.gray import ImageLike, as_pixels
from cornersmith.runtime.native import backend_code, workspace
from cornersmith.runtime.targets.found import Found, Survey
from cornersmith.runtime.targets.model import build_model
from cornersmith.runtime.targets.records import FOUND, GUESS
from cornersmith.runtime.targets.target import Target

MAX_TARGETS = 4096
MAX_SIGHTINGS = 256  # in one frame
_OPTIONS = ffi.typeof("cs_locate_options *")
_EFFORT = ffi.typeof("cs_effort *")
_FOUND = ffi.typeof("cs_found *")
_GUESSES = ffi.typeof("cs_guess[]")
_WARNED_PAIRS = 5
_THUMBNAIL_MARGIN = 16


def _checked(targets: Target | Iterable[Target]) -> tuple[Target, ...]:
    single = isinstance(targets, str) or not isinstance(targets, Iterable)
    listed: tuple[Any, ...] = (targets,) if single else tuple(targets)  # type: ignore[arg-type]
    for target in listed:
        if not isinstance(target, Target):
            raise TypeError(
                f"a Locator takes targets from train_target or Target.load, "
                f"not {type(target).__name__}"
            )
    if not 0 < len(listed) <= MAX_TARGETS:
        raise ValueError(f"a Locator takes 1 to {MAX_TARGETS} targets, not {len(listed)}")
    return listed


class Locator:
    """Finds all of its targets that are in view, in each frame on its own. Threads may share one.

    Args:
        targets: From `train_target` or `Target.load`. It warns of any that look alike.
        max_copies: Report at most this many copies of each target.
        small_targets: Also look for corners at the full resolution of a frame over 0.2 megapixels.
            That finds targets down to about 50 pixels across, not 100, in 2 to 3 times as long.
        backend: One of `backends()`. All give the same result.
        index: False compares every patch with every feature.
        pyramid: False looks for corners at full resolution only.
        voting: False runs PROSAC on all of a target's matches. These three switches are for
            measuring what each part contributes.

    Attributes:
        targets: The targets, as a tuple.
        model: The constant arrays that the C code reads.
    """

    def __init__(
        self,
        targets: Target | Iterable[Target],
        *,
        max_copies: int = 64,
        small_targets: bool = False,
        backend: str = "auto",
        index: bool = True,
        pyramid: bool = True,
        voting: bool = True,
    ) -> None:
        self.max_copies = whole_number("max_copies", max_copies, 1, MAX_SIGHTINGS)
        switches = bool(small_targets), not pyramid, not voting
        self.__setstate__((_checked(targets), self.max_copies, backend, bool(index), switches))
        if len(self.targets) > 1:
            self._warn_of_look_alikes()

    def __getstate__(self) -> tuple[Any, ...]:
        return self._state

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self._state = state
        self.targets: tuple[Target, ...] = state[0]
        self.max_copies, backend, index, self._switches = state[1:]
        self._backend = backend_code(backend)
        self.model = build_model(self.targets, index=index)
        self._c_model = self.model.in_c()
        self.capacity = min(len(self.targets) * self.max_copies, MAX_SIGHTINGS)

    def locate(self, frame: ImageLike) -> list[Found]:
        """Return the sightings in a gray frame, the most confident first, or an empty list."""
        return [found for _, found in self.follow(frame, ())]

    def survey(self, frame: ImageLike) -> Survey:
        """Do as `locate` does, and count the work."""
        effort = ffi.new(_EFFORT)
        found = [found for _, found in self._run(frame, (), effort, False)]
        return Survey(found, effort.corners, effort.comparisons, effort.matches, effort.hypotheses)

    def follow(
        self, frame: ImageLike, guesses: Sequence[tuple[Any, int]]
    ) -> list[tuple[int, Found]]:
        """Do as `locate` does, but first try some guesses: a homography and a target's number.

        Each sighting comes after its target's number. `Tracker` is built on this.
        """
        for _, number in guesses:
            whole_number("a target's number", number, 0, len(self.targets) - 1)
        return self._run(frame, guesses, ffi.NULL, False)

    def _run(
        self, frame: ImageLike, guesses: Sequence[tuple[Any, int]], effort: Any, keep_rivals: bool
    ) -> list[tuple[int, Found]]:
        view, _pixels = c_sampled_image(as_pixels(frame))
        hints = ffi.from_buffer(_GUESSES, np.array(list(guesses), GUESS)) if guesses else ffi.NULL
        rules = (self._backend, self.max_copies, hints, len(guesses), *self._switches, keep_rivals)
        room = self.capacity * FOUND.itemsize
        size = lib.cs_locate_workspace(self._c_model, view.width, view.height, view.bits)
        memory = workspace(room + size)
        written = ffi.cast(_FOUND, memory)
        count = lib.cs_locate(
            self._c_model,
            view,
            ffi.new(_OPTIONS, rules),
            memory + room,
            written,
            self.capacity,
            effort,
        )
        return [self._sighting(written + i) for i in range(count)]

    def _sighting(self, written: Any) -> tuple[int, Found]:
        record = np.frombuffer(ffi.buffer(written), FOUND).copy()
        target, inliers = self.targets[written.target], written.inliers
        return written.target, Found(
            target.name,
            record["homography"][0],
            record["outline"][0],
            inliers,
            written.confidence,
            written.uncertainty,
            target.size,
            record["source"][0, :inliers],
            record["seen"][0, :inliers],
        )

    def _warn_of_look_alikes(self) -> None:
        pairs = set()
        for number, target in enumerate(self.targets):
            if target.thumbnail.size:
                picture = np.pad(target.thumbnail, _THUMBNAIL_MARGIN, constant_values=128)
                others = {other for other, _ in self._run(picture, (), ffi.NULL, True)} - {number}
                pairs |= {(min(number, other), max(number, other)) for other in others}
        if pairs:
            names = [
                f"{self.targets[a].name!r} and {self.targets[b].name!r}" for a, b in sorted(pairs)
            ]
            more = f", and {len(names) - _WARNED_PAIRS} more pairs" * (len(names) > _WARNED_PAIRS)
            warnings.warn(
                f"targets look alike, and one may be taken for the other: "
                f"{', '.join(names[:_WARNED_PAIRS])}{more}",
                stacklevel=3,
            )
        name, count = Counter(target.name for target in self.targets).most_common(1)[0]
        if count > 1:
            warnings.warn(f"{count} targets share the name {name!r}", stacklevel=3)
