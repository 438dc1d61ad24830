"""Runs the Python of every page, parses its commands, compiles its C and follows its links."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import click
import pytest
from PIL import Image

import cornersmith as cs
from cornersmith.cli import main
from support.c_programs import require
from support.clips import panning, write_clip
from support.commands import run
from support.pictures import photo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# What the fragments of C take for granted.
C_FRAME = """
#include <stdio.h>
#include <stdlib.h>
#include "cs.h"
extern const uint8_t *pixels, *next_row(void);
extern int32_t width, height, stride, *scores;
extern size_t capacity;
extern cs_point *points;
extern cs_image image;
"""


def blocks(language, page):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def pages_with(language):
    having = [page for page in PAGES if blocks(language, page)]
    return pytest.mark.parametrize("page", having, ids=lambda page: page.name)


@pages_with("python")
def test_the_examples_run(page, tmp_path):
    if page.name == "superpoint.md":
        pytest.importorskip("torch")
    Image.fromarray(photo("camera")).save(tmp_path / "photo.png")
    write_clip(tmp_path / "clip.mp4", panning(12, 240, 320))
    (tmp_path / "example.py").write_text("\n".join(blocks("python", page)))
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


def test_every_command_line_is_understood(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("labels").mkdir()
    shell = "".join(block for page in PAGES for block in blocks("sh", page))
    lines = re.findall(r"(?:^|\s)cornersmith ([^|#\n]+)", shell)
    assert len(lines) > 40
    for line in lines:
        command, words = main, shlex.split(line)
        while isinstance(command, click.Group):
            command = command.get_command(None, words.pop(0))
        assert command, line
        command.make_context(line, words)


@pages_with("c")
def test_the_c_compiles_against_an_export(page, tmp_path):
    require("gcc")
    target = ROOT / "tests/runtime/targets/version1.target"
    assert run(["emit", "-o", tmp_path, "--target", target, "--no-measure"]).exit_code == 0
    bodies = (f"void example{i}(void) {{\n{code}}}\n" for i, code in enumerate(blocks("c", page)))
    (tmp_path / "page.c").write_text(C_FRAME + "".join(bodies))
    subprocess.run(["gcc", "-std=c99", "-Werror", "-fsyntax-only", tmp_path / "page.c"], check=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        linked = page.parent / file if file else page
        assert linked.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text().lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_reference_lists_every_name_and_command():
    listed = set(re.findall(r"`([\w-]+)`", (ROOT / "docs/reference.md").read_text()))
    assert {*cs.__all__, *main.list_commands(None)} <= listed
