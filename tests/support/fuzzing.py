"""Seeded damage to files: to their bytes, and to the values of those that are JSON."""

import json
import random

POISON = "*/ poison(); /* ??/ \\ \x1b[2J %n"
_VALUES = [None, True, 0, 1, 2, 3, 7, -1, -8, 16, 2**31, 10**30, 0.5, 1e308, POISON, "corner"]
_VALUES += ["not corner", [], [[]], [0], [0, 1], [[0, 1]], [[0], [1]], [POISON], {}, {POISON: 1}]
_SCRAPS = [b"\0", b"\xff", b"\n", b"\r", b" ", b",", b";", b"\t", b'"', b"#", b"-", b".", b"e999"]
_SCRAPS += [b"nan", b"inf", b"9" * 30, b"9" * 5000, b"(", b"[", b"'", b"\xef\xbb\xbf", b"\x1b[2J"]


def damaged_bytes(content, count, seed=0):
    """Yield copies with up to three cuts, insertions or flipped bits."""
    rng = random.Random(seed)
    for _ in range(count):
        copy = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(copy) + 1)
            flipped = bytes(byte ^ 1 << rng.randrange(8) for byte in copy[at : at + 1])
            length = rng.choice([0, 0, 1, 1, 1, 5, len(copy)])
            copy[at : at + length] = rng.choice([b"", flipped, rng.choice(_SCRAPS)])
        yield bytes(copy)


def damaged_json(content, count, seed=0):
    """Yield copies with one or two values replaced or removed, shallow ones as often as deep."""
    rng = random.Random(seed)
    for _ in range(count):
        document = json.loads(content)
        for _ in range(rng.randint(1, 2)):
            inner = document
            while isinstance(inner, dict | list) and inner:
                holder = inner
                key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
                inner = holder[key] if rng.random() < 0.8 else None
            if rng.random() < 0.15:
                del holder[key]
            else:
                holder[key] = json.loads(json.dumps(rng.choice(_VALUES)))
        yield json.dumps(document).encode()


def survivors(load, path, copies):
    """Yield what loads. Every other copy must be refused in one line that names the file."""
    for content in copies:
        path.write_bytes(content)
        try:
            yield load(path)
        except ValueError as error:
            refusal = str(error)
        else:
            continue
        assert path.name in refusal, (content[:300], refusal)
        assert "\n" not in refusal, (content[:300], refusal)
