"""Cornersmith learns corner detectors from video, compiles them to C and finds things with them.

`__init__.pyi` lists the public names, for type checkers and for this file. They load on first use,
so that the generator runs without the compiled module and a detection loads little but NumPy.
"""

import re
from importlib import import_module

_STUB = __spec__.loader.get_data(f"{__path__[0]}/__init__.pyi").decode()
_HOMES = {name: module for module, name in re.findall(r"from (\S+) import (\w+)", _STUB)}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return __all__
