"""The C files of the shipped library: what `generated/` must hold."""

import pkgutil
from importlib import import_module

from cornersmith.codegen import capabilities
from cornersmith.codegen.render import render


def shipped_sources() -> dict[str, str]:
    """Return the text of every shipped C file, by name."""
    sources: dict[str, str] = {}
    headers: list[str] = []
    for name in sorted(found.name for found in pkgutil.iter_modules(capabilities.__path__)):
        capability = import_module(f"{capabilities.__name__}.{name}")
        sources |= capability.sources()
        headers += capability.HEADERS
    return sources | {"cornersmith.h": render("common/cornersmith.h.j2", headers=headers)}
