"""Annealing's per-pixel work: a detector that reads its terms from memory, with no compiling."""

from cornersmith.codegen.render import render, render_kernels

HEADERS = ("terms.h",)


def sources() -> dict[str, str]:
    plain = ("terms.h", "terms_kernel.h", "terms.c")
    files = {name: render(f"terms/{name}.j2") for name in plain}
    return files | render_kernels("terms/kernel.c.j2", "terms")
