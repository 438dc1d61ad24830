"""The pose of a flat target."""

from cornersmith.codegen.render import render, render_kernels

HEADERS = ("pose.h",)


def sources() -> dict[str, str]:
    files = ("pose.h", "lens.h", "pose_fit.h", "pose.c")
    plain = {name: render(f"pose/{name}.j2") for name in files}
    return plain | render_kernels("pose/pose_kernel.c.j2", "pose")
