"""`cornersmith emit`."""

from __future__ import annotations

import re
from pathlib import Path

import click

import cornersmith as cs
from cornersmith.commands._batches import FILE
from cornersmith.commands._terminal import counted, printable


@click.command()
@click.argument("source", metavar="[TREE]", default="fast9")
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, file_okay=False),
    required=True,
    help="The folder to write.",
)
@click.option("--prefix", default="cs", show_default=True, help="Names the symbols and header.")
@click.option(
    "--target",
    "targets",
    multiple=True,
    type=FILE,
    help="Add the locator, with this target as constant data. May be repeated.",
)
@click.option("--max-nodes", type=int, help="Learn a smaller exact tree, if this one is larger.")
@click.option(
    "--frame",
    default="640x480",
    show_default=True,
    metavar="WxH",
    help="The frame size to report workspaces for. The code takes any size.",
)
@click.option("--measure/--no-measure", default=True, help="Compile with $CC to report code size.")
def command(
    source: str,
    output: Path,
    prefix: str,
    targets: tuple[Path, ...],
    max_nodes: int | None,
    frame: str,
    measure: bool,
) -> None:
    """Export a tree as a folder of C99, for a C or C++ project or for firmware.

    TREE is a tree file, or a shipped detector: fast9 (the default) to fast12, or fast-er.
    """
    from cornersmith.codegen.export.folder import write_folder
    from cornersmith.codegen.export.sources import Targets, export_sources
    from cornersmith.codegen.trees.shipped import shipped_names, shipped_tree

    width, height = _frame_size(frame)
    is_shipped = source in shipped_names() and not Path(source).is_file()
    if not is_shipped and re.fullmatch(r"fast[\w-]*", source, re.I) and not Path(source).exists():
        shipped = ", ".join(shipped_names())
        raise ValueError(
            f"{source} is no file, and only {shipped} are shipped: `train` makes others"
        )
    tree = shipped_tree(source) if is_shipped else cs.Tree.load(source)
    if max_nodes is not None and tree.node_count > max_nodes:
        tree = _smaller(tree, max_nodes)
    locator = cs.Locator([cs.Target.load(path) for path in targets]) if targets else None
    data = None
    if locator:
        numbers = {"target_count": len(targets), "index_bits": locator.model.index_bits}
        data = Targets([target.name for target in locator.targets], locator.model.arrays(), numbers)
    files = export_sources(tree, prefix, data)
    write_folder(output, files)

    what = f"{tree.title}, {counted(tree.node_count, 'node')}"
    what += f", and {counted(len(targets), 'target')}" if targets else ""
    click.echo(f"Wrote {printable(output)}: {what}. Include {prefix}.h.")
    _report_workspaces(tree, locator, width, height)
    if measure:
        _report_code(output, list(files))


def _frame_size(text: str) -> tuple[int, int]:
    from cornersmith.runtime.io.gray import check_size

    match = re.fullmatch(r"([1-9]\d*)[xX×]([1-9]\d*)", text)
    if not match:
        raise ValueError(f"--frame takes a width and a height, as in 320x240, not {text!r}")
    check_size(int(match[1]), int(match[2]), "the frame")
    return int(match[1]), int(match[2])


def _smaller(tree: cs.Tree, max_nodes: int) -> cs.Tree:
    """Learn the same test again. A tree does not keep its footage, so rendered frames stand in."""
    from cornersmith.evaluation.showreel import film

    if not tree.n:
        raise ValueError(
            f"cannot bring {tree.node_count} nodes down to {max_nodes} and keep the same answers: "
            "only a FAST tree can be learned again"
        )
    tree.verify()
    return cs.train_tree(film(4), tree.n, max_nodes=max_nodes)


def _report_workspaces(tree: cs.Tree, locator: cs.Locator | None, width: int, height: int) -> None:
    from cornersmith.codegen.export.sources import stream_rows
    from cornersmith.generated._native import lib

    sizes = {
        "row by row": stream_rows(tree) * width,
        "whole frames": lib.cs_detect_workspace(width, 8),
    }
    if locator:
        sizes["locating"] = lib.cs_locate_workspace(locator.model.in_c(), width, height, 8)
    _echo_bytes(f"Workspace at {width}x{height}", sizes)


def _report_code(folder: Path, files: list[str]) -> None:
    from cornersmith.codegen.export.size import measure

    try:
        size = measure(folder, files)
    except OSError as error:
        click.echo(f"Code size is not measured: {printable(error)}")
        return
    sizes = {"row by row (stream.c, -Os)": size.stream, "the rest, every back end": size.rest}
    if size.targets:
        sizes["targets"] = size.targets
    _echo_bytes(f"Code size with {printable(size.compiler)}", sizes)


def _echo_bytes(heading: str, sizes: dict[str, int]) -> None:
    click.echo(f"{heading}, in bytes:")
    for name, size in sizes.items():
        click.echo(f"  {name:<28}{size:>11,}")
