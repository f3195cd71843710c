"""AdamW on one flat float32 copy of the weights, so that the network may work in bfloat16."""

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from mtpipe.neural.layers import Network
from mtpipe.neural.settings import Recipe

MAX_GRADIENT = 1.0


class Optimiser:
    def __init__(self, network: torch.nn.Module, recipe: Recipe, working: torch.dtype) -> None:
        self.recipe, self.parameters = recipe, list(network.parameters())
        self.weights = torch.nn.utils.parameters_to_vector(self.parameters).detach()
        self.mean, self.variance, self._gradient = torch.zeros(3, len(self.weights)).to(
            self.weights
        )
        network.to(working)

    def state(self) -> dict[str, Tensor]:
        return {"weights": self.weights, "mean": self.mean, "variance": self.variance}

    def restore(self, state: dict[str, Tensor]) -> None:
        for name, tensor in self.state().items():
            tensor.copy_(state[name])
        spread(self.weights, self.parameters)

    def step(self, update: int, tokens: int) -> None:
        """Make update number `update`, from 1, with gradients that are sums over `tokens`."""
        for part, parameter in zip(_parts(self._gradient, self.parameters), self.parameters):
            assert parameter.grad is not None
            part.copy_(parameter.grad)
            parameter.grad = None
        length = self._gradient.dot(self._gradient).sqrt()
        warm = update / self.recipe.warm_up
        adamw(
            [self.weights],
            [self._gradient],
            [self.mean],
            [self.variance],
            [],
            [self.weights.new_tensor(update - 1)],
            fused=True,
            grad_scale=(length / MAX_GRADIENT).clamp(min=tokens),
            amsgrad=False,
            beta1=0.9,
            beta2=0.98,
            lr=self.recipe.learning_rate * min(warm, warm**-0.5),
            weight_decay=self.recipe.weight_decay,
            eps=1e-8,
            maximize=False,
        )
        spread(self.weights, self.parameters)


@torch.no_grad()
def spread(weights: Tensor, parameters: list[torch.nn.Parameter]) -> None:
    """Copy flat weights into a network's parameters."""
    for part, parameter in zip(_parts(weights, parameters), parameters):
        parameter.copy_(part)


def _parts(flat: Tensor, parameters: list[torch.nn.Parameter]) -> list[Tensor]:
    parts = torch.split(flat, [parameter.numel() for parameter in parameters])
    return [part.view_as(parameter) for part, parameter in zip(parts, parameters)]


def working_type(network: Network) -> torch.dtype:
    """bfloat16 is several times faster where the hardware has it, and slower where it has not."""
    if network.embedding.is_cuda:  # where PyTorch packs no bfloat16 weights for cuDNN's RNNs
        recurrent = any(isinstance(part, torch.nn.RNNBase) for part in network.modules())
        native = not recurrent and torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32
