"""`cornersmith evaluate`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import click

from cornersmith.commands._batches import FILE
from cornersmith.commands._checks import check_output_name, needing_extras, or_stdout
from cornersmith.commands._options import Decorator, together
from cornersmith.commands._progress import progress
from cornersmith.commands._terminal import counted, printable

_KINDS = ("planar", "geometric", "relief")


def _method_option(flags: Sequence[str], default: str, choices: str) -> Decorator:
    text = f"{choices} or module:function. Repeat it, or list several with commas."
    return click.option(
        *flags, "names", multiple=True, default=[default], help=f"{text}  [default: {default}]"
    )


_detectors = _method_option(
    ("-d", "--detector"),
    "fast9, fast12, fast-er, harris, shi-tomasi, dog, harris-laplace, susan, random",
    "One of the defaults, fast7 to fast16, fast12-hand, opencv-fast, all, superpoint, a tree file",
)
_files = together(
    click.argument("sources", metavar="SOURCE...", nargs=-1, required=True),
    click.option("-o", "--output", "--json", type=FILE, help="Write the full result as JSON."),
    click.option("--plot", type=FILE, help="Draw the result as .png, .svg or .pdf."),
)
_rendering = together(
    click.option(
        "--kind",
        "kinds",
        type=click.Choice(_KINDS),
        multiple=True,
        default=_KINDS,
        help="What to render from each photo; repeatable.  [default: all three]",
    ),
    click.option("--seed", default=0, show_default=True, help="For all that is random."),
)
_epsilons = click.option(
    "-e",
    "--epsilon",
    "epsilons",
    multiple=True,
    default=(5.0, 2.0),
    show_default=True,
    help="A corner repeats if found within this many pixels; repeatable.",
)
_corners = click.option("--corners", default=500, show_default=True, help="Corners a frame.")


@click.group()
def command() -> None:
    """Measure detectors and descriptors on your own pictures.

    A SOURCE is a sequence in the Oxford, HPatches or Cambridge layout, a folder of those, or
    photos, from which views with exact warps are rendered. `speed` takes any footage.
    """


@contextmanager
def _reporting(
    inputs: Sequence[Path], names: list[str], output: Path | None, plot: Path | None
) -> Iterator[Callable[[Any], None]]:
    """Check the outputs before any work, and yield the function that publishes the result."""
    from cornersmith.commands._methods import files_named
    from cornersmith.evaluation.reports import check_plot
    from cornersmith.runtime.io.atomic import check_outputs, is_stream

    output = output and or_stdout(output)
    to_stderr = output is not None and is_stream(output)

    def publish(result: Any) -> None:
        click.echo(result.table(), err=to_stderr)
        for path, write in ((output, result.save), (plot, result.plot)):
            if path:
                write(path)
                click.echo(f"Wrote {printable(path)}", err=True)

    check_outputs([output, plot], [*inputs, *files_named(names)])
    check_output_name(output)
    with needing_extras():
        if plot:
            check_plot(plot)
        yield publish


def _on_sequences(
    measure: str,
    sources: Sequence[str],
    names: Sequence[str],
    kinds: Sequence[str],
    seed: int,
    output: Path | None,
    plot: Path | None,
    **options: Any,
) -> None:
    from cornersmith import evaluation
    from cornersmith.commands._methods import detectors_named, extractor_named, listed
    from cornersmith.commands._scenes import Scenes

    scenes, names = Scenes(sources, kinds, seed), listed(names)
    if measure != "repeatability":
        options["seed"] = seed
    with _reporting(scenes.files, names, output, plot) as publish:
        methods: dict[str, Any]
        if measure == "matching":
            methods = {name: extractor_named(name) for name in names}
        else:
            methods = detectors_named(names)
        if scenes.photos:
            click.echo(f"Rendering views of {counted(len(scenes.photos), 'photo')}.", err=True)
        with progress("Evaluating", len(scenes)) as report:
            result = getattr(evaluation, measure)(methods, scenes, progress=report, **options)
        publish(result)


@command.command()
@_files
@_detectors
@click.option("--max-corners", default=2000, show_default=True, help="Where the curve ends.")
@_epsilons
@_rendering
def repeatability(**options: Any) -> None:
    """Repeatability against corners a frame, and the area under that curve."""
    _on_sequences("repeatability", **options)


@command.command()
@_files
@_detectors
@_corners
@click.option(
    "--sigma",
    "sigmas",
    type=float,
    multiple=True,
    default=(0, 5, 10, 15, 20, 30, 40, 50),
    show_default=True,
    help="The noise in gray levels; repeatable.",
)
@_epsilons
@_rendering
def noise(**options: Any) -> None:
    """Repeatability against added Gaussian noise."""
    _on_sequences("noise", **options)


@command.command()
@_files
@_method_option(
    ("-m", "--method", "-d"), "orb, opencv-orb, sift", "One of the defaults, superpoint"
)
@click.option("--max-features", default=1000, show_default=True, help="Features a frame.")
@click.option("-e", "--epsilon", default=3.0, show_default=True, help="A right match's error, px.")
@_rendering
def matching(**options: Any) -> None:
    """Localisation error, matching score, mAP and homography accuracy."""
    _on_sequences("matching", **options)


@command.command()
@_files
@_detectors
@_corners
@click.option(
    "--frames",
    "count",
    type=click.IntRange(1),
    default=16,
    show_default=True,
    help="Time this many frames, from the start.",
)
@click.option("--rate", type=float, help="Frames a second.  [default: the video's, or 30]")
@click.option("--rounds", default=5, show_default=True, help="Take the median of so many passes.")
@click.option("--backend", default="auto", help="For trees: avx512, avx2, sse2, neon or tree.")
def speed(
    sources: Sequence[str],
    names: Sequence[str],
    output: Path | None,
    plot: Path | None,
    count: int,
    rate: float | None,
    **options: Any,
) -> None:
    """Milliseconds a frame on one thread, and the share of a video frame's time."""
    from cornersmith import evaluation
    from cornersmith.commands._methods import detectors_named, listed
    from cornersmith.runtime.frames import Footage

    footage, names = Footage(sources), listed(names)
    with _reporting(footage.files, names, output, plot) as publish:
        frames = list(islice(footage, count))
        if rate is None:
            rate = next((frame.rate for frame in frames if frame.rate), 30)
        images = [frame.pixels for frame in frames]
        publish(evaluation.speed(detectors_named(names), images, rate=rate, **options))
