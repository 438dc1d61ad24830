"""The trees that ship compiled."""

from pathlib import Path

from cornersmith import generated
from cornersmith.codegen.trees.model import Tree

_FOLDER = Path(generated.__file__).parent


def shipped_names() -> list[str]:
    """Return their names, as `Detector.named` takes them."""
    return sorted(path.stem for path in _FOLDER.glob("fast*.json"))


def shipped_tree(name: str) -> Tree:
    """Return one by name."""
    return Tree.load(_FOLDER / f"{name}.json")
