import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import cornersmith as cs
from cornersmith.codegen.trees.shipped import shipped_tree
from cornersmith.evaluation.showreel import film, poster
from support import commands
from support.c_programs import FLAGS, compile_objects, require
from support.commands import contents, refusal

FRAME = next(film(1))
NAME = 'a"; int cs_x; /* ??/ \\ é %s cs.h'


def emit(*arguments):
    return commands.run(["emit", *arguments])


def run(*command):
    done = subprocess.run(command, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout.decode()


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A folder with FAST-10, the locator and a target, and the target itself."""
    folder = tmp_path_factory.mktemp("export")
    target = cs.train_target(poster(), NAME, max_bytes=100_000)
    target.save(folder / "poster.target")
    Image.fromarray(FRAME).save(folder / "frame.pgm")
    options = ["--prefix", "acme", "--target", folder / "poster.target", "--no-measure"]
    assert emit("fast10", "-o", folder / "c", *options).exit_code == 0
    return folder, target


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_example_built_by_cmake_gives_what_python_gives(exported, compiler):
    require("cmake", compiler)
    folder, target = exported
    build = folder / compiler
    strict = "-DCMAKE_C_FLAGS=-Wall -Wextra -Werror -pedantic"
    run("cmake", "-S", folder / "c", "-B", build, f"-DCMAKE_C_COMPILER={compiler}", strict)
    run("cmake", "--build", build, "--parallel", "2")
    numbers, sighting = run(build / "example", folder / "frame.pgm", "30").split("found ")

    corners = cs.detect(FRAME, 30, n=10)
    assert numbers.split() == [str(n) for n in np.c_[corners.xy, corners.score].ravel()]
    (found,) = cs.Locator([target]).locate(FRAME)
    assert sighting == f"{NAME} at{''.join(f' ({x:.2f}, {y:.2f})' for x, y in found.outline)}\n"

    symbols = [
        line.split()[-2:] for line in run("nm", build / "libacme.a").splitlines() if " " in line
    ]
    assert all(name.startswith("acme_") for kind, name in symbols if kind in "TRD")
    assert not {name for kind, name in symbols if kind in "BbC"}
    needed = {name for kind, name in symbols if kind == "U" and not name.startswith(("acme_", "_"))}
    maths = {name + suffix for name in ("sqrt", "floor", "ceil") for suffix in ("", "f")}
    assert needed <= {"memcpy", "memmove", "memset", *maths}


def test_there_is_one_header_and_c_plus_plus_takes_it(exported):
    require("g++")
    (header,) = exported[0].glob("c/*.h")
    assert header.name == "acme.h"
    run("g++", "-fsyntax-only", "-Wall", "-Wextra", "-Werror", "-pedantic", "-xc++", header)


def test_all_of_it_builds_freestanding_for_a_cortex_m4_with_no_variables(exported):
    require("arm-none-eabi-gcc")
    command = ["arm-none-eabi-gcc", "-mcpu=cortex-m4", "-mthumb", "-ffreestanding", *FLAGS, "-Os"]
    objects = compile_objects(command, exported[0].glob("c/*.c"), exported[0] / "m4")
    _, data, bss, *_ = run("size", "--totals", *objects).splitlines()[-1].split()
    assert (data, bss) == ("0", "0")


def test_the_report_and_a_node_cap(tmp_path, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-O0")
    shown = emit("-o", tmp_path, "--max-nodes", 260, "--frame", "320x240").stdout
    assert int(re.search(r"FAST-9, (\d+) nodes", shown)[1]) <= 260
    assert re.search(r"row by row +3,840\n", shown)
    assert re.search(r"stream.c, -Os\) +[\d,]{5,6}\n", shown)


def test_no_compiler_is_needed(tmp_path, monkeypatch):
    monkeypatch.setenv("CC", "/no/such/cc")
    result = emit("-o", tmp_path)
    assert result.exit_code == 0
    assert "Code size is not measured" in result.stdout


def test_a_second_export_replaces_the_first_and_spares_the_users_files(tmp_path):
    emit("fast9", "-o", tmp_path / "old", "--no-measure")
    mine = tmp_path / "old/mine.c"
    mine.write_text((tmp_path / "old/example/example.c").read_text())
    for folder in ("old", "new"):
        emit("fast12", "-o", tmp_path / folder, "--prefix", "other", "--no-measure")
    mine.unlink()
    assert run("diff", "-r", tmp_path / "old", tmp_path / "new") == ""


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "project"], "CMakeLists.txt is not from an earlier export"),
        (["-o", "out", "--prefix", "a;b"], "prefix"),
        (["-o", "out", "--prefix", "math"], "prefix"),
        (["-o", "out", "--prefix", "size"], "prefix"),
        (["fast13", "-o", "out"], "fast12"),
        (["-o", "out", "--max-nodes", "20"], "no exact FAST-9 tree within 20 nodes"),
        (["-o", "out", "--frame", "big"], "320x240"),
        (["-o", "out", "--target", "wrong.json"], "wrong.json"),
        (["wrong.json", "-o", "out"], "not an exact FAST-10 tree"),
        (["gone.json", "-o", "out"], "gone.json: No such file"),
    ],
)
def test_bad_input_is_one_line_and_changes_no_file(arguments, cause):
    Path("project").mkdir()
    Path("project/CMakeLists.txt").write_text("project(mine)")
    shipped_tree("fast9").save("wrong.json")
    Path("wrong.json").write_text(
        json.dumps(json.loads(Path("wrong.json").read_text()) | {"n": 10})
    )
    assert cause in refusal(["emit", *arguments])


def test_a_full_disk_leaves_the_earlier_export_whole(tmp_path):
    emit("-o", tmp_path, "--no-measure")
    before = contents(tmp_path)
    script = 'ulimit -f 20 && "$0" -m cornersmith emit fast10 -o "$1" --no-measure'
    done = subprocess.run(["sh", "-c", script, sys.executable, tmp_path], capture_output=True)
    assert done.stderr.decode().endswith("File too large\n")
    assert contents(tmp_path) == before
