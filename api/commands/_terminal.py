"""Text for the terminal."""


def printable(text: object) -> str:
    """Escape what a terminal would obey or fail to encode, as file names may hold either."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def counted(count: int, noun: str) -> str:
    """Return "1 frame" or "1,200 frames"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
