"""`cornersmith verify`."""

from pathlib import Path

import click

from cornersmith.commands._terminal import printable


@click.command()
@click.argument("path", metavar="TREE", type=click.Path(path_type=Path))
def command(path: Path) -> None:
    """Prove a tree exact, or show a ring pattern that it gets wrong."""
    from cornersmith.codegen.trees.model import Tree

    tree = Tree.load(path)
    tree.verify()
    click.echo(
        f"{printable(str(path))} is exact: it equals the FAST-{tree.n} segment test on all "
        f"{3**16:,} ring patterns ({tree.node_count} nodes, depth {tree.depth})."
    )
