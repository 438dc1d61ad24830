"""Locating flat targets, beside OpenCV's SIFT and ORB (1000 features) with USAC_MAGSAC.

Every photo serves as a target, plain ones too, and each frame is judged on its own unless the
tracker is named. A miss is a mean outline error of 5 px or more; a wrong report is 20 px or more
from every copy. Real footage has no ground truth, so the rectified frame is correlated with the
reference. The peers' answers are cached in build/peers; their times never are.

For single sections, other seeds and other photos: python -m benchmarks.bench_locating --help
"""

import warnings
from pathlib import Path
from typing import Any

import click
import cv2

from benchmarks.locating import accuracy, parts, speed
from benchmarks.locating.trial import Trial

SECTIONS = {
    section.__name__: section
    for section in (
        accuracy.rendered,
        accuracy.clips,
        accuracy.published,
        accuracy.absent,
        accuracy.conditions,
        speed.speed,
        speed.many,
        speed.training,
        parts.parts,
        parts.tracking,
    )
}


def run(data: Path | None, sections: tuple[str, ...] = (), **options: Any) -> None:
    trial = Trial(data, **options)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of look-alike targets
        for name in sections or SECTIONS:
            SECTIONS[name](trial)


@click.command(context_settings={"show_default": True})
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option("--data", type=click.Path(exists=True, path_type=Path), help="A folder of footage.")
@click.option("--seed", default=Trial.seed, help="Seeds the scenes.")
@click.option("--frames", default=Trial.frames, help="Scenes to render for each photo.")
@click.option("--side", default=Trial.side, help="Shrink photos to this to make targets.")
@click.option("--only", multiple=True, help="Use this photo as a target, rather than all.")
@click.option("--kept", type=Path, help="Keep trained targets in this folder, and reuse them.")
def main(**options: Any) -> None:
    cv2.setNumThreads(1)
    run(**options)


if __name__ == "__main__":
    main()
