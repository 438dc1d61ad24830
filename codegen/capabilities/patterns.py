"""Training's per-pixel work: reducing pixels to ring patterns, and counting those."""

from cornersmith.codegen.render import render, render_kernels
from cornersmith.codegen.trees.ring import RADIUS, RING

HEADERS = ("patterns.h",)


def sources() -> dict[str, str]:
    context = {"ring": RING, "radius": RADIUS}
    plain = ("patterns.h", "patterns_kernel.h", "patterns.c")
    return {
        **{name: render(f"patterns/{name}.j2", **context) for name in plain},
        **render_kernels("patterns/kernel.c.j2", "patterns", **context),
    }
