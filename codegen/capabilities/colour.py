"""Conversion of colour to gray."""

from cornersmith.codegen.render import render, render_kernels

HEADERS = ("colour.h",)


def sources() -> dict[str, str]:
    names = ("colour.h", "colour_kernels.h", "colour.c")
    plain = {name: render(f"colour/{name}.j2") for name in names}
    return plain | render_kernels("colour/colour_kernel.c.j2", "colour")
