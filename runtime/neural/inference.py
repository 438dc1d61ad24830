"""Runs a network over a picture of any size."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise, product
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from cornersmith.runtime.io.gray import Pixels
from cornersmith.runtime.neural.layout import CELL
from cornersmith.runtime.neural.network import Network, choose_device, heat_maps, sample
from cornersmith.runtime.neural.peaks import Heat

Describe = Callable[[NDArray[np.float32]], NDArray[np.float32]]
TILE = 100  # cells a side, which bounds the memory of the wide first layers
_HALO = 5  # cells: a cell's outputs depend on the pixels within 38 of it


class Engine:
    """A network on its device. It pickles as arrays, and chooses its device again on arrival."""

    def __init__(self, tensors: Mapping[str, Any], device: str) -> None:
        self._device = device
        weights = {name: torch.as_tensor(tensor) for name, tensor in tensors.items()}
        self.network = Network(weights, choose_device(device))

    def __reduce__(self) -> tuple[Any, ...]:
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.network.tensors.items()}
        return Engine, (arrays, self._device)

    def run(self, pixels: Pixels, *, describe: bool) -> tuple[Heat, Describe]:
        """Return the heat map, and a function from points to their descriptors."""
        network, (height, width) = self.network, pixels.shape
        length = network.descriptor_size if describe else 0
        rows, columns = -(-height // CELL), -(-width // CELL)
        heat = np.zeros((rows * CELL, columns * CELL), np.float32)
        field = torch.empty((1, rows, columns, length), device=network.device).permute(0, 3, 1, 2)
        if pixels.size:
            light = _light(pixels, heat.shape)
            for down, across in product(_tiles(rows), _tiles(columns)):
                seen, kept, placed = zip(down, across, strict=True)
                cells = network.encode(light[_in_pixels(seen)][None].to(network.device))
                logits = network.detect(cells)[:, :, *kept]
                heat[_in_pixels(placed)] = heat_maps(logits)[0].cpu().numpy()
                if length:
                    field[:, :, *placed] = network.describe(cells)[:, :, *kept]

        def descriptors_at(xy: NDArray[np.float32]) -> NDArray[np.float32]:
            if not length or not len(xy):
                return np.empty((len(xy), length), np.float32)
            found = sample(field, torch.from_numpy(xy)[None].to(network.device))
            return np.ascontiguousarray(found[0].cpu().numpy())

        return heat[:height, :width], descriptors_at


def _light(pixels: Pixels, shape: tuple[int, ...]) -> Tensor:
    """Return a picture from 0 to 1, by its actual range if 16-bit, and grown to `shape`."""
    low, high = (0, 255) if pixels.itemsize == 1 else (int(pixels.min()), int(pixels.max()))
    extra = [(0, wanted - side) for wanted, side in zip(shape, pixels.shape, strict=True)]
    light = np.pad(pixels, extra, "edge").astype(np.float32, order="C")
    return torch.from_numpy(light).sub_(low).div_(max(1, high - low))


def _tiles(cells: int) -> Iterator[tuple[slice, slice, slice]]:
    """Along one axis, yield the cells that a tile sees, those of them it keeps, and their place."""
    count = -(-cells // TILE)
    for start, stop in pairwise(cells * index // count for index in range(count + 1)):
        first = max(0, start - _HALO)
        yield slice(first, stop + _HALO), slice(start - first, stop - first), slice(start, stop)


def _in_pixels(spans: tuple[slice, ...]) -> tuple[slice, ...]:
    return tuple(slice(span.start * CELL, span.stop * CELL) for span in spans)
