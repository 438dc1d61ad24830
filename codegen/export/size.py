"""Measures an export's code with the user's compiler."""

import subprocess
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from cornersmith.codegen.detector.building import compiler
from cornersmith.codegen.detector.compiling import compile_objects


@dataclass(frozen=True)
class CodeSize:
    """Bytes of code and constants, before the linker drops what a program does not call."""

    compiler: str
    stream: int  # optimised for size
    targets: int
    rest: int


def measure(folder: Path, files: list[str]) -> CodeSize:
    """Compile the C among `files`. Raises OSError without a compiler or the `size` tool."""
    command = compiler()
    sources = [folder.absolute() / name for name in files if "/" not in name and name != "stream.c"]
    with TemporaryDirectory(prefix="cornersmith-") as temporary:
        objects = compile_objects(command, sources, Path(temporary))
        small = [*command, "-Os", "-fno-asynchronous-unwind-tables"]
        objects += compile_objects(small, [folder.absolute() / "stream.c"], Path(temporary))
        table = subprocess.run(["size", *objects], capture_output=True, text=True, check=False)
    if table.returncode:
        raise OSError("the size tool cannot read the compiler's output")
    rows = (line.split() for line in table.stdout.splitlines()[1:])
    sizes = {path.stem: int(row[0]) + int(row[1]) for path, row in zip(objects, rows, strict=True)}
    stream, targets = sizes.pop("stream"), sizes.pop("targets", 0)
    return CodeSize(Path(command[0]).name, stream, targets, sum(sizes.values()))
