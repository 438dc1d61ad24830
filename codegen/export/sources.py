"""Gathers the C of an export: one public header, private ones apart, and the chosen prefix."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from cornersmith.codegen.capabilities import core, detect, homography, imaging, locate
from cornersmith.codegen.detector.branches import lay_out
from cornersmith.codegen.detector.building import flags
from cornersmith.codegen.detector.masks import cover, table
from cornersmith.codegen.detector.sources import tree_sources
from cornersmith.codegen.detector.traffic import busiest_first
from cornersmith.codegen.export.constants import c_array, c_string
from cornersmith.codegen.render import render, render_text
from cornersmith.codegen.trees.model import Tree
from cornersmith.codegen.trees.ring import RING
from cornersmith.codegen.trees.shipped import shipped_tree

# Thousands of nested ifs would take the compiler long, so the rarer questions lie in a table.
_LARGEST_NESTED, _NESTED_OF_LARGE = 600, 100
_INCLUDE = re.compile(r'^#include "(\w+\.h)"\n', re.M)
_GUARDED = re.compile(r"\A/\*.*?\*/\s*(.*?)#ifndef \w+\n#define \w+\n(.*)#endif\s*\Z", re.S)
# With the folder on the include path, `<prefix>.h` must not hide a header of the C library.
_STANDARD = "assert|ctype|errno|features|float|limits|locale|math|signal|std.*|strings?|time|unistd"
_LIMITS = r"u?int\d*|size"  # CS_MAX would become a macro of that library
_PREFIX = re.compile(rf"(?!({_STANDARD}|{_LIMITS})\Z)[a-z](\w{{0,29}}[a-z0-9])?", re.I | re.A)


@dataclass(frozen=True)
class Targets:
    """The fields of a `cs_locator`, and its targets' names."""

    names: Sequence[str]
    arrays: Mapping[str, NDArray[Any]]
    numbers: Mapping[str, int]


def detector_name(tree: Tree) -> str:
    """Return the name, less the prefix, of the function that gives the tree's detector."""
    return f"fast{tree.n}" if tree.n else "learned"


def stream_rows(tree: Tree) -> int:
    """Return the workspace of the row-by-row detector, in rows: pixels, scores and marks."""
    return (2 * tree.border + 3 + tree.smoothed) + 2 + 1


def export_sources(
    tree: Tree, prefix: str = "cs", targets: Targets | None = None
) -> dict[str, str]:
    """Return the text of each file of an export, by its path in the folder."""
    if not _PREFIX.fullmatch(prefix):
        raise ValueError(
            f"the prefix must be a C name of up to 31 characters that starts with a letter, ends "
            f"with no underscore and is not one of the C library, not {prefix!r}"
        )
    tree.verify()
    name = detector_name(tree)
    trees = {name: tree}
    if targets and name != "fast9":
        trees["fast9"] = shipped_tree("fast9")  # the locator's detector

    files = core.sources() | detect.scan_sources(list(trees)) | _stream_sources(tree)
    public = ["core.h", "detect.h", "select.h", "stream.h"]
    for each in trees:
        files |= tree_sources(trees[each], each)
    if targets:
        files |= homography.sources() | imaging.sources() | locate.sources()
        files |= _target_sources(targets)
        public += [*homography.HEADERS, *locate.HEADERS, "targets.h"]

    files = _with_one_header(files, public)
    library = sorted(f"{prefix}.h" if path == "cs.h" else path for path in files)
    files["example/example.c"] = render("export/example.c.j2", name=name, has_targets=bool(targets))
    files = {path: _prefixed(text, prefix) for path, text in files.items()}
    files[f"{prefix}.h"] = files.pop("cs.h")
    files["CMakeLists.txt"] = render_text(
        "export/CMakeLists.txt.j2",
        prefix=prefix,
        library=library,
        flags=flags(),
    )
    return files


def _stream_sources(tree: Tree) -> dict[str, str]:
    is_large = tree.node_count > _LARGEST_NESTED
    nested = busiest_first(tree)[:_NESTED_OF_LARGE] if is_large else range(tree.node_count)
    context = {
        "name": "stream",
        "tree": tree,
        "title": tree.title[0].upper() + tree.title[1:],
        "ring": RING,
        "rows": stream_rows(tree),
        "choices": lay_out(tree, nested),
        "choices_are_partial": is_large,
        "table": table(tree),
        "cover": cover(tree),
    }
    return {file: render(f"export/{file}.j2", **context) for file in ("stream.h", "stream.c")}


def _target_sources(targets: Targets) -> dict[str, str]:
    context = {
        "names": [c_string(name) for name in targets.names],
        "arrays": [c_array(name, values) for name, values in targets.arrays.items()],
        "numbers": targets.numbers,
    }
    return {file: render(f"export/{file}.j2", **context) for file in ("targets.h", "targets.c")}


def _with_one_header(files: dict[str, str], public: list[str]) -> dict[str, str]:
    """Merge the public headers, given in order of need, into cs.h; move the rest to private/."""

    def moved(name: str) -> str:
        return "cs.h" if name in public else f"private/{name}" if name.endswith(".h") else name

    def relinked(name: str, text: str) -> str:
        def include(match: re.Match[str]) -> str:
            path = moved(match[1])
            if name.endswith(".h"):
                path = "../cs.h" if path == "cs.h" else match[1]
            return f'#include "{path}"\n'

        return re.sub(r'(#include ".+"\n)\1+', r"\1", _INCLUDE.sub(include, text))

    def section(name: str) -> str:
        body = _GUARDED.sub(r"\1\2", files[name])
        return re.sub(r"\n{3,}", "\n\n", re.sub(r"^#include .*\n", "", body, flags=re.M)).strip()

    rest = {moved(name): relinked(name, text) for name, text in files.items() if name not in public}
    return rest | {"cs.h": render("export/header.h.j2", sections=map(section, public))}


def _prefixed(text: str, prefix: str) -> str:
    return re.sub(
        r'\b(cs|CS)(?=_|\.h")', lambda match: prefix if match[1] == "cs" else prefix.upper(), text
    )
