"""Joins targets into the constant arrays of one `cs_locator`, and builds its index."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornersmith.generated._native import ffi, lib
from cornersmith.runtime.targets import target_file
from cornersmith.runtime.targets.records import TARGET, Records
from cornersmith.runtime.targets.target import Target

_COVERED = 0.85  # the share of a feature's patches that find it
_DOUBTFUL_BITS = 7  # only a feature's least certain bits are tried both ways
_MOST_ENTRIES = 48  # of one feature
_ROOM = 30  # in a bucket, for one target
_ONE = 1 << 22
_LINE = 64


@dataclass(frozen=True, eq=False)
class Model:
    """The fields of a `cs_locator`, which locate.h describes."""

    targets: Records
    layers: Records
    blocks: Records
    echoes: Records
    features: Records
    buckets: NDArray[np.uint32]
    entries: NDArray[np.uint32]
    index_bits: int

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return the arrays by name, in the struct's order."""
        return {name: value for name, value in vars(self).items() if name != "index_bits"}

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.arrays().values())

    def in_c(self) -> Any:
        """Return a `cs_locator *`, which is good for as long as this model lives."""
        pointers = (ffi.cast("void *", array.ctypes.data) for array in self.arrays().values())
        return ffi.new("cs_locator *", (*pointers, len(self.targets), self.index_bits))


def _likely_codes(
    code_odds: NDArray[np.uint8],
) -> tuple[NDArray[np.intp], NDArray[np.uint16], NDArray[np.int32]]:
    """Return features, codes that their patches often have, and how often.

    The bits are taken as independent, which foresees codes that training happened not to see.
    Only whole numbers are used, so that every machine builds the same index.
    """
    odds = code_odds.astype(np.int64)
    flips = np.minimum(odds, 256 - odds)
    doubtful = np.argsort(-flips, axis=1, kind="stable")[:, :_DOUBTFUL_BITS]
    codes = ((odds > 128) @ (1 << np.arange(odds.shape[1]))).astype(np.uint16)[:, None]
    shares = np.full((len(odds), 1), _ONE, np.int32)
    for bit in doubtful.T[..., None]:
        flipped = shares * np.take_along_axis(flips, bit, axis=1).astype(np.int32) >> 8
        shares = np.hstack([shares - flipped, flipped])
        codes = np.hstack([codes, codes ^ (1 << bit).astype(np.uint16)])
    ranked = np.sort(shares << 8 | np.arange(shares.shape[1], dtype=np.int32), axis=1)
    ranked = ranked[:, : -1 - _MOST_ENTRIES : -1]
    before = (ranked >> 8).cumsum(axis=1) - (ranked >> 8)
    features, ranks = np.nonzero(before < _COVERED * _ONE)
    kept = ranked[features, ranks]
    return features, codes[features, kept & 255], kept >> 8


def _index(targets: Sequence[Target], bits: int) -> tuple[NDArray[np.uint32], NDArray[np.uint32]]:
    """Return where each bucket starts, and the features in them.

    Plain edges and corners crowd a few buckets, which most patches then read to little purpose.
    So a full bucket keeps only the features that are likeliest to have its code.
    """
    parts, first = [], 0
    for target in targets:
        own, codes, shares = _likely_codes(target.code_odds[:, :bits])
        parts.append(
            codes.astype(np.int64) << 48 | (_ONE - shares).astype(np.int64) << 24 | own + first
        )
        first += len(target.features)
    keys = np.sort(np.concatenate(parts))
    sizes = np.bincount(keys >> 48, minlength=1 << bits)
    room = max(round(_ROOM * len(targets) ** 0.15), len(targets)) if bits else first
    keys = keys[np.arange(len(keys)) - (sizes.cumsum() - sizes).repeat(sizes) < room]
    starts = np.append(0, np.minimum(sizes, room).cumsum())
    return starts.astype(np.uint32), (keys & 0xFFFFFF).astype(np.uint32)


def _on_cache_lines(records: Records) -> Records:
    memory = np.empty(records.nbytes + _LINE, np.uint8)
    aligned = memory[-memory.ctypes.data % _LINE :][: records.nbytes].view(records.dtype)
    aligned[:] = records
    return aligned


def build_model(targets: Sequence[Target], *, index: bool = True) -> Model:
    """Join targets. Without an index, one bucket holds every feature."""
    for target in targets:
        target_file.check(vars(target))  # its arrays may have been changed, or unpickled
    features = np.concatenate([target.features for target in targets])
    counts = [len(target.features) for target in targets]
    features["target"] = np.repeat(np.arange(len(targets)), counts)
    layers = np.concatenate([target.layers for target in targets])
    layers["first_block"] = layers["block_count"].cumsum() - layers["block_count"]
    table = np.zeros(len(targets), TARGET)
    table["width"], table["height"] = np.transpose([target.size for target in targets])
    table["bounds"] = [target.bounds for target in targets]
    for part, field in (("layer", "layers"), ("echo", "echoes")):
        lengths = [len(getattr(target, field)) for target in targets]
        table[f"{part}_count"], table[f"first_{part}"] = lengths, np.cumsum(lengths) - lengths

    # A small model gets few buckets, which would otherwise outweigh its features.
    bits = min(lib.CS_CODE_BITS, len(features).bit_length() + 3) if index else 0
    buckets, entries = _index(targets, bits)
    return Model(
        table,
        layers,
        np.concatenate([target.blocks for target in targets]),
        np.concatenate([target.echoes for target in targets]),
        _on_cache_lines(features),
        buckets,
        entries,
        bits,
    )
