"""What the commands that train or run networks share."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cornersmith.commands._options import Decorator, together
from cornersmith.commands._terminal import counted, printable

if TYPE_CHECKING:
    from cornersmith.learner.neural.schedule import Outcome
    from cornersmith.runtime.neural.superpoint import SuperPoint

_MODEL_SUFFIXES = (".safetensors", ".checkpoint", ".pth", ".pt", ".bin")

device_option = click.option(
    "--device",
    default="auto",
    show_default=True,
    help="cpu, cuda, cuda:1, mps... auto takes a GPU.",
)


def network_named(text: str, **options: Any) -> "SuperPoint | None":
    """Load "superpoint", a model's file or a Hugging Face folder; return None for other text."""
    from cornersmith.runtime.neural.superpoint import SuperPoint

    if text.lower() == "superpoint":
        return SuperPoint(**options)
    is_model = text.lower().endswith(_MODEL_SUFFIXES) or Path(text, "config.json").is_file()
    return SuperPoint(text, **options) if is_model else None


def training_options(*, steps: int, batch: int, output: str) -> Decorator:
    """Return a decorator that adds a run's options, with these defaults."""
    return together(
        click.option("--steps", default=steps, show_default=True, help="Batches to learn from."),
        click.option("--batch", default=batch, show_default=True, help="Examples in a batch."),
        click.option("--minutes", type=float, help="Fit the run into this time, by fewer steps."),
        click.option("--seed", default=0, show_default=True, help="Seeds all that is random."),
        device_option,
        click.option(
            "-o",
            "--output",
            type=click.Path(path_type=Path),
            default=output,
            show_default=True,
            help="The model to write. OUTPUT.checkpoint lets the same command go on after a kill.",
        ),
    )


def check_suffix(output: Path, suffix: str) -> None:
    """Refuse another suffix, as `-o *.jpg` would otherwise write over the first photo."""
    if output.suffix.lower() != suffix:
        raise ValueError(f"the output must be named *{suffix}, not {output}")


def echo_outcome(outcome: "Outcome", output: Path) -> None:
    """Say how a run went."""
    resumed = f" (resumed at step {outcome.resumed_at:,})" if outcome.resumed_at else ""
    click.echo(
        f"Trained for {counted(outcome.steps, 'step')} in {outcome.seconds / 60:.1f} minutes"
        f"{resumed}, to a loss of {outcome.loss:.3f}.\nWrote {printable(output)}"
    )
