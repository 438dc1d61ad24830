"""Imports the libraries that only evaluation needs."""

from importlib import import_module
from typing import Any


def optional(module: str, purpose: str) -> Any:
    """Import a module of the `eval` extra, or say how to get it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise ImportError(
            f"{purpose} cannot import {module} ({error}): "
            "install Cornersmith's `eval` extra, with pip install '.[eval]' in its folder"
        ) from error
