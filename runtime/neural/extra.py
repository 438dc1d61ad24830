"""The check that comes before PyTorch is imported."""

from importlib.util import find_spec


def require_extra() -> None:
    """Raise ImportError, in one line, unless the `neural` extra is installed."""
    if missing := [name for name in ("torch", "safetensors") if not find_spec(name)]:
        raise ImportError(
            f"SuperPoint needs {' and '.join(missing)}: install Cornersmith's `neural` extra, "
            "with pip install '.[neural]' in its folder"
        )
