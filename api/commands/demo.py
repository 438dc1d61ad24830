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
_OUTPUTS = {
    "README.txt": "This list",
    "clip.mp4": "A rendered clip",
    "tree.json": "The FAST-9 tree that was learned; c/ holds it as C",
    "corners.png": "Its corners in the first frame",
    "corners.mp4": "Its corners in every frame",
    "poster.png": "The poster that moves through the clip",
    "poster.target": "What was learned of the poster",
    "found.jsonl": "Where it was found in each frame",
    "found.mp4": "The same, drawn",
}
_HEADING = "Written by `cornersmith demo`, which replaces these files each time it runs.\n\n"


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
    from cornersmith.runtime.frames import Footage

    compiler()  # if there is none, say so before any work
    path = {name: str(output.absolute() / name) for name in _OUTPUTS}
    found = Footage(sources).files if sources else []
    own = {Path(each).resolve() for each in path.values()}
    inputs = [file for file in found if file.resolve() not in own] or found
    _claim(output, inputs)
    _render(path["clip.mp4"], path["poster.png"])
    footage = sources or (path["clip.mp4"],)
    if sources and Footage(sources).files != inputs:  # the output lies in a folder of sources
        footage = tuple(map(str, inputs))

    _run("train", *footage, "-o", path["tree.json"])
    _run("emit", path["tree.json"], "-o", str(output.absolute() / "c"), "--no-measure")
    _run("detect", *footage, "--tree", path["tree.json"], "--draw", path["corners.mp4"])
    _show_detector(footage, path["tree.json"], path["corners.png"])
    _run("train-target", path["poster.png"], "-o", path["poster.target"])
    drawn = ("-o", path["found.jsonl"], "--draw", path["found.mp4"])
    _run("locate", path["clip.mp4"], "--target", path["poster.target"], *drawn)
    click.echo(f"\nSee corners.png, corners.mp4, found.mp4 and the C in {printable(output)}")


def _claim(folder: Path, inputs: list[Path]) -> None:
    """Mark the folder as the demo's, unless that would cost the user a file."""
    from cornersmith.runtime.io.atomic import check_outputs, write_text

    folder.mkdir(parents=True, exist_ok=True)
    paths, mark = [folder / name for name in _OUTPUTS], folder / "README.txt"
    check_outputs(paths, inputs)
    is_ours = mark.is_file() and mark.read_bytes().startswith(_HEADING.encode())
    if not is_ours and (taken := next(filter(Path.exists, paths), None)):
        raise ValueError(f"{taken} is not from an earlier demo: name another folder with -o")
    write_text(mark, _HEADING + "".join(f"{name:<15}{text}\n" for name, text in _OUTPUTS.items()))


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
