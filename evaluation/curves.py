"""Repeatability against the number of corners, and against noise."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from cornersmith.evaluation.detectors import Contender, Detectors, contenders
from cornersmith.evaluation.folders import Sequences, each_sequence
from cornersmith.evaluation.photometric import add_noise
from cornersmith.evaluation.repeats import Sweep, repeat_rates
from cornersmith.evaluation.reports import Progress, Report, draw_curves, text_table
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.geometry.points import positive
from cornersmith.runtime.io.gray import Pixels

Numbers = float | Iterable[float]

MAX_CORNERS = 100_000
EPSILONS = (5.0, 2.0)
SIGMAS = (0, 5, 10, 15, 20, 30, 40, 50)
# Shares of the largest count. The curve is steepest at its start.
_STEPS = np.array([1 / 80, 1 / 40, *np.arange(1, 21) / 20])
_SEQUENCE_COLUMNS = 8


@dataclass(frozen=True, eq=False)
class _Curves(Report):
    detectors: tuple[str, ...]
    sequences: tuple[str, ...]
    groups: tuple[str, ...]
    epsilons: tuple[float, ...]
    rates: NDArray[np.float64]  # by detector, sequence, epsilon and step of the curve
    corners: NDArray[np.float64]  # found in the mean frame, by detector, sequence and step

    def _panels(self, figure: Any, x: Sequence[float], title: str) -> None:
        panels = figure.subplots(1, len(self.epsilons), squeeze=False)[0]
        for row, (axes, epsilon) in enumerate(zip(panels, self.epsilons, strict=True)):
            draw_curves(axes, x, self.rates[:, :, row].mean(axis=1), self.detectors)
            axes.set(xlabel=title, ylabel="repeatability", title=f"within {epsilon:g} px")
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right upper")

    def _row(self, detector: str, epsilon: float) -> tuple[int, slice, int]:
        if detector not in self.detectors or epsilon not in self.epsilons:
            raise ValueError(f"{detector!r} was not measured at {epsilon} px")
        return self.detectors.index(detector), slice(None), self.epsilons.index(epsilon)

    def curve(self, detector: str, epsilon: float = 5) -> NDArray[np.float64]:
        """Return a detector's repeatability at each step, as a mean over the sequences."""
        curve: NDArray[np.float64] = self.rates[self._row(detector, epsilon)].mean(axis=0)
        return curve


@dataclass(frozen=True, eq=False)
class Repeatability(_Curves):
    """Repeatability against corners a frame. The steps of its curves are `counts`."""

    kind: ClassVar[str] = "repeatability"
    counts: tuple[int, ...]
    areas: NDArray[np.float64]  # under the curves, by detector, sequence and epsilon

    def area(self, detector: str, epsilon: float = 5) -> float:
        """Return the area under a detector's curve, as a mean over the sequences."""
        return float(self.areas[self._row(detector, epsilon)].mean())

    def summary(self) -> dict[str, dict[str, Any]]:
        return {
            name: {f"area_{epsilon:g}px": self.area(name, epsilon) for epsilon in self.epsilons}
            for name in self.detectors
        }

    def table(self) -> str:
        parts = self.sequences if len(self.sequences) <= _SEQUENCE_COLUMNS else self.groups
        shown = list(dict.fromkeys(parts)) if len(set(parts)) > 1 else []
        tables = []
        for row, epsilon in enumerate(self.epsilons):
            areas, found = self.areas[:, :, row], self.corners[:, :, -1].mean(axis=1)
            by_part = [areas[:, np.array(parts) == part].mean(axis=1) for part in shown]
            cells = np.stack([areas.mean(axis=1), *by_part, found], axis=1)
            rows = [
                [self.detectors[index], *(f"{cell:.0f}" for cell in cells[index])]
                for index in np.argsort(-cells[:, 0], kind="stable")
            ]
            title = f"Area under the repeatability curve, of {self.counts[-1]}, at {epsilon:g} px"
            tables.append(text_table(title, ["Detector", "Area", *shown, "Most corners"], rows))
        return "\n\n".join(tables)

    def _draw(self, figure: Any) -> None:
        self._panels(figure, self.counts, "corners a frame")


@dataclass(frozen=True, eq=False)
class Noise(_Curves):
    """Repeatability of `count` corners a frame against noise. The steps are `sigmas`."""

    kind: ClassVar[str] = "noise"
    sigmas: tuple[float, ...]
    count: int

    def summary(self) -> dict[str, dict[str, Any]]:
        return {
            name: {f"repeatability_{each:g}px": self.curve(name, each) for each in self.epsilons}
            for name in self.detectors
        }

    def table(self) -> str:
        return "\n\n".join(
            text_table(
                f"Repeatability of {self.count} corners at {epsilon:g} px, by sigma of the noise",
                ["Detector", *(f"{sigma:g}" for sigma in self.sigmas)],
                (
                    [name, *map("{:.3f}".format, self.curve(name, epsilon))]
                    for name in self.detectors
                ),
            )
            for epsilon in self.epsilons
        )

    def _draw(self, figure: Any) -> None:
        self._panels(figure, self.sigmas, "sigma of the added noise, gray levels")


def _each(numbers: Numbers) -> Iterable[float]:
    return numbers if isinstance(numbers, Iterable) else [numbers]


def checked_epsilons(epsilons: Numbers) -> tuple[float, ...]:
    checked = tuple(dict.fromkeys(positive(epsilon, "epsilon") for epsilon in _each(epsilons)))
    if not checked or max(checked) > 50:
        raise ValueError(f"give one or more epsilons of at most 50 px, not {checked}")
    return checked


def _measure(
    rivals: list[Contender],
    sequences: Sequences,
    sweep: Callable[[Pixels], list[Sweep]],
    epsilons: tuple[float, ...],
    progress: Progress | None,
) -> dict[str, Any]:
    """Return the fields of `_Curves`. `sweep(view)` gives a Sweep for each detector."""
    names, groups, rates, corners = [], [], [], []
    for sequence in each_sequence(sequences):
        sweeps = list(zip(*map(sweep, sequence.images), strict=True))
        names.append(sequence.name)
        groups.append(sequence.group or "other")
        rates.append(repeat_rates(sequence, sweeps, epsilons))
        corners.append([np.mean([each.count() for each in views], axis=0) for views in sweeps])
        if progress:
            progress(len(names))
    return {
        "detectors": tuple(rival.name for rival in rivals),
        "sequences": tuple(names),
        "groups": tuple(groups),
        "epsilons": epsilons,
        "rates": np.stack(rates, axis=1),
        "corners": np.stack(corners, axis=1),
    }


def repeatability(
    detectors: Detectors,
    sequences: Sequences,
    *,
    max_corners: int = 2000,
    epsilons: Numbers = EPSILONS,
    progress: Progress | None = None,
) -> Repeatability:
    """Measure repeatability from 0 to `max_corners` corners a frame.

    Args:
        detectors: One, a list, or a mapping from names. Each is a name such as "fast9" or "harris",
            a `Detector`, `function(image)` that returns all its points, best first or with scores,
            or `function(image, count)` that returns so many.
        sequences: One or several, or their folders. They are held in memory one at a time.
        max_corners: Where the curve ends. A detector that finds fewer is scored on those it finds.
        epsilons: A corner is repeated if one is found closer than this many pixels.
        progress: Is called with the number of sequences done.
    """
    rivals, radii = contenders(detectors), checked_epsilons(epsilons)
    most = whole_number("max_corners", max_corners, 1, MAX_CORNERS)
    counts = sorted({max(1, round(step * most)) for step in _STEPS})

    def sweep(image: Pixels) -> list[Sweep]:
        return [Sweep.of([np.empty((0, 2)), *rival.find(image, counts)]) for rival in rivals]

    curves, steps = _measure(rivals, sequences, sweep, radii, progress), (0, *counts)
    return Repeatability(
        **curves, counts=steps, areas=np.asarray(np.trapezoid(curves["rates"], steps))
    )


def noise(
    detectors: Detectors,
    sequences: Sequences,
    *,
    corners: int = 500,
    sigmas: Numbers = SIGMAS,
    epsilons: Numbers = EPSILONS,
    seed: int = 0,
    progress: Progress | None = None,
) -> Noise:
    """Measure the repeatability of so many `corners` a frame, with Gaussian noise in every view.

    `sigmas` are in 8-bit gray levels. All detectors see the same noise, which `seed` sets. The
    other arguments are those of `repeatability`.
    """
    rivals, radii = contenders(detectors), checked_epsilons(epsilons)
    count = whole_number("corners", corners, 1, MAX_CORNERS)
    steps = tuple(sorted({0.0 if s == 0 else positive(s, "sigma") for s in _each(sigmas)}))
    if not steps:
        raise ValueError("give one or more sigmas")
    rng = np.random.default_rng(whole_number("seed", seed, 0))

    def sweep(image: Pixels) -> list[Sweep]:
        noisy = (add_noise(image, sigma, rng) for sigma in steps)
        found = [[rival.find(each, [count])[0] for rival in rivals] for each in noisy]
        return [Sweep.of(points) for points in zip(*found, strict=True)]

    return Noise(**_measure(rivals, sequences, sweep, radii, progress), sigmas=steps, count=count)
