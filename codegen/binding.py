"""The cffi glue for the generated C. It imports nothing of ours, as the wheel build loads it."""

import re
import sys
from pathlib import Path

import cffi

UMBRELLA = "cornersmith.h"


def declarations(folder: Path, header: str, seen: set[str]) -> str:
    """Return a header as cffi reads it: includes inlined, integer constants, no other directive."""
    if header in seen:
        return ""
    seen.add(header)
    text = (folder / header).read_text(encoding="utf-8")
    text = re.sub(r"^#ifdef __cplusplus$.*?^#endif$", "", text, flags=re.M | re.S)
    text = re.sub(r'^#(?!include "|define \w+ -?\d+\b).*$', "", text, flags=re.M)
    return re.sub(
        r'^#include "(.+)"$', lambda match: declarations(folder, match[1], seen), text, flags=re.M
    )


def write_glue(folder: Path, output: Path) -> None:
    """Write the C source of `cornersmith.generated._native` for the headers in `folder`."""
    ffi = cffi.FFI()
    ffi.cdef(declarations(folder, UMBRELLA, set()))
    ffi.set_source("cornersmith.generated._native", f'#include "{UMBRELLA}"')
    ffi.emit_c_code(str(output))


if __name__ == "__main__":
    write_glue(Path(sys.argv[1]), Path(sys.argv[2]))
