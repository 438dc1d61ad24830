"""`cornersmith anneal`."""

from pathlib import Path
from typing import Any

import click

from cornersmith.commands._batches import FILE
from cornersmith.commands._checks import check_output_name
from cornersmith.commands._options import learned_output
from cornersmith.commands._progress import progress
from cornersmith.commands._terminal import printable


@click.command(context_settings={"show_default": True})
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@click.option("--steps", default=3000, help="How many changes to try.")
@click.option("--seconds", default=840.0, help="Stop after this long, with the best so far.")
@click.option("--radius", default=5.0, help="How far from the centre the tree may ask, 3 to 7.")
@click.option("--max-offsets", default=24, help="How many pixels it may ask about, 16 to 64.")
@click.option("--smooth/--no-smooth", default=True, help="Read the picture through a 3x3 blur.")
@click.option("--pairs", default=480, help="How many pairs of views to render from photos.")
@click.option("--seed", default=0, help="Decides the rendered pairs and the changes.")
@click.option("--checkpoint", type=FILE, help="Keep progress in this file, and go on from it.")
@learned_output("tree")
def command(
    sources: tuple[str, ...], checkpoint: Path | None, output: Path, **options: Any
) -> None:
    """Learn a detector for repeatability, from photos or from sequences with known warps."""
    from cornersmith.commands._scenes import Scenes
    from cornersmith.learner.detectors.annealing import anneal_tree
    from cornersmith.runtime.io.atomic import check_outputs, is_stream

    check_outputs([output, checkpoint], Scenes(sources, (), 0).files)
    check_output_name(output)
    done = 0
    with progress("Annealing") as report:

        def advance(step: int, steps: int) -> None:
            nonlocal done
            report(done := step, steps)

        tree = anneal_tree(sources, checkpoint=checkpoint, progress=advance, **options)
    tree.save(output)
    lines = [f"Learned {tree.title}: {len(tree.terms)} terms, {tree.node_count} nodes."]
    if done < options["steps"]:
        advice = (
            "Run the same command to go on." if checkpoint else "--checkpoint lets a run go on."
        )
        lines.append(f"Time ran out after {done:,} of {options['steps']:,} steps. {advice}")
    click.echo("\n".join([*lines, f"Wrote {printable(output)}"]), err=is_stream(output))
