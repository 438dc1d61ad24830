"""`cornersmith train-magicpoint`."""

from pathlib import Path
from typing import Any

import click

from cornersmith.commands._checks import needing_extras
from cornersmith.commands._neural import check_suffix, echo_outcome, training_options
from cornersmith.commands._progress import progress
from cornersmith.runtime.neural.extra import require_extra
from cornersmith.runtime.neural.layout import WIDTHS


@click.command()
@click.option(
    "--width",
    type=click.Choice(list(WIDTHS)),
    default="slim",
    show_default=True,
    help="slim is the shipped model's, and full the paper's.",
)
@training_options(steps=5000, batch=16, output="magicpoint.safetensors")
def command(width: str, device: str, output: Path, **schedule: Any) -> None:
    """SuperPoint, stage 1: train a detector on rendered shapes."""
    check_suffix(output, ".safetensors")
    with needing_extras():
        require_extra()
    from cornersmith.learner.neural.magicpoint import train_magicpoint
    from cornersmith.learner.neural.schedule import Schedule

    with progress("Training") as report:
        outcome = train_magicpoint(
            output, Schedule(**schedule), width=width, device=device, progress=report
        )
    echo_outcome(outcome, output)
