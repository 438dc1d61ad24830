"""Joins the generator to the runtime: a tree in, a detector out."""

from functools import cache
from pathlib import Path
from typing import Any

import cffi

from cornersmith.codegen.detector.building import NAME, built_library
from cornersmith.codegen.trees.model import Tree
from cornersmith.generated._native import ffi
from cornersmith.runtime.detection.detector import Detector


def compile_tree(tree: Tree) -> Detector:
    """Verify a tree, compile it for every back end and return its detector.

    The first call for a tree needs a few seconds of a C compiler: `$CC`, else cc, gcc or clang.
    Later calls, in any process, load it from `$CORNERSMITH_CACHE`, else `~/.cache/cornersmith`.
    """
    if not isinstance(tree, Tree):
        raise TypeError(f"tree must be a Tree, from Tree.load or train_tree, not {tree!r:.60}")
    library = _loaded(built_library(tree))
    kernels = ffi.cast("const cs_detector *", getattr(library, f"cs_{NAME}")())
    return Detector(kernels, (compile_tree, (tree,)))


@cache  # and so never unloaded from under a detector
def _loaded(path: Path) -> Any:
    loader = cffi.FFI()
    loader.cdef(f"const void *cs_{NAME}(void);")
    return loader.dlopen(str(path))
