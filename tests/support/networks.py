"""Small networks with random weights. Importing this skips a test module without PyTorch."""

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("safetensors")
torch.set_num_threads(1)  # more only fight over the cores when tests run side by side


def random_weights(widths, seed=0):
    """Return weights whose heat has distinct peaks, and in which every bias matters."""
    from cornersmith.learner.neural.student import random_tensors

    generator = torch.Generator().manual_seed(seed)
    tensors = random_tensors(widths, seed)
    tensors["convPb.weight"] *= 4
    return {
        name: tensor if tensor.ndim == 4 else 0.05 * torch.randn(tensor.shape, generator=generator)
        for name, tensor in tensors.items()
    }
