"""Arrays with any strides: packing them, and detection in them as Python calls it."""

from cornersmith.codegen.render import render, render_kernels

HEADERS = ("views.h", "detect_view.h")


def sources() -> dict[str, str]:
    files = ("views.h", "views.c", "detect_view.h", "detect_view.c")
    plain = {name: render(f"views/{name}.j2") for name in files}
    return plain | render_kernels("views/views_kernel.c.j2", "views")
