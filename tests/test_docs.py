"""Runs the Python examples of every page, and follows its links."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

import cornersmith as cs
from cornersmith.cli import main
from support.clips import panning, write_clip
from support.pictures import photo

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLES = {
    page: code
    for page in PAGES
    if (code := "\n".join(re.findall(r"^```python\n(.*?)^```", page.read_text(), re.M | re.S)))
}


@pytest.mark.parametrize("page", EXAMPLES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path):
    if page.name == "superpoint.md":
        pytest.importorskip("torch")
    Image.fromarray(photo("camera")).save(tmp_path / "photo.png")
    write_clip(tmp_path / "clip.mp4", panning(12, 240, 320))
    (tmp_path / "example.py").write_text(EXAMPLES[page])
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()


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
