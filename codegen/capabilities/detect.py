"""Corner detection: the scan that all trees share, and the shipped trees."""

from collections.abc import Sequence

from cornersmith.codegen.detector.sources import PIXEL_TYPES, tree_sources
from cornersmith.codegen.render import render, render_kernels
from cornersmith.codegen.trees.offsets import MAX_RADIUS
from cornersmith.codegen.trees.ring import RING
from cornersmith.codegen.trees.shipped import shipped_tree

HEADERS = ("detect.h", "select.h")
SHIPPED = ("fast9", "fast10", "fast11", "fast12", "fast_er")


def scan_sources(detectors: Sequence[str]) -> dict[str, str]:
    """Return the files that do not depend on a tree, with `detectors` declared in the header."""
    context = {
        "detectors": detectors,
        "pixel_types": PIXEL_TYPES,
        "ring": RING,
        "widest_border": MAX_RADIUS,
    }
    shared = ("detect.h", "detect.c", "scan.h", "scan.c", "select.h", "select.c")
    files = {name: render(f"detect/{name}.j2", **context) for name in shared}
    for stage in ("smoothing", "peaks"):
        files |= render_kernels(f"detect/{stage}.c.j2", stage, **context)
    return files


def sources() -> dict[str, str]:
    files = scan_sources(SHIPPED)
    for name in SHIPPED:
        tree = shipped_tree(name.replace("_", "-"))
        tree.verify()
        files |= tree_sources(tree, name)
    return files
