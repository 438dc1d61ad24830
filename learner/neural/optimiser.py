"""Orthogonalised momentum (Muon) for the hidden filters, and Adam for the rest."""

from collections.abc import Mapping

import torch
from torch import Tensor

from cornersmith.runtime.neural.layout import ENCODER
from cornersmith.runtime.neural.network import LINEAR

_FILTER_RATE = 0.02
_ADAM_RATE = 0.006
_DECAY = 0.03
_MOMENTUM = 0.9
_SQUARES = 0.99
_QUINTIC = (3.4445, -4.775, 2.0315)  # five rounds of it take singular values close to 1


class Optimiser:
    """Updates `parameters` from their gradients. All that it remembers is in `state`."""

    def __init__(self, parameters: Mapping[str, Tensor]) -> None:
        self._parameters = parameters
        outer = tuple(f"{name}." for name in (ENCODER[0], *LINEAR))
        self.state = {}
        for name, value in parameters.items():
            self.state[f"{name}.momentum"] = torch.zeros_like(value)
            if value.ndim == 1 or name.startswith(outer):
                self.state[f"{name}.squares"] = torch.zeros_like(value)

    def step(self, number: int, rate: float) -> None:
        """Take step `number`, counted from 1, at a share `rate` of the peak learning rates."""
        for name, parameter in self._parameters.items():
            value, gradient, parameter.grad = parameter.detach(), parameter.grad, None
            assert gradient is not None
            momentum = self.state[f"{name}.momentum"].lerp_(gradient, 1 - _MOMENTUM)
            if (squares := self.state.get(f"{name}.squares")) is None:
                direction = _orthogonal(gradient.lerp(momentum, _MOMENTUM))
                value.mul_(1 - rate * _FILTER_RATE * _DECAY)
                value.sub_(direction, alpha=rate * _FILTER_RATE)
            else:
                squares.lerp_(gradient.square(), 1 - _SQUARES)
                spread = (squares / (1 - _SQUARES**number)).sqrt_().add_(1e-8)
                value.addcdiv_(momentum, spread, value=-rate * _ADAM_RATE / (1 - _MOMENTUM**number))


def _orthogonal(filters: Tensor) -> Tensor:
    """Even out the singular values of a bank of filters, by Newton-Schulz iteration."""
    a, b, c = _QUINTIC
    matrix = filters.flatten(1)
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = torch.addmm(matrix, torch.addmm(gram, gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix.view(filters.shape)
