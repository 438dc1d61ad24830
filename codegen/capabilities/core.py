"""What every capability shares: the image type and the choice of back end."""

from cornersmith.codegen.render import render
from cornersmith.codegen.simd.isa import ARM, PORTABLE, X86

HEADERS = ("core.h",)


def sources() -> dict[str, str]:
    return {
        name: render(f"common/{name}.j2", families=(X86, ARM, PORTABLE))
        for name in ("core.h", "core.c", "internal.h")
    }
