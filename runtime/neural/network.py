"""The SuperPoint network (DeTone, Malisiewicz and Rabinovich, 2018)."""

from collections.abc import Mapping

import torch
from torch import Tensor
from torch.nn import functional

from cornersmith.runtime.neural.layout import CELL, DESCRIPTOR, DETECTOR, ENCODER, POOLED

LINEAR = (DETECTOR[-1], DESCRIPTOR[-1])


class Network:
    """A shared encoder and two heads, over tensors named "conv1a.weight", "conv1a.bias"..."""

    def __init__(self, tensors: Mapping[str, Tensor], device: torch.device | str = "cpu") -> None:
        self.device = torch.device(device)
        self.tensors = {name: _placed(tensor, self.device) for name, tensor in tensors.items()}

    @property
    def descriptor_size(self) -> int:
        """The length of a descriptor: 0 for a MagicPoint."""
        return len(self.tensors.get(f"{DESCRIPTOR[-1]}.bias", ()))

    def encode(self, images: Tensor) -> Tensor:
        """Turn (N, H, W) images in 0..1 into (N, C, H/8, W/8) cells."""
        # This view is channels-last, in which narrow convolutions are about twice as fast.
        return self._run(ENCODER, images[..., None].permute(0, 3, 1, 2))

    def detect(self, cells: Tensor) -> Tensor:
        """Return 65 logits for each cell: its 64 pixels, then "no corner"."""
        return self._run(DETECTOR, cells)

    def describe(self, cells: Tensor) -> Tensor:
        """Return a unit descriptor for the centre of each cell."""
        return functional.normalize(self._run(DESCRIPTOR, cells), dim=1)

    def _run(self, layers: tuple[str, ...], values: Tensor) -> Tensor:
        for name in layers:
            values = self._layer(name, values)
            if name not in LINEAR:
                values = values.relu_()
        return values

    def _layer(self, name: str, values: Tensor) -> Tensor:
        return convolve(name, values, self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"])


def convolve(name: str, values: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    """Apply a layer up to its ReLU. Pooling first gives the same result for a quarter the work."""
    values = functional.conv2d(values, weight, bias, padding=weight.shape[-1] // 2)
    return functional.max_pool2d(values, 2) if name in POOLED else values


def heat_maps(logits: Tensor) -> Tensor:
    """Return each pixel's probability of being a corner, as (N, H, W)."""
    count, _, rows, columns = logits.shape
    cells = logits.permute(0, 2, 3, 1).softmax(-1)[..., :-1]
    blocks = cells.reshape(count, rows, columns, CELL, CELL)
    return blocks.transpose(2, 3).reshape(count, rows * CELL, columns * CELL)


def sample(descriptors: Tensor, xy: Tensor) -> Tensor:
    """Interpolate (N, D, H/8, W/8) descriptors at (N, K, 2) pixels, as (N, K, D) unit vectors."""
    return functional.normalize(interpolate(descriptors, xy, CELL), dim=2)


def interpolate(maps: Tensor, xy: Tensor, stride: int) -> Tensor:
    """Read (N, C, H, W) maps, whose elements are `stride` pixels wide, at (N, K, 2) pixels."""
    size = xy.new_tensor([maps.shape[3], maps.shape[2]]) * stride
    grid = (2 * xy + 1) / size - 1
    found = functional.grid_sample(maps, grid[:, None], "bilinear", "border", False)
    return found[:, :, 0].transpose(1, 2)


def choose_device(name: str) -> torch.device:
    """Return the device of that name, or for "auto" a GPU if there is one."""
    if name == "auto":
        usable = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
        return torch.device(next((kind for kind in usable if usable[kind]), "cpu"))
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:  # by the kind of device
        reason = str(error).partition("\n")[0].partition(". ")[0]
        raise ValueError(f"PyTorch cannot use the device {name!r}: {reason}") from None
    return device


def _placed(tensor: Tensor, device: torch.device) -> Tensor:
    layout = torch.channels_last if tensor.ndim == 4 else torch.contiguous_format
    return tensor.detach().to(device, torch.float32, copy=True, memory_format=layout)
