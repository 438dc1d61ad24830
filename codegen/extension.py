"""Builds the compiled module for pip. setuptools loads this file by path, before any install."""

import os
import runpy
from concurrent.futures import ThreadPoolExecutor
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
        # Python's own flags add debug data, and -fwrapv, which slows indexed loops.
        flags = Path("codegen/cflags.txt").read_text(encoding="utf-8").split()
        flags += ["-g0", "-fno-wrapv", f"-I{generated}"]

        def compile_one(source: Path) -> str:
            objects = self.compiler.compile([str(source)], self.build_temp, extra_postargs=flags)
            return str(objects[0])

        # setuptools would compile them one at a time.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            ext.extra_objects = list(pool.map(compile_one, sorted(generated.glob("*.c"))))
        ext.sources = [str(glue)]
        ext.depends = ext.extra_objects
        ext.libraries = ["m"]
        ext.extra_compile_args = flags
        super().build_extension(ext)
