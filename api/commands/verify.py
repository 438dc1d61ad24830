"""`cornersmith verify`."""

from pathlib import Path

import click

from cornersmith.commands._terminal import printable


@click.command()
@click.argument("path", metavar="TREE", type=click.Path(path_type=Path))
def command(path: Path) -> None:
    """Prove a tree exact, or show a pattern that it gets wrong."""
    from cornersmith.codegen.trees.model import Tree

    tree = Tree.load(path)
    tree.verify()
    if tree.n:
        verdict = (
            f"is exact: it equals the {tree.title} segment test on all {3**16:,} ring patterns"
        )
    elif tree.terms:
        verdict = (
            f"is exact: it is {tree.title}, and equals its {len(tree.terms)} terms on all "
            f"3^{len(tree.offsets)} patterns"
        )
    else:
        verdict = (
            f"is well formed: it is {tree.title} and no segment test, so it defines its corners"
        )
    click.echo(f"{printable(str(path))} {verdict} ({tree.node_count} nodes, depth {tree.depth}).")
