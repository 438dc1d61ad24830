"""The C files that one tree becomes."""

from cornersmith.codegen.detector.branches import lay_out
from cornersmith.codegen.detector.network import best_arc, schedule, weakest_clause
from cornersmith.codegen.render import render, render_kernel
from cornersmith.codegen.simd.isa import ISAS, LANES
from cornersmith.codegen.trees.model import Tree
from cornersmith.codegen.trees.ring import RING

PIXEL_TYPES = (LANES["u8"], LANES["u16"])


def tree_sources(tree: Tree, name: str) -> dict[str, str]:
    """Return the files that define the detector `cs_<name>`. `name` must be a C identifier."""
    context = {
        "name": name,
        "tree": tree,
        "ring": RING,
        "pixel_types": PIXEL_TYPES,
        "choices": lay_out(tree),
        "screen": schedule(weakest_clause(tree.screen)),
        "score": schedule(best_arc(len(RING), tree.n)),
    }
    return {f"{name}.c": render("detect/detector.c.j2", **context)} | {
        f"{name}_{isa.backend}.c": render_kernel("detect/score.c.j2", isa, **context)
        for isa in ISAS
    }
