"""Turns the sources on a command line into sequences with known warps."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

from cornersmith.evaluation import ImageSequence, read_sequence, render_sequence
from cornersmith.evaluation.folders import sequence_folders
from cornersmith.runtime.frames import read_frames
from cornersmith.runtime.io.sources import list_files


class Scenes:
    """The published sequences among some sources, then those rendered from all other pictures."""

    def __init__(self, sources: Sequence[str], kinds: Sequence[str], seed: int) -> None:
        found = {source: sequence_folders(Path(source)) if source else [] for source in sources}
        self._folders = [folder for folders in found.values() for folder in folders]
        self.photos = list_files([source for source, folders in found.items() if not folders])
        self._kinds, self._seed = kinds, seed

    def __len__(self) -> int:
        return len(self._folders) + len(self.photos) * len(self._kinds)

    def __iter__(self) -> Iterator[ImageSequence]:
        yield from map(read_sequence, self._folders)
        for seed, (path, kind) in enumerate(product(self.photos, self._kinds), self._seed):
            photo = next(read_frames(path))
            yield render_sequence(photo, kind, seed=seed, name=f"{path.stem} {kind}")

    @property
    def files(self) -> list[Path]:
        """Every file that may be read."""
        return [*self.photos, *(path for folder in self._folders for path in folder.rglob("*"))]
