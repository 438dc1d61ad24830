"""Users' names, made safe to print."""


def printable(text: object) -> str:
    """Escape what a terminal would obey or fail to encode, as file names may hold either."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))
