"""The tests that make up a binary descriptor."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith import generated
from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.arguments import whole_number
from cornersmith.runtime.features.sampling import SAMPLINGS, sample_tests
from cornersmith.runtime.io.atomic import StrPath
from cornersmith.runtime.io.stored import load_json, save_json

MAX_BITS: int = lib.CS_ORB_MAX_BITS
MAX_OFFSET = 127
ORB_RADIUS: int = lib.CS_ORB_RADIUS
_NAMES = ("learned", *SAMPLINGS)
_KIND, _VERSION = "pattern", 1
_MAX_FILE_BYTES = 1 << 20


def checked_bits(bits: int) -> int:
    """Return a descriptor's length, if it is one that the kernels serve."""
    bits = whole_number("bits", bits, 64, MAX_BITS)
    if bits % 64:
        raise ValueError(f"bits must be a multiple of 64, such as 128, 256 or 512, not {bits}")
    return bits


def within_disc(points: NDArray[Any], radius: int) -> NDArray[np.bool_]:
    """Say which (..., 2) points stay within `radius` on both axes when turned and rounded."""
    inside: NDArray[np.bool_] = np.square(points, dtype=int).sum(axis=-1) <= radius * (radius + 1)
    return inside


@dataclass(frozen=True, eq=False)
class Pattern:
    """Pairs of points around a feature. A bit is set where the first is darker than the second.

    Attributes:
        tests: (bits, 4) int8 offsets x1, y1, x2, y2. Test i gives bit i % 8 of byte i // 8.
        recipe: How the pattern was made.
    """

    tests: NDArray[np.int8] = field(repr=False)
    recipe: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        try:
            tests = np.asarray(self.tests)
        except ValueError:
            raise ValueError(
                "tests must be rows of x1, y1, x2, y2, but their lengths differ"
            ) from None
        if tests.ndim != 2 or tests.shape[1] != 4 or tests.dtype.kind not in "iu":
            raise ValueError("tests must be rows of four whole numbers: x1, y1, x2, y2")
        checked_bits(len(tests))
        if tests.min() < -MAX_OFFSET or tests.max() > MAX_OFFSET:
            raise ValueError(f"the offsets of tests must be within ±{MAX_OFFSET}")
        tests = np.array(tests, np.int8, order="C")
        tests.flags.writeable = False
        object.__setattr__(self, "tests", tests)

    def __reduce__(self) -> tuple[type[Pattern], tuple[object, ...]]:
        return Pattern, (self.tests, self.recipe)

    def __len__(self) -> int:
        return len(self.tests)

    @staticmethod
    def named(
        name: str, bits: int = 256, *, patch_size: int | None = None, seed: int = 0
    ) -> Pattern:
        """Return "learned", which `orb` uses, or one of the BRIEF paper's five random patterns.

        Args:
            name: "learned", "uniform", "gaussian", "local", "polar" or "centre".
            bits: The number of tests. The learned pattern has 256, the best first.
            patch_size: The side of the square to draw from. None means the disc that `orb` turns.
            seed: Fixes the draw.
        """
        if name not in _NAMES:
            raise ValueError(f"no pattern is named {name!r}; choose from {', '.join(_NAMES)}")
        if patch_size is not None:
            patch_size = whole_number("patch_size", patch_size, 16, 2 * MAX_OFFSET)
        return _named(
            name, checked_bits(bits), patch_size, whole_number("seed", seed, 0, 2**32 - 1)
        )

    @staticmethod
    def load(path: StrPath) -> Pattern:
        """Read a file that `save` or `cornersmith train-pattern` wrote."""
        fields = load_json(path, _KIND, _VERSION, _MAX_FILE_BYTES)
        recipe = fields.get("recipe", {})
        try:
            if not isinstance(recipe, dict):
                raise ValueError("its recipe must be a JSON object")
            return Pattern(fields.get("tests", ()), recipe)
        except ValueError as error:
            raise ValueError(f"{path} is not a valid pattern: {error}") from None

    def save(self, path: StrPath) -> None:
        """Write the pattern as JSON, atomically."""
        save_json(
            path, _KIND, _VERSION, {"recipe": dict(self.recipe), "tests": self.tests.tolist()}
        )

    @cached_property
    def reach(self) -> int:
        """The largest offset in the tests."""
        return int(np.abs(self.tests).max())

    @cached_property
    def c_tests(self) -> Any:
        """The tests as a `cs_test[]`."""
        return ffi.from_buffer("cs_test[]", self.tests)

    @cached_property
    def steered(self) -> Any:
        """The `cs_steered *` that holds the tests at every angle."""
        if not within_disc(self.tests.reshape(-1, 2), ORB_RADIUS).all():
            raise ValueError(
                f"orb needs a pattern that lies within {ORB_RADIUS} pixels of its centre"
            )
        steered = ffi.new("cs_steered *")
        lib.cs_orb_steer(self.c_tests, len(self), steered)
        return steered

    def places(self) -> NDArray[np.intp]:
        """Return (angles, bits, 2): where each test's points lie in a patch that `orb` smoothed."""
        steered = self.steered
        places, ends = (
            np.frombuffer(ffi.buffer(table), np.uint16) for table in (steered.places, steered.ends)
        )
        by_angle = places[: lib.CS_ORB_ANGLE_STEPS * steered.points].reshape(-1, steered.points)
        return by_angle[:, ends[: 2 * len(self)].reshape(2, -1).T].astype(np.intp)


def as_pattern(
    pattern: Pattern | StrPath,
    bits: int | None = None,
    patch_size: int | None = None,
    seed: int = 0,
) -> Pattern:
    """Return the pattern that an argument means: itself, a name or a file."""
    if isinstance(pattern, str) and (
        pattern in _NAMES or (pattern.isalpha() and not Path(pattern).exists())
    ):
        bits = 256 if bits is None else bits
        return Pattern.named(pattern, bits, patch_size=patch_size, seed=seed)
    if isinstance(pattern, str | PathLike):
        pattern = Pattern.load(pattern)
    if not isinstance(pattern, Pattern):
        raise TypeError(f"pattern must be a Pattern, a name or a path, not {pattern!r}")
    return pattern if bits is None else _first(pattern, checked_bits(bits))


def _first(pattern: Pattern, bits: int) -> Pattern:
    if bits > len(pattern):
        raise ValueError(
            f"the pattern has {len(pattern)} tests, not {bits}: train_pattern can learn more"
        )
    return pattern if bits == len(pattern) else Pattern(pattern.tests[:bits], pattern.recipe)


@cache
def learned() -> Pattern:
    """Return the shipped pattern."""
    return Pattern.load(Path(generated.__file__).with_name("orb_pattern.json"))


@lru_cache(maxsize=32)
def _named(name: str, bits: int, patch_size: int | None, seed: int) -> Pattern:
    if name == "learned":
        return _first(learned(), bits)
    size = patch_size or 2 * ORB_RADIUS + 1

    def fits(points: NDArray[Any]) -> NDArray[np.bool_]:
        if patch_size is None:
            return within_disc(points, ORB_RADIUS)
        return np.asarray((np.abs(points) <= size // 2).all(axis=-1))

    recipe = {"method": name, "patch_size": patch_size, "seed": seed}
    return Pattern(sample_tests(name, bits, size, fits, seed), recipe)
