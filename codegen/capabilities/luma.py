"""Video's luma as gray."""

from cornersmith.codegen.render import render, render_kernels

HEADERS = ("luma.h",)


def sources() -> dict[str, str]:
    plain = {name: render(f"luma/{name}.j2") for name in ("luma.h", "luma.c")}
    return plain | render_kernels("luma/luma_kernel.c.j2", "luma")
