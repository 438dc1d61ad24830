"""How long a training run is, and what came of it."""

from collections.abc import Callable
from dataclasses import dataclass

from cornersmith.runtime.arguments import whole_number

Progress = Callable[[int, int], None]
_WARM_UP = 0.02
_COOL_DOWN = 0.7


def checked_minutes(minutes: float | None) -> float | None:
    """Return a time budget, if it is one."""
    if minutes is not None and not 0 < minutes < float("inf"):
        raise ValueError(f"minutes must be a number over 0, not {minutes}")
    return minutes and float(minutes)


@dataclass(frozen=True, kw_only=True)
class Schedule:
    """A run ends after `steps`, or after `minutes` if that comes first.

    The learning rate follows whichever is further along, so a run that time cuts short still
    ends with a settled model. Only a run without `minutes` is repeatable to the bit.
    """

    steps: int
    batch: int
    minutes: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "steps", whole_number("steps", self.steps, 1))
        object.__setattr__(self, "batch", whole_number("batch", self.batch, 1, 1024))
        object.__setattr__(self, "seed", whole_number("seed", self.seed, 0))
        object.__setattr__(self, "minutes", checked_minutes(self.minutes))

    def done(self, steps: int, seconds: float) -> float:
        """Return the share of the run that is over."""
        return max(steps / self.steps, seconds / (60 * self.minutes) if self.minutes else 0)

    def rate(self, steps: int, seconds: float) -> float:
        """Return the share of the peak learning rate for the next step."""
        done = self.done(steps, seconds)
        return min((done + 1 / self.steps) / _WARM_UP, 1, (1 - done) / _COOL_DOWN)


@dataclass(frozen=True)
class Outcome:
    """A finished run: its steps, how many of them a checkpoint held, and its recent mean loss."""

    steps: int
    resumed_at: int
    seconds: float
    loss: float
