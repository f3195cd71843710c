"""The output layer and label-smoothed cross-entropy in one pass, gradients included.

The scores of all pieces are a small model's largest tensor by far. Here they exist for only a few
rows at a time, which stay in the cache, and smoothing is applied to the gradients' sums.
"""

from typing import NamedTuple

import torch
from torch import Tensor

ROWS = {"cpu": 256}


class Loss(NamedTuple):
    total: Tensor  # negative natural log probability of the targets, without smoothing
    hidden: Tensor  # gradients of the summed, smoothed loss
    weights: Tensor


@torch.no_grad()
def cross_entropy(hidden: Tensor, weights: Tensor, targets: Tensor, smoothing: float) -> Loss:
    rows = ROWS.get(hidden.device.type, len(hidden))
    columns = weights.T.contiguous()
    to_columns = torch.zeros_like(columns)
    to_hidden, chosen = [], []
    for states, wanted in zip(torch.split(hidden, rows), torch.split(targets, rows)):
        errors = (states @ columns).softmax(-1)
        places = torch.arange(len(wanted), device=wanted.device), wanted
        chosen.append(errors[places])
        errors[places] = chosen[-1] - (1 - smoothing)
        to_hidden.append(errors @ weights)
        to_columns.addmm_(states.T.contiguous(), errors)
    to_weights = to_columns.T.contiguous() - smoothing / len(weights) * hidden.sum(0)
    total = -torch.cat(chosen).float().clamp(min=1e-30).log().sum()
    return Loss(total, torch.cat(to_hidden) - smoothing * weights.mean(0), to_weights)


def straying(attention: Tensor, spans: Tensor) -> Tensor:
    """Guided alignment (Chen et al. 2016): the summed -log of each row's weight within its span."""
    places = torch.arange(attention.shape[1], device=attention.device)
    within = (places >= spans[0, :, None]) & (places < spans[1, :, None])
    return -((attention.float() * within).sum(1) + 1e-6).log().sum()
