"""Builds an export into a bare Cortex-M4 program, and runs it under qemu on a 320×240 frame."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from cornersmith.codegen.detector.building import flags

TOOLS = ("arm-none-eabi-gcc", "qemu-system-arm")
WITH_FPU = ("-mfpu=fpv4-sp-d16", "-mfloat-abi=hard")
_HERE = Path(__file__).parent
_BUILD = """arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -ffreestanding -nostartfiles -Wall -Wextra
    -Werror -ffunction-sections -fdata-sections -Wl,--gc-sections -I. -o firmware.elf"""
_QEMU = """qemu-system-arm -M mps2-an386 -display none -nic none -icount shift=0
    -chardev file,id=out,path=printed -semihosting-config enable=on,chardev=out -kernel"""


@dataclass(frozen=True)
class Run:
    """What a program printed, and its costs. Sizes are in bytes."""

    numbers: np.ndarray
    flash: int
    workspace: int
    stack: int
    instructions: int


def run_firmware(export, job, frame, options=("-Os",)):
    """Run the job, "stream" or "locate", from the export in a folder."""

    def run(command, *more):
        done = subprocess.run(
            [*command.split(), *more], cwd=export, capture_output=True, timeout=600
        )
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    (export / "frame.raw").write_bytes(frame.tobytes())
    sources = [_HERE / f"{job}_firmware.c", *export.glob("stream.c" if job == "stream" else "*.c")]
    run(_BUILD, *flags(), *options, "-T", _HERE / "board.ld", *sources, "-lm")
    run(_QEMU, "firmware.elf")
    sections = run("size -A firmware.elf").split()
    *numbers, workspace, stack, instructions = map(int, (export / "printed").read_text().split())
    flash = int(sections[sections.index(".text") + 1])
    return Run(np.array(numbers, np.uint32), flash, workspace, stack, instructions)
