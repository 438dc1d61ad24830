"""Turns the names of detectors and extractors on a command line into things that run."""

import re
import runpy
import sys
from collections.abc import Callable, Iterable
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from cornersmith.codegen.trees.model import Tree
from cornersmith.codegen.trees.ring import ARC_LENGTHS
from cornersmith.commands._neural import network_named
from cornersmith.compiling import compile_tree
from cornersmith.evaluation import detectors, extractors, render_sequence
from cornersmith.learner.trees.hand_ordered import hand_ordered_fast12
from cornersmith.learner.trees.training import train_tree

_ARCS = {f"fast{n}": n for n in ARC_LENGTHS}
_HAND_ORDERED = "fast12-hand"
_DETECTORS = tuple(dict.fromkeys((*_ARCS, _HAND_ORDERED, *detectors.NAMES)))
_FUNCTION = re.compile(r"(?P<module>.+\.py|\w[\w.]*):(?P<name>[\w.]+)")


def listed(names: Iterable[str]) -> list[str]:
    """Split values at commas, unless they name a file."""
    parts = ([name] if Path(name).is_file() else name.split(",") for name in names)
    return [*dict.fromkeys(filter(None, (name.strip() for part in parts for name in part)))]


def files_named(names: Iterable[str]) -> list[str]:
    """Return the paths that the names may read."""
    return [match["module"] if (match := _FUNCTION.fullmatch(name)) else name for name in names]


def function_named(text: str) -> Callable[..., Any] | None:
    """Load `module:function` or `file.py:function`, or return None if the text is neither."""
    if not (match := _FUNCTION.fullmatch(text)):
        return None
    module, (first, *rest) = match["module"], match["name"].split(".")
    is_file = module.endswith(".py")
    sys.path.append(str(Path(module).resolve().parent if is_file else Path.cwd()))
    try:
        found = runpy.run_path(module)[first] if is_file else getattr(import_module(module), first)
        found = reduce(getattr, rest, found)
    except (ImportError, AttributeError, KeyError, SyntaxError) as error:
        raise ValueError(f"cannot load {text}: {type(error).__name__}: {error}") from error
    if not callable(found) and not hasattr(found, "detect"):
        raise TypeError(f"{text} is a {type(found).__name__}, not a function")
    return found  # type: ignore[no-any-return]


def _segment_test(n: int) -> Tree:
    """Learn from fixed pictures: any exact tree finds the same corners, and this one is cached."""
    texture = np.random.default_rng(0).integers(0, 256, (120, 160), np.uint8)
    return train_tree(render_sequence(texture, "geometric", views=2).images, n)


def detector_named(text: str) -> detectors.DetectorLike:
    name = re.sub(r"^fast-(?=\d)", "fast", text.lower())
    if name in detectors.NAMES:
        return name
    if name in _ARCS:
        return compile_tree(_segment_test(_ARCS[name]))
    if name == _HAND_ORDERED:
        return compile_tree(hand_ordered_fast12())
    if network := network_named(text):
        # Asked for a count, the network would run once for each step of a curve.
        return lambda image: network.detect(image, None)
    if Path(text).is_file() or text.endswith(".json"):
        return compile_tree(Tree.load(text))
    return function_named(text) or _refuse(
        text, "detector", (*_DETECTORS, "superpoint", "a tree file")
    )


def detectors_named(names: list[str]) -> dict[str, detectors.DetectorLike]:
    every = (each for name in names for each in (_DETECTORS if name == "all" else [name]))
    return {name: detector_named(name) for name in every}


def extractor_named(text: str) -> extractors.ExtractorLike:
    if text.lower() in extractors.NAMES:
        return text.lower()
    if network := network_named(text):
        return network.extract
    return function_named(text) or _refuse(text, "extractor", extractors.NAMES)


def _refuse(text: str, kind: str, choices: Iterable[str]) -> Any:
    raise ValueError(f"no {kind} is named {text!r}; give {', '.join(choices)} or module:function")
