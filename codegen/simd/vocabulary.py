"""Turns the operations in `ops/*.toml` into the C that a kernel needs.

An entry `[min]` with `types = ["u8"]` defines the function `u8_min` on the vector type `vu8`,
which has `U8_LANES` lanes. Its body is the first of these keys that exists: the instruction set
with the type (`sse2_u8`), the instruction set, the family (`x86`), `any`. A body without a
semicolon is an expression. Bodies may call other operations, and use the names in `_names`.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from string import Template
from textwrap import indent
from typing import Any

from cornersmith.codegen.simd.isa import LANES, Isa, Lane


@cache
def _operations() -> dict[str, tuple[Lane, dict[str, Any]]]:
    operations = {}
    for path in sorted(Path(__file__).with_name("ops").glob("*.toml")):
        for verb, entry in tomllib.loads(path.read_text(encoding="utf-8")).items():
            for lane in entry["types"]:
                name = f"{lane}_{verb}"
                if name in operations:
                    raise ValueError(f"{path.name} defines {name} a second time")
                operations[name] = LANES[lane], entry
    return operations


def _names(isa: Isa, lane: Lane) -> dict[str, object]:
    return {
        "type": lane.name,  # u8
        "lane": lane.ctype,  # uint8_t
        "bits": lane.bits,  # 8
        "vec": f"v{lane.name}",  # vu8
        "lanes": isa.lanes(lane),  # 32
        "mm": isa.prefix,  # _mm256
        "si": f"si{isa.bits}",  # si256
        "neon": lane.name.replace("i", "s"),  # the suffix of a NEON intrinsic
    }


def _define(isa: Isa, name: str) -> str:
    lane, entry = _operations()[name]
    keys = (f"{isa.name}_{lane.name}", isa.name, isa.family.name, "any")
    body = next((entry[key].strip() for key in keys if key in entry), None)
    if body is None:
        raise ValueError(f"{name} is not defined for {isa.name}")
    result, parameters = entry["signature"].split(" (", 1)
    if ";" not in body:
        body = f"{body};" if result == "void" else f"return {body};"
    comment = f"/* {entry['doc']} */\n" if "doc" in entry else ""
    text = f"{comment}static inline {result} {name}({parameters}\n{{\n{indent(body, '    ')}\n}}\n"
    return Template(text).substitute(_names(isa, lane))


def definitions(isa: Isa, code: str) -> str:
    """Return the types, lane counts and operations that `code` uses, and no others."""
    functions: dict[str, str] = {}

    def collect(text: str, caller: str | None) -> None:
        for name in re.findall(r"\b(\w+)\(", text):
            if name in _operations() and name not in functions and name != caller:
                function = _define(isa, name)
                collect(function, name)
                functions[name] = function

    collect(code, None)
    words = set(re.findall(r"\w+", code + "".join(functions.values())))
    lines = []
    for lane in LANES.values():
        if f"v{lane.name}" in words:
            lines.append(f"typedef {isa.vector_type(lane)} v{lane.name};\n")
        if (count := f"{lane.name.upper()}_LANES") in words:
            lines.append(f"#define {count} {isa.lanes(lane)}\n")
    return "\n".join(["".join(lines), *functions.values()])
