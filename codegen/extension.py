"""Builds the compiled module for pip. setuptools loads this file by path, before any install."""

import os
import runpy
from pathlib import Path

from setuptools import Extension
from setuptools.command.build_ext import build_ext


class BuildNative(build_ext):
    """Compile the committed C with its cffi glue."""

    def run(self) -> None:
        # `make` compiles the C itself, file by file, after it has regenerated it.
        if not os.environ.get("CORNERSMITH_SKIP_C"):
            super().run()

    def build_extension(self, ext: Extension) -> None:
        generated = Path("generated")
        glue = Path(self.build_temp, "_native.c")
        glue.parent.mkdir(parents=True, exist_ok=True)
        runpy.run_path("codegen/binding.py")["write_glue"](generated, glue)
        ext.sources = [str(path) for path in (glue, *sorted(generated.glob("*.c")))]
        ext.depends = [str(path) for path in generated.glob("*.h")]
        ext.include_dirs = [str(generated)]
        ext.libraries = ["m"]
        # Python's own flags add debug data, and -fwrapv, which slows indexed loops.
        flags = Path("codegen/cflags.txt").read_text(encoding="utf-8").split()
        ext.extra_compile_args = [*flags, "-g0", "-fno-wrapv"]
        super().build_extension(ext)
