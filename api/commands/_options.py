"""Options that several commands declare alike."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import click

from cornersmith.commands._batches import FILE
from cornersmith.commands._checks import or_stdout

Decorator = Callable[[Any], Any]


def together(*options: Decorator) -> Decorator:
    """Join options into one decorator, which lists them in this order."""
    return lambda function: reduce(lambda inner, option: option(inner), options[::-1], function)


def learned_output(kind: str) -> Decorator:
    """Add -o for the JSON file of a "tree" or a "pattern"."""
    return click.option(
        "-o",
        "--output",
        type=FILE,
        default=f"{kind}.json",
        show_default=True,
        callback=lambda context, option, path: or_stdout(path),
        help=f"The {kind} file to write, or - for standard output.",
    )
