"""The picture sequences, with published homographies, that benchmarks run on."""

from collections.abc import Iterator
from pathlib import Path

from cornersmith.evaluation import ImageSequence, read_sequences
from cornersmith.evaluation.warps import Matrix, outline, outline_error

__all__ = ["Matrix", "outline", "outline_error", "sequences"]


def sequences(data: Path | None) -> Iterator[ImageSequence]:
    """Yield each sequence in DATA/sequences."""
    if data and (data / "sequences").is_dir():
        yield from read_sequences(data / "sequences")
