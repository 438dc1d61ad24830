"""Sub-pixel positions of corners."""

from cornersmith.codegen.render import render, render_kernels

HEADERS = ("subpixel.h",)


def sources() -> dict[str, str]:
    files = ("subpixel.h", "subpixel_window.h", "subpixel.c")
    plain = {name: render(f"subpixel/{name}.j2") for name in files}
    return plain | render_kernels("subpixel/subpixel_kernel.c.j2", "subpixel")
