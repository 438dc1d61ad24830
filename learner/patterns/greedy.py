"""The ORB paper's search for tests that are balanced and uncorrelated (Rublee et al., 2011)."""

from collections.abc import Callable

import numpy as np

from cornersmith.learner.patterns.patches import POINTS, Indices, Patches, answers, ones

_BOX = 5  # a sample is about the mean of a box this wide, and a test's two must not overlap
_PATCHES = 8192
_CHUNK = 2048
_LIMITS = np.arange(0.2, 1.01, 0.05)


def choose_uncorrelated(
    patches: Patches, bits: int, rng: np.random.Generator, advance: Callable[[], None]
) -> Indices:
    """Return (bits, 2) indices into POINTS. Advances `bits` times.

    Tests are taken in order of balance, unless they correlate with one already taken by more than
    a limit. The limit rises until there are enough.
    """
    rows = np.resize(rng.permutation(len(patches.samples)), _PATCHES)
    by_point = np.ascontiguousarray(patches.samples[rows].T)
    tests = np.argwhere(np.triu(np.abs(POINTS[:, None] - POINTS).max(axis=2) >= _BOX))
    chunks = np.split(tests, range(_CHUNK, len(tests), _CHUNK))
    mean = np.concatenate([ones(answers(by_point, chunk)) for chunk in chunks]) / _PATCHES
    # The search ends long before it reaches the less balanced half.
    order = np.argsort(np.abs(mean - 0.5), kind="stable")[: len(tests) // 2]
    tests, mean = tests[order], mean[order]
    chunks = np.split(tests, range(_CHUNK, len(tests), _CHUNK))
    results = np.concatenate([answers(by_point, chunk) for chunk in chunks])
    deviation = np.sqrt(mean * (1 - mean))

    most = 0
    for limit in _LIMITS:
        taken: list[int] = []
        left = np.arange(len(tests))
        while len(left):
            best, left = left[0], left[1:]
            taken.append(best)
            if len(taken) > most:
                most += 1
                advance()
            if len(taken) == bits:
                return tests[taken]
            covariance = ones(results[left] & results[best]) / _PATCHES - mean[left] * mean[best]
            left = left[np.abs(covariance) < limit * deviation[left] * deviation[best]]
    raise ValueError(f"the photos are too plain to tell {bits} tests apart: add varied ones")
