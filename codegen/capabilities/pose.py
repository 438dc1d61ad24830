"""The pose of a flat target."""

from cornersmith.codegen.render import render

HEADERS = ("pose.h",)


def sources() -> dict[str, str]:
    return {name: render(f"pose/{name}.j2") for name in ("pose.h", "lens.h", "pose.c")}
