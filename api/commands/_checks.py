"""Checks that commands share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click

from cornersmith.commands._terminal import printable


def or_stdout(output: Path) -> Path:
    """Read `-o -` as standard output."""
    return Path("/dev/stdout") if output == Path("-") else output


def check_output_name(output: Path | None, suffix: str = ".json") -> None:
    """Refuse an output named like footage: `-o *.mp4` would write over the first clip."""
    from cornersmith.runtime.io.sources import PICTURE_SUFFIXES, VIDEO_SUFFIXES

    if output and output.suffix.lower() in PICTURE_SUFFIXES | VIDEO_SUFFIXES:
        raise ValueError(f"{output} is named like footage: use {suffix} for the output")


@contextmanager
def needing_extras() -> Iterator[None]:
    """Report a library that is not installed in one line."""
    try:
        yield
    except ImportError as error:
        raise click.ClickException(printable(error)) from error
