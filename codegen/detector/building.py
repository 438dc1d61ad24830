"""Compiles a tree into a shared library, in a cache that processes can share."""

import hashlib
import os
import shlex
import shutil
from pathlib import Path

from cornersmith.codegen.trees.model import Tree
from cornersmith.runtime.io.atomic import replacing

NAME = "compiled"  # the library exports cs_compiled()
_GENERATOR = Path(__file__).parents[1]
_GENERATOR_SUFFIXES = (".j2", ".py", ".toml")


def flags() -> list[str]:
    """Return the flags that all our C is compiled with."""
    return (_GENERATOR / "cflags.txt").read_text(encoding="utf-8").split()


def compiler() -> list[str]:
    """Return the command that compiles our C: $CC or a usual compiler, our flags and $CFLAGS."""
    chosen = shlex.split(os.environ.get("CC", ""))
    for name in chosen[:1] or ("cc", "gcc", "clang"):
        if path := shutil.which(name):
            return [path, *chosen[1:], *flags(), *shlex.split(os.environ.get("CFLAGS", ""))]
    if chosen:
        raise FileNotFoundError(f"the C compiler that CC names, {chosen[0]}, was not found")
    raise FileNotFoundError("no C compiler was found: install gcc or clang, or name one in CC")


def cache_folder() -> Path:
    """Return where compiled trees are kept. It is safe to delete."""
    if chosen := os.environ.get("CORNERSMITH_CACHE"):
        return Path(chosen).absolute()
    try:
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "cornersmith")
    except RuntimeError:  # as in a container that runs under a bare user id
        raise OSError("there is no home folder: name a cache folder in CORNERSMITH_CACHE") from None


def built_library(tree: Tree) -> Path:
    """Return the library for a tree, which is verified and compiled unless the cache has it."""
    command = compiler()
    entry = cache_folder() / _key(tree, command)
    # A library is named by its digest, because loading a damaged one would crash the process.
    for path in entry.glob("[!.]*.so"):
        if path.stem == _digest(path.read_bytes()):
            return path

    from cornersmith.codegen.detector.compiling import compile_library  # Jinja2 is slow to import

    tree.verify()
    code = compile_library(tree, NAME, command)
    path = entry / f"{_digest(code)}.so"
    try:
        entry.parent.mkdir(0o700, parents=True, exist_ok=True)
        entry.mkdir(exist_ok=True)
        with replacing(path) as partial:
            partial.write_bytes(code)
    except OSError as error:
        raise OSError(
            f"cannot write to the cache {entry.parent}: {error.strerror}; "
            "name another folder in CORNERSMITH_CACHE"
        ) from error
    return path


def _key(tree: Tree, command: list[str]) -> str:
    """Hash what decides the C and its compilation, which is quicker than rendering the C."""
    compiler_file = Path(command[0]).stat()
    parts = [
        repr(vars(tree) | {"training": None}).encode(),
        repr((command, compiler_file.st_size, compiler_file.st_mtime_ns)).encode(),
        os.uname().machine.encode(),
    ]
    for folder, _, names in sorted(os.walk(_GENERATOR)):
        sources = sorted(name for name in names if name.endswith(_GENERATOR_SUFFIXES))
        parts += [Path(folder, name).read_bytes() for name in sources]
    return _digest(b"\0".join(parts))


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
