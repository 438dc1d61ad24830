"""JSON files that say what they are: {"format": "cornersmith-<kind>", "version": N, ...}."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NoReturn

from cornersmith.runtime.io.atomic import StrPath, write_text

_PREFIX = "cornersmith-"
MAX_BYTES = 64 << 20


def save_json(path: StrPath, kind: str, version: int, fields: Mapping[str, object]) -> None:
    """Write `fields` atomically, one to a line, after the format and its version."""
    document = {"format": _PREFIX + kind, "version": version, **fields}
    lines = (
        f" {json.dumps(name)}: {json.dumps(value, allow_nan=False, separators=(',', ':'))}"
        for name, value in document.items()
    )
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")


def load_json(
    path: StrPath, kind: str, version: int, max_bytes: int = MAX_BYTES, *, oldest: int | None = None
) -> dict[str, Any]:
    """Return the fields that `save_json` was given. The caller validates their values.

    Versions back to `oldest` are accepted too.
    """
    with Path(path).open("rb") as file:
        content = file.read(max_bytes + 1)
    if len(content) > max_bytes:
        raise ValueError(f"{path} is too large for a {kind} file: the limit is {max_bytes:,} bytes")
    if not content:
        raise ValueError(f"{path} is empty")
    try:
        document = json.loads(content, parse_constant=_refuse)
    except RecursionError:
        raise ValueError(f"{path} is not a {kind} file: it is nested too deeply") from None
    except UnicodeDecodeError:
        raise ValueError(f"{path} is not a {kind} file: it is not JSON text") from None
    except ValueError as error:
        raise ValueError(f"{path} is truncated, damaged or not a {kind} file: {error}") from None
    return check_header(document, path, kind, version, oldest)


def check_header(
    document: object, path: StrPath, kind: str, version: int, oldest: int | None = None
) -> dict[str, Any]:
    """Check a parsed document's format and version, and return its other fields."""
    fields = dict(document) if isinstance(document, dict) else {}
    found, found_version = fields.pop("format", None), fields.pop("version", None)
    if found != _PREFIX + kind:
        ours = isinstance(found, str) and found.startswith(_PREFIX)
        detail = f": its format is {found[:40]!r}" if ours else ""
        raise ValueError(f"{path} is not a Cornersmith {kind} file{detail}")
    if type(found_version) is not int or found_version < (oldest or version):
        raise ValueError(f"{path} has no valid format version: expected {version}")
    if found_version > version:
        raise ValueError(
            f"{path} has format version {found_version}, newer than the {version} that this "
            "Cornersmith reads: upgrade Cornersmith"
        )
    return fields


def _refuse(constant: str) -> NoReturn:
    raise ValueError(f"{constant} is not a JSON number")
