"""Runs the benchmarks, on one thread unless a table says otherwise."""

from importlib import import_module
from pathlib import Path

import click
import cv2

NAMES = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*"))
_FOLDERS = ("photos", "video", "sequences", "targets")


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
@click.option(
    "--data",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of footage. Without it, scikit-image's photos are used.",
)
def main(names: tuple[str, ...], data: Path | None) -> None:
    if data and not any((data / name).is_dir() for name in _FOLDERS):
        raise click.UsageError(f"{data} holds none of the folders {', '.join(_FOLDERS)}")
    cv2.setNumThreads(1)
    for name in names or NAMES:
        import_module(f"benchmarks.bench_{name}").run(data)


main()
