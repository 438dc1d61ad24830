"""`python -m cornersmith.codegen FOLDER` brings the shipped C up to date."""

import sys
from pathlib import Path

from cornersmith.codegen.library import shipped_sources
from cornersmith.runtime.io.atomic import write_text


def regenerate(folder: Path) -> None:
    """Write the files that differ and delete those that no template makes."""
    sources = shipped_sources()
    for path in folder.glob("*.[ch]"):
        if path.name not in sources:
            path.unlink()
    for name, text in sources.items():
        path = folder / name
        if not path.exists() or path.read_bytes() != text.encode():
            print(f"generate {path}")
            write_text(path, text)


if __name__ == "__main__":
    try:
        regenerate(Path(sys.argv[1]))
    except (ValueError, OSError) as error:
        sys.exit(f"Error: {error}")
