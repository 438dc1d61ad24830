"""Chooses the tests that best tell a point's true partner from its nearest rival.

This is boosting under a triplet loss, after TEBLID (Suárez et al., 2021). Each round favours the
anchors whose partner does not yet win clearly, and adds the test that most often agrees with the
partner and differs from the rival. The tests share few points, so that they are quick to run.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import lib
from cornersmith.learner.patterns.patches import POINTS, Bytes, Indices, Patches, answers, ones
from cornersmith.runtime.matching.hamming import nearest

_CANDIDATES = 4000
# Every candidate meets a few triplets, and only the best go on to meet more: (triplets, survivors).
_HEATS = ((512, 600), (2048, 80), (8192, 1))
_RATIO = 0.8  # of the test that a match must pass
_MARGIN = 0.04  # by which a partner should win, as a share of the bits so far
_SOFTNESS = 0.4  # of that margin, in square roots of the bits so far
_RIVAL_ROUNDS = 8  # a view's rivals are found again after this many rounds
_POINTS_PER_TEST = 0.8  # new points come at this pace, so that the late tests have some too


def _distances(descriptors: Bytes, these: Indices, those: Indices) -> NDArray[np.int32]:
    words = descriptors.view(np.uint64)
    return ones(words.take(these, axis=0) ^ words.take(those, axis=0))


def _find_rivals(patches: Patches, descriptors: Bytes, view: int, rivals: Indices) -> None:
    """Look in a view of another photo, if there is one.

    In its own view an anchor's nearest rival is often the same corner on the next level, and
    learning to tell those apart costs 3% of the matches.
    """
    pairs, _ = patches.views[view]
    _, rows = patches.views[view - len(patches.views) // 2]
    found = nearest(descriptors[patches.anchors[pairs]], descriptors[rows]).index
    rivals[pairs] = rows.start + found[:, 0]


def _candidates(tests: Indices, rng: np.random.Generator) -> Indices:
    """Draw tests that are not among `tests`, and that keep within the allowance of points."""
    used = np.unique(tests)
    spare = min(lib.CS_ORB_FEW_POINTS, 8 + _POINTS_PER_TEST * len(tests)) - len(used)
    pools = (np.arange(len(POINTS)) if spare >= needed else used for needed in (1, 2))
    drawn = np.stack([rng.choice(pool, _CANDIDATES) for pool in pools], axis=1)
    stale = np.eye(len(POINTS), dtype=bool)
    stale[tests[:, 0], tests[:, 1]] = stale[tests[:, 1], tests[:, 0]] = True
    fresh: Indices = drawn[~stale[drawn[:, 0], drawn[:, 1]]]
    return fresh


def _best(candidates: Indices, samples: Bytes, triplets: Indices) -> Indices:
    for count, survivors in _HEATS:
        points, ends = np.unique(candidates, return_inverse=True)
        anchor, partner, rival = (
            answers(np.ascontiguousarray(samples[rows[:count]].T[points]), ends.reshape(-1, 2))
            for rows in triplets
        )
        loss = ones(anchor ^ partner) - _RATIO * ones(anchor ^ rival)
        candidates = candidates[np.argsort(loss, kind="stable")[:survivors]]
    best: Indices = candidates[0]
    return best


def choose_by_triplets(
    patches: Patches, bits: int, rng: np.random.Generator, advance: Callable[[], None]
) -> Indices:
    """Return (bits, 2) indices into POINTS, best first. Advances `bits` times."""
    samples, anchors, partners = patches.samples, patches.anchors, patches.partners
    descriptors = np.zeros((len(samples), bits // 8), np.uint8)
    rivals = rng.permutation(partners)
    tests = np.empty((bits, 2), np.intp)
    for bit in range(bits):
        if bit >= _RIVAL_ROUNDS:
            for view in range(bit % _RIVAL_ROUNDS, len(patches.views), _RIVAL_ROUNDS):
                _find_rivals(patches, descriptors, view, rivals)
        near, far = (_distances(descriptors, anchors, rows) for rows in (partners, rivals))
        lead = _RATIO * far - near
        doubt = 1 - np.tanh((lead - _MARGIN * bit) / (2 * _SOFTNESS * np.sqrt(bit + 1))) + 1e-9
        drawn = rng.choice(len(doubt), _HEATS[-1][0], p=doubt / doubt.sum())
        triplets = np.stack([anchors[drawn], partners[drawn], rivals[drawn]])
        first, second = tests[bit] = _best(_candidates(tests[:bit], rng), samples, triplets)
        darker = samples[:, first] < samples[:, second]
        descriptors[:, bit // 8] |= darker.view(np.uint8) << bit % 8
        advance()
    return tests
