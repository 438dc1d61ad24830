"""`cornersmith demo`."""

import shlex
import time
from itertools import islice
from pathlib import Path

import click

import cornersmith as cs
from cornersmith.commands._terminal import printable

_FRAMES, _RATE = 90, 30
_TIMED_FRAMES = 30
_OUTPUTS = ("clip.mp4", "poster.png", "tree.json", "corners.png", "corners.mp4")
_OUTPUTS_OF_LOCATING = ("poster.target", "found.jsonl", "found.mp4")


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    default="cornersmith-demo",
    show_default=True,
    help="The folder to write.",
)
def command(sources: tuple[str, ...], output: Path) -> None:
    """Train, emit, compile, detect and locate, on your footage or on a rendered clip."""
    from cornersmith.codegen.detector.building import compiler
    from cornersmith.runtime.io.atomic import check_outputs
    from cornersmith.runtime.io.frames import Footage

    compiler()  # if there is none, say so before any work
    inputs = Footage(sources).files if sources else []
    output.mkdir(parents=True, exist_ok=True)
    path = {name: str(output.absolute() / name) for name in (*_OUTPUTS, *_OUTPUTS_OF_LOCATING)}
    check_outputs(path.values(), inputs)
    _render(path["clip.mp4"], path["poster.png"])
    footage = sources or (path["clip.mp4"],)

    _run("train", *footage, "-o", path["tree.json"])
    _run("emit", path["tree.json"], "-o", str(output.absolute() / "c"), "--no-measure")
    _run("detect", *footage, "--tree", path["tree.json"], "--draw", path["corners.mp4"])
    _show_detector(footage, path["tree.json"], path["corners.png"])
    _run("train-target", path["poster.png"], "-o", path["poster.target"])
    drawn = ("-o", path["found.jsonl"], "--draw", path["found.mp4"])
    _run("locate", path["clip.mp4"], "--target", path["poster.target"], *drawn)
    click.echo(f"\nSee corners.png, corners.mp4, found.mp4 and the C in {printable(output)}")


def _render(clip: str, picture: str) -> None:
    from PIL import Image

    from cornersmith.evaluation.showreel import film, poster
    from cornersmith.runtime.io.atomic import replacing
    from cornersmith.runtime.io.drawing.canvas import Canvas
    from cornersmith.runtime.io.drawing.output import drawing_to

    click.echo("Rendering a clip with a poster in it")
    with replacing(picture) as partial:
        Image.fromarray(poster()).save(partial)
    with drawing_to(clip) as drawing:
        for frame in film(_FRAMES):
            drawing.add(Canvas(frame), _RATE)


def _run(name: str, *arguments: str) -> None:
    """Show a command as the user would type it, and run it."""
    here = Path.cwd()
    words = [
        str(Path(word).relative_to(here)) if Path(word).is_relative_to(here) else word
        for word in arguments
    ]
    words = [f"./{w}" if w[0] == "-" and Path(w).exists() else w for w in words]
    click.secho(f"\n$ {printable(shlex.join(['cornersmith', name, *words]))}", bold=True)
    context = click.get_current_context().find_root()
    assert isinstance(context.command, click.Group)
    step = context.command.get_command(context, name)
    assert step
    with step.make_context(name, words, context) as inner:
        step.invoke(inner)


def _show_detector(footage: tuple[str, ...], tree: str, picture: str) -> None:
    from cornersmith.runtime.io.drawing.canvas import Canvas
    from cornersmith.runtime.io.drawing.output import drawing_to

    detector = cs.compile_tree(cs.Tree.load(tree))
    frames = list(islice(cs.read_frames(footage), _TIMED_FRAMES))
    canvas = Canvas(frames[0])
    canvas.points(detector.detect(frames[0]).xy)
    with drawing_to(picture) as drawing:
        drawing.add(canvas)
    for backend in cs.backends():
        start = time.perf_counter()
        for frame in frames:
            detector.detect(frame, backend=backend)
        micros = (time.perf_counter() - start) / len(frames) * 1e6
        click.echo(f"  {backend:<8}{micros:>8,.0f} µs a frame")
