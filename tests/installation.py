"""Builds a wheel from the source archive and uses it outside the checkout: `make test-install`."""

import subprocess
import sys
import zipfile
from pathlib import Path


def test_a_wheel_adds_one_name_and_runs_the_demo(tmp_path):
    def run(*command, **options):
        return subprocess.run(command, cwd=tmp_path, check=True, **options)

    run(sys.executable, "-m", "build", "--outdir", "dist", Path(__file__).parents[1])
    (wheel,) = tmp_path.glob("dist/*-abi3-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {name.split("/")[0] for name in archive.namelist()}
    assert {name for name in names if not name.endswith(".dist-info")} == {"cornersmith"}

    run(sys.executable, "-m", "venv", "venv")
    run("venv/bin/pip", "install", "--quiet", wheel)
    run("venv/bin/cornersmith", "--help")
    run("venv/bin/cornersmith", "demo")
    without_a_compiler = {"PATH": ""}
    shown = run(
        *("venv/bin/cornersmith", "detect", "cornersmith-demo/clip.mp4"),
        env=without_a_compiler,
        capture_output=True,
    )
    assert b"corners in" in shown.stdout
