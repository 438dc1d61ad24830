"""`cornersmith train-superpoint`."""

from pathlib import Path
from typing import Any

import click

from cornersmith.commands._checks import needing_extras
from cornersmith.commands._neural import check_suffix, echo_outcome, training_options
from cornersmith.commands._progress import progress
from cornersmith.runtime.neural.extra import require_extra


@click.command()
@click.argument("labels", type=click.Path(path_type=Path))
@click.option(
    "--start",
    type=click.Path(path_type=Path),
    help="The MagicPoint or SuperPoint to go on from. [default: the shipped model]",
)
@click.option("--credits", default="", help="The photos' authors and terms, to store in the model.")
@training_options(steps=4000, batch=4, output="superpoint.safetensors")
def command(
    labels: Path, start: Path | None, credits: str, device: str, output: Path, **schedule: Any
) -> None:
    """SuperPoint, stage 3: train on the LABELS that `adapt` made."""
    check_suffix(output, ".safetensors")
    with needing_extras():
        require_extra()
    from cornersmith.learner.neural.joint import train_superpoint
    from cornersmith.learner.neural.schedule import Schedule
    from cornersmith.runtime.neural.superpoint import SHIPPED

    with progress("Training") as report:
        outcome = train_superpoint(
            labels,
            start or SHIPPED,
            output,
            Schedule(**schedule),
            credits=credits,
            device=device,
            progress=report,
        )
    echo_outcome(outcome, output)
