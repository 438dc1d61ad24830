"""Simulated annealing over formulas (after FAST-ER: Rosten, Porter and Drummond, 2010)."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, product, starmap
from random import Random
from statistics import fmean

from cornersmith.codegen.detector.network import best_term, schedule
from cornersmith.codegen.trees.offsets import MAX_RADIUS, disc, reach
from cornersmith.evaluation.sequences import ImageSequence
from cornersmith.learner.detectors.distilling import tree_size
from cornersmith.learner.detectors.judging import Batch, Candidate
from cornersmith.learner.detectors.shapes import Formula, mutated, segment_test

_BATCHES = 48
_FEWEST_BATCHES = 2
_HEAT = 6e-4, 3e-5  # the first and last temperature, in units of repeatability
_MAX_NODES = 5000
# What speed and size cost, in the same units: for each node, gate and pixel of the screen.
_NODE_PRICE, _GATE_PRICE, _SCREEN_PRICE = 2e-7, 4e-5, 5e-4
_STARTS = list(product((2.3, 2.9, 3.3, 3.6, 3.9, 4.3, 4.9), (16, 20, 24, 32)))  # radius, pixels


@dataclass(frozen=True)
class Plan:
    """The options that decide a run."""

    steps: int
    radius: float
    max_offsets: int
    smooth: bool
    seed: int

    def allows(self, formula: Formula) -> bool:
        reachable = [at for at in disc(self.radius) if reach([at]) + self.smooth <= MAX_RADIUS]
        return formula.is_allowed(reachable) and len(formula.offsets) <= self.max_offsets


@dataclass(frozen=True)
class Progress:
    """All that a run needs to go on after `step` steps."""

    step: int
    current: Formula
    best: Formula


@dataclass(frozen=True)
class _Judged:
    formula: Formula
    rates: list[float]  # by batch
    price: float

    @property
    def merit(self) -> float:
        return fmean(self.rates) - self.price


class Search:
    """One run. Each step has its own random stream, so a resumed run goes the same way."""

    def __init__(
        self,
        sequences: Sequence[ImageSequence],
        plan: Plan,
        resumed: Progress | None,
    ) -> None:
        count = min(_BATCHES, len(sequences))
        ends = [index * len(sequences) // count for index in range(count + 1)]
        self._batches = [Batch(sequences[start:end]) for start, end in pairwise(ends)]
        self._plan = plan
        self._step = resumed.step if resumed else 0
        if resumed:
            self._current, self._best = map(self._judged, (resumed.current, resumed.best))
        else:
            rings = dict.fromkeys(starmap(segment_test, _STARTS))
            starts = map(self._judged, filter(plan.allows, rings))
            self._current = self._best = max(starts, key=lambda start: start.merit)
        if not any(self._best.rates):
            raise ValueError(
                "no corner repeats in these pictures: they are blank, or the warps wrong"
            )

    @property
    def progress(self) -> Progress:
        return Progress(self._step, self._current.formula, self._best.formula)

    def step(self) -> None:
        """Try one change, and keep it by the Metropolis rule."""
        rng = Random(f"{self._plan.seed} {self._step}")
        heat = _HEAT[0] * (_HEAT[1] / _HEAT[0]) ** (self._step / self._plan.steps)
        slack = heat * rng.expovariate(1)
        formula = self._current.formula
        while formula == self._current.formula or not self._plan.allows(formula):
            formula = mutated(self._current.formula, rng)
        # Building the network and the tree is slow, so the race goes without their price.
        needed = _screen_price(formula) - _screen_price(self._current.formula) - slack
        if rates := self._race(formula, needed, rng):
            judged = _Judged(formula, rates, _price(formula))
            if judged.merit >= self._current.merit - slack:
                self._current = judged
                self._best = max(self._best, judged, key=lambda each: each.merit)
        self._step += 1

    def _judged(self, formula: Formula) -> _Judged:
        candidate = Candidate(formula)
        return _Judged(
            formula, [batch.repeatability(candidate) for batch in self._batches], _price(formula)
        )

    def _race(self, formula: Formula, needed: float, rng: Random) -> list[float] | None:
        """Measure a batch at a time, and give up once the mean gain is less than `needed`.

        Most changes do harm, and a few batches show that. A good one that is dropped by bad luck
        comes up again.
        """
        candidate, count = Candidate(formula), len(self._batches)
        rates, gain = [0.0] * count, 0.0
        for done, batch in enumerate(rng.sample(range(count), count), 1):
            rates[batch] = self._batches[batch].repeatability(candidate)
            gain += rates[batch] - self._current.rates[batch]
            if done >= min(count, _FEWEST_BATCHES) and gain < done * needed:
                return None
        return rates


def _screen_price(formula: Formula) -> float:
    return _SCREEN_PRICE * sum(map(len, formula.screen))


def _price(formula: Formula) -> float:
    size = tree_size(formula, _MAX_NODES)
    if size > _MAX_NODES:
        return math.inf
    gates = len(schedule(best_term(formula.terms)))
    return _screen_price(formula) + _NODE_PRICE * size + _GATE_PRICE * gates
