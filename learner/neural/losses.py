"""The detector's and the descriptor's losses."""

import torch
from torch import Tensor
from torch.nn import functional

from cornersmith.runtime.neural.layout import CELL

_TEMPERATURE = 0.07
_COLD = 1e-4  # heat that is too faint to choose a spot by
_SAME_PLACE = 5.0  # pixels


def detector_loss(logits: Tensor, heat: Tensor) -> Tensor:
    """Return the cells' mean cross-entropy against (N, H, W) heat, which is NaN where unknown.

    The paper draws one whole pixel for each cell. Soft labels keep a corner's place within its
    pixel, and the network then gives it back as the centroid of its heat.
    """
    wanted = functional.pixel_unshuffle(heat[:, None], CELL).permute(0, 2, 3, 1)
    known = ~wanted.sum(-1).isnan()
    wanted = wanted.nan_to_num()
    total = wanted.sum(-1, keepdim=True)
    wanted = torch.cat([wanted / total.clamp(min=1), (1 - total).clamp(min=0)], -1)
    losses = -(wanted * logits.permute(0, 2, 3, 1).log_softmax(-1)).sum(-1)
    return (losses * known).sum() / known.sum().clamp(min=1)


def agreement_loss(first: Tensor, second: Tensor) -> Tensor:
    """Return how unlikely two views are to pick the same spot, from (K, spots) heat of K windows.

    Labels from a small teacher are a pixel or two off, and a student that follows them alone
    learns to be as vague. This lets it settle on the spot nearby that it can find in any view.
    """
    shares = [functional.normalize(heat + _COLD, p=1, dim=1) for heat in (first, second)]
    return -(shares[0] * shares[1]).sum(dim=1).log().sum() / max(1, len(first))


def descriptor_loss(first: Tensor, second: Tensor, places: Tensor) -> Tensor:
    """Return how badly (K, D) descriptors pick their own partners in another view, both ways.

    This softmax spends its gradient on the rivals that would be matched by mistake, where the
    paper's hinge spreads it over all. Points at nearly the same one of `places` are no rivals.
    """
    count = len(first)
    partners = torch.arange(count, device=first.device)
    apart = torch.cdist(places, places, compute_mode="donot_use_mm_for_euclid_dist")
    near = (apart < _SAME_PLACE).fill_diagonal_(False)
    logits = (first @ second.T / _TEMPERATURE).masked_fill(near, -1e4)
    ways = [functional.cross_entropy(way, partners, reduction="sum") for way in (logits, logits.T)]
    return (ways[0] + ways[1]) / max(1, 2 * count)
