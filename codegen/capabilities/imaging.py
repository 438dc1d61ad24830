"""Resampling: half-sampling and warping."""

from cornersmith.codegen.render import render, render_kernels

HEADERS = ("imaging.h",)


def sources() -> dict[str, str]:
    plain = {name: render(f"imaging/{name}.j2") for name in ("imaging.h", "imaging.c")}
    return plain | render_kernels("imaging/imaging_kernel.c.j2", "imaging")
