"""Text for the terminal."""

from cornersmith.runtime.io.printable import printable as printable


def counted(count: int, noun: str) -> str:
    """Return "1 frame" or "1,200 frames"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def one_line(message: str) -> str:
    """Return a message as one printable line."""
    return printable(" ".join(line.strip() for line in message.splitlines()))


def described(error: Exception) -> str:
    """Return an error as one line, without Python's error number."""
    if isinstance(error, OSError) and error.strerror:
        where = "" if error.filename is None else f"{error.filename}: "
        return one_line(where + error.strerror)
    return one_line(str(error))
