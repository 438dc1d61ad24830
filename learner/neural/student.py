"""The network while it learns: with BatchNorm, which is folded away afterwards."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cornersmith.runtime.neural.layout import DETECTOR, Widths
from cornersmith.runtime.neural.network import LINEAR, Network, convolve

_EPSILON = 1e-5
_MOMENTUM = 0.02
_STATISTICS = (".mean", ".variance")
_DUSTBIN = 6.0  # so that learning starts from "corners are rare"


def random_tensors(widths: Widths, seed: int) -> dict[str, Tensor]:
    """Return an untrained network's tensors, by He's initialisation."""
    rng = np.random.default_rng(seed)
    tensors = {}
    for name, shape in widths.kernels().items():
        deviation = np.sqrt((0.5 if name in LINEAR else 2) / np.prod(shape[1:]))
        tensors[f"{name}.weight"] = torch.from_numpy(rng.normal(0, deviation, shape)).float()
        tensors[f"{name}.bias"] = torch.zeros(shape[0])
    tensors[f"{DETECTOR[-1]}.bias"][-1] = _DUSTBIN
    return tensors


class Student(Network):
    """A network with BatchNorm before each ReLU.

    The first batch sets the statistics. A layer of `trained` keeps its function, as its BatchNorm
    is then set to undo itself. Gains count by size alone, so that BatchNorm can follow pooling.
    """

    def __init__(
        self, untrained: Mapping[str, Tensor], trained: Mapping[str, Tensor], device: torch.device
    ) -> None:
        super().__init__({**untrained, **trained}, device)
        layers = [name.removesuffix(".bias") for name in self.tensors if name.endswith(".bias")]
        self._normalised = [name for name in layers if name not in LINEAR]
        self._trained = set(trained)
        self._to_calibrate = set(self._normalised)
        for name in self._normalised:
            ones = torch.ones_like(self.tensors[f"{name}.bias"])
            self.tensors[f"{name}.gain"] = ones
            self.tensors[f"{name}.mean"] = 0 * ones
            self.tensors[f"{name}.variance"] = 1 * ones
        self.parameters = {
            name: tensor.requires_grad_()
            for name, tensor in self.tensors.items()
            if not name.endswith(_STATISTICS)
        }

    def resumed(self) -> None:
        """Note that `tensors` were restored from a checkpoint, and so are calibrated."""
        self._to_calibrate.clear()

    def folded(self) -> dict[str, Tensor]:
        """Return the tensors of a plain `Network` that does the same."""
        plain = {
            name: tensor.detach()
            for name, tensor in self.tensors.items()
            if name.endswith((".weight", ".bias"))
        }
        for name in self._normalised:
            weight, bias, gain, mean, variance = (part.detach() for part in self._parts(name))
            scale = gain.abs() / (variance + _EPSILON).sqrt()
            plain[f"{name}.weight"] = weight * scale[:, None, None, None]
            plain[f"{name}.bias"] = bias - mean * scale
        return plain

    def _parts(self, name: str) -> list[Tensor]:
        return [self.tensors[name + part] for part in (".weight", ".bias", ".gain", *_STATISTICS)]

    def _layer(self, name: str, values: Tensor) -> Tensor:
        if name in LINEAR:
            return super()._layer(name, values)
        if name in self._to_calibrate:
            self._calibrate(name, values)
        weight, bias, gain, mean, variance = self._parts(name)
        values = convolve(name, values, weight, None)
        return functional.batch_norm(
            values, mean, variance, gain.abs(), bias, True, _MOMENTUM, _EPSILON
        )

    def _calibrate(self, name: str, values: Tensor) -> None:
        self._to_calibrate.remove(name)
        weight, bias, gain, mean, variance = (part.detach() for part in self._parts(name))
        is_trained = f"{name}.bias" in self._trained
        length = weight.flatten(1).norm(dim=1).clamp(min=_EPSILON) / 2**0.5
        if is_trained:  # filters return to their first length, which the learning rate suits
            weight /= length[:, None, None, None]
        outputs = convolve(name, values.detach(), weight, None)
        mean.copy_(outputs.mean((0, 2, 3)))
        variance.copy_(outputs.var((0, 2, 3), correction=0))
        if is_trained:
            gain.copy_(length * (variance + _EPSILON).sqrt())
            bias += length * mean
