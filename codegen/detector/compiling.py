"""Runs the C compiler on a tree's sources."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from cornersmith.codegen.capabilities import core, detect
from cornersmith.codegen.detector.sources import tree_sources
from cornersmith.codegen.trees.model import Tree


def compile_library(tree: Tree, name: str, command: list[str]) -> bytes:
    """Return a shared library that holds the tree's kernels and exports `cs_<name>`."""
    own = tree_sources(tree, name)
    with TemporaryDirectory(prefix="cornersmith-") as temporary:
        folder = Path(temporary)
        for file, text in (core.sources() | detect.scan_sources([name]) | own).items():
            (folder / file).write_text(text, encoding="utf-8")
        objects = compile_objects([*command, "-fPIC"], [folder / file for file in own], folder)
        library = folder / f"{name}.so"
        _run([*command, "-shared", *map(str, objects), "-o", str(library)])
        return library.read_bytes()


def compile_objects(command: list[str], sources: list[Path], folder: Path) -> list[Path]:
    """Compile the C files among `sources` into `folder` on all cores, and return the objects."""

    def compile_one(source: Path) -> Path:
        output = folder / f"{source.stem}.o"
        _run([*command, "-c", str(source), "-o", str(output)])
        return output

    largest_first = sorted(sources, key=lambda source: -source.stat().st_size)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_one, [path for path in largest_first if path.suffix == ".c"]))


def _run(command: list[str]) -> None:
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if done.returncode:
        lines = done.stderr.splitlines() or [f"exit status {done.returncode}"]
        cause = next((line for line in lines if "error" in line), lines[-1])
        raise OSError(f"the C compiler {command[0]} failed: {cause}")
