"""Writes that leave either the old file or the whole new one."""

import errno
import io
import os
import stat
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

StrPath = str | os.PathLike[str]

_BUFFER_BYTES = 1 << 18
_SYNC_BYTES = 1 << 20


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a temporary path, with the same suffix, that replaces `path` if the block succeeds.

    A device or a pipe has no content to protect and must stay what it is, so it is yielded itself.
    """
    path = Path(path)
    if is_stream(path):
        yield path
        return
    check_writable(path)
    final = path.resolve()
    partial = final.with_name(f".partial-{os.urandom(8).hex()}{path.suffix}")
    try:
        partial.touch(0o600 if final.exists() else 0o666, exist_ok=False)
        yield partial
        with partial.open("r+b") as written:
            os.fsync(written.fileno())
        if final.exists():
            partial.chmod(stat.S_IMODE(final.stat().st_mode))
        partial.replace(final)
    except OSError as error:
        # A failed write names no file, and a failed open names one that the user never chose.
        full = error.filename is None and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if full or str(error.filename) == str(partial):
            raise OSError(error.errno, error.strerror, str(path)) from None
        raise
    finally:
        partial.unlink(missing_ok=True)


class _EagerFile(io.FileIO):
    """Syncs on another thread as it grows, so that the last sync has little to wait for."""

    _written, _due = 0, _SYNC_BYTES
    _syncing: threading.Thread | None = None
    _error: OSError | None = None

    def write(self, data: Any, /) -> int:
        count = super().write(data)
        self._written += count
        if self._written >= self._due and not (self._syncing and self._syncing.is_alive()):
            # The steps grow, so that a long run syncs seldom.
            self._due = self._written + max(_SYNC_BYTES, self._written // 16)
            self._syncing = threading.Thread(target=self._sync)
            self._syncing.start()
        return count

    def close(self) -> None:
        if self._syncing:
            self._syncing.join()
        super().close()
        error, self._error = self._error, None
        if error:
            raise error  # which the system reports only once

    def _sync(self) -> None:
        try:
            os.fsync(self.fileno())
        except OSError as error:
            self._error = error


@contextmanager
def creating(path: StrPath, mode: str = "w") -> Iterator[BinaryIO]:
    """Yield a binary file that replaces `path` if the block succeeds."""
    raw = io.FileIO if is_stream(Path(path)) else _EagerFile
    with (
        replacing(path) as partial,
        io.BufferedWriter(raw(str(partial), mode), _BUFFER_BYTES) as file,
    ):
        yield file


@contextmanager
def writing(path: StrPath) -> Iterator[Callable[[Iterable[bytes | memoryview]], None]]:
    """Yield a function that adds a record to the new `path`. A stream gets each at once."""
    live = is_stream(Path(path))
    with ExitStack() as stack:
        if Path(path) == Path("/dev/stdout"):  # which cannot be opened again if it is a socket
            file = sys.stdout.buffer
        else:  # appending spares what a shell's >> has put behind a descriptor
            file = stack.enter_context(creating(path, "a"))

        def add(parts: Iterable[bytes | memoryview]) -> None:
            file.writelines(parts)
            if live:
                file.flush()

        yield add


def write_text(path: StrPath, text: str) -> None:
    """Replace `path` with `text`, as UTF-8."""
    with writing(path) as add:
        add([text.encode()])


def is_stream(path: Path) -> bool:
    """Tell whether `path` is a device, a pipe or an open descriptor, which may lead to a file."""
    descriptor = path.match("/dev/std*") or path.match("/dev/fd/*") or path.match("/proc/*/fd/*")
    return descriptor or (path.exists() and not path.is_file() and not path.is_dir())


def check_writable(path: Path) -> None:
    """Raise the error that replacing `path` would end in."""
    if is_stream(path):
        return
    with suppress(FileNotFoundError):
        path.stat()  # reports a loop of links, or a name that is too long
    folder = path.resolve().parent
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, os.strerror(errno.EISDIR), str(path))
    if not folder.is_dir():
        raise FileNotFoundError(errno.ENOENT, "Its folder does not exist", str(path))
    if not os.access(folder, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))


def check_outputs(outputs: Iterable[StrPath | None], inputs: Iterable[StrPath | None]) -> None:
    """Refuse, before any work, outputs that are unwritable, inputs or each other. Skips None."""
    paths = [Path(path) for path in outputs if path is not None and not is_stream(Path(path))]
    for path in paths:
        check_writable(path)
    seen = set()
    for path in paths:
        if (real := path.resolve()) in seen:
            raise ValueError(f"{path} is named for two outputs")
        seen.add(real)
    existing = {identity: path for path in paths if (identity := _identity(path))}
    for source in inputs if existing else ():
        if source is not None and (clash := existing.get(_identity(Path(source)))):
            raise ValueError(f"{clash} is an input, and the output would overwrite it")


def _identity(path: Path) -> tuple[int, ...]:
    """Return what all names and links of one file share, or nothing if there is no such file."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_dev, status.st_ino
