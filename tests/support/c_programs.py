"""Builds a test's C program with generated C: under sanitizers, and for the other architecture.

A program reads its input from stdin into exactly sized heap buffers, and writes to stdout.
"""

import os
import platform
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

import cornersmith as cs

ROOT = Path(__file__).parents[2]
GENERATED = ROOT / "generated"
FLAGS = [*(ROOT / "codegen/cflags.txt").read_text().split(), "-Wall", "-Wextra", "-Werror"]
DETECTION = ["core.c", "detect.c", "scan.c", "select.c", "peaks_*.c", "smoothing_*.c"]
_SANITIZE = ("-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all")


@dataclass(frozen=True)
class Toolchain:
    compiler: str
    flags: tuple = ()
    emulator: tuple = ()
    backends: tuple = ()  # those that it must be able to run, whatever this machine is


if platform.machine() in ("aarch64", "arm64"):
    _CROSS = Toolchain(
        "x86_64-linux-gnu-gcc", ("-static",), ("qemu-x86_64", "-cpu", "max"), ("avx2", "sse2")
    )
else:
    _CROSS = Toolchain("aarch64-linux-gnu-gcc", ("-static",), ("qemu-aarch64",), ("neon",))
TOOLCHAINS = {"sanitized": Toolchain("clang", _SANITIZE), "cross": _CROSS}


def require(*programs):
    """Skip where a tool is missing, except in CI, which installs them all."""
    for program in programs:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not installed")


def _run(command, stdin=b""):
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    done = subprocess.run(command, input=stdin, capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout


def compile_objects(command, sources, folder):
    """Compile each source into `folder`, unless it is there already, and return the objects."""

    def compile_one(source):
        output = folder / f"{source.stem}.o"
        if not output.exists():
            _run([*command, "-c", source, "-o", output])
        return output

    folder.mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(compile_one, sources))


def build_program(toolchain, folder, main, patterns):
    """Build `main` with the generated files that match `patterns`; return run(stdin) -> stdout."""
    require(toolchain.compiler, *toolchain.emulator[:1])
    sources = {main, *(path for pattern in patterns for path in GENERATED.glob(pattern))}
    command = [toolchain.compiler, *FLAGS, *toolchain.flags, f"-I{GENERATED}"]
    program = folder / main.stem
    _run([*command, *compile_objects(command, sources, folder), "-lm", "-o", program])
    return lambda stdin: _run([*toolchain.emulator, program], stdin)


def answers_by_backend(output, toolchain, number):
    """Group lines of a back end's name and then numbers. Every expected back end must be there."""
    answers = {}
    for backend, *words in map(str.split, output.decode().splitlines()):
        answers.setdefault(backend, []).append(list(map(number, words)))
    assert set(answers) >= {"tree", *(toolchain.backends or cs.backends())}
    return answers
