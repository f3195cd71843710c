"""Low-rank changes to a frozen network's weights (LoRA; Hu et al. 2022).

The frozen weights need no gradients, which saves a third of the arithmetic, and a checkpoint is a
few megabytes. A change is scaled to its weights' size, so one learning rate suits every family.
"""

from typing import Any

import torch
from torch import Tensor, nn

RANK = 32


class Adapter(nn.Module):
    def __init__(self, weight: Tensor) -> None:
        super().__init__()
        outputs, inputs = weight.shape
        self.down = nn.Parameter(torch.randn(inputs, RANK) / inputs**0.5)
        self.up = nn.Parameter(torch.zeros(RANK, outputs))
        self.scale = float(weight.square().mean().sqrt())

    def change(self) -> Tensor:
        return self.scale * (self.down @ self.up).T

    def hook(self, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        low = inputs[0].flatten(0, -2) @ self.down
        return torch.addmm(output.flatten(0, -2), low, self.up, alpha=self.scale).view_as(output)


def _linears(network: Any) -> list[nn.Linear]:
    head = network.get_output_embeddings()
    return [part for part in network.modules() if isinstance(part, nn.Linear) and part is not head]


def attach(network: Any) -> nn.ModuleList:
    """An adapter on each matrix but the embeddings. At first they change nothing."""
    adapters = []
    for linear in _linears(network):
        adapters.append(adapter := Adapter(linear.weight))
        linear.register_forward_hook(adapter.hook)
    return nn.ModuleList(adapters)


@torch.no_grad()
def merge(network: Any, state: dict[str, Tensor]) -> None:
    """Add saved adapters to the network's own weights."""
    linears = _linears(network)
    adapters = [Adapter(linear.weight) for linear in linears]
    nn.ModuleList(adapters).load_state_dict(state)
    for linear, adapter in zip(linears, adapters):
        linear.weight += adapter.change()
