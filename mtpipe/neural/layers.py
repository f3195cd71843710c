"""What every architecture shares: its interface, tied embeddings, and dropout."""

import functools
from typing import NamedTuple

import torch
from torch import Tensor, nn

from mtpipe.neural.factors import NONE, Factors, unpacked
from mtpipe.neural.vocabulary import PAD

NOISE = 1 << 21


class Memory(NamedTuple):
    """The encoded source. Every tensor has a row for each sentence."""

    states: Tensor  # (sentence, position, width)
    padding: Tensor  # (sentence, 1, position): 0, or -inf to add to attention scores
    parts: list[Tensor]  # whatever the decoder would otherwise work out at every step

    def select(self, rows: Tensor) -> "Memory":
        states, padding, *parts = (
            tensor.index_select(0, rows) for tensor in (self.states, self.padding, *self.parts)
        )
        return Memory(states, padding, parts)


class Decoded(NamedTuple):
    """Every tensor has a row for each hypothesis."""

    hidden: Tensor  # (hypothesis, position, width)
    attention: Tensor | None  # (hypothesis, position, source position)
    past: list[Tensor]  # to continue from


class Network(nn.Module):
    """One table embeds both languages. Its first `outputs` rows are also the output layer."""

    def __init__(self, pieces: int, outputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.randn(pieces, width) * width**-0.5)
        self.factors = nn.ParameterList()  # a table for each, added to the embeddings of pieces
        self.outputs, self.width, self.rate = outputs, width, dropout

    def encode(self, source: Tensor) -> Memory:
        raise NotImplementedError

    def decode(self, target: Tensor, memory: Memory, past: list[Tensor] | None = None) -> Decoded:
        """Read whole targets, or one more piece after `past`.

        Each sentence of `memory` has the same number of consecutive rows in `target`.
        """
        raise NotImplementedError

    @property
    def output_weights(self) -> Tensor:
        return self.embedding[: self.outputs]

    def log_probabilities(self, hidden: Tensor) -> Tensor:
        return nn.functional.linear(hidden, self.output_weights).log_softmax(-1)

    def embed(self, numbers: Tensor) -> Tensor:
        pieces, *factors = unpacked(numbers.flatten(), len(self.factors))
        rows = self.embedding.index_select(0, pieces)
        for values, table in zip(factors, self.factors):
            rows = rows + nn.functional.embedding(values, table, padding_idx=NONE)
        return rows.view(*numbers.shape, -1) * self.width**0.5

    def padding(self, source: Tensor) -> Tensor:
        zeros = self.embedding.new_zeros(source.shape)
        return zeros.masked_fill(source == PAD, -torch.inf)[:, None]

    def dropout(self, values: Tensor) -> Tensor:
        """Masks are cut from one long mask at random: drawing them costs a CPU 50 times more."""
        if not self.training or not self.rate:
            return values
        count = values.numel()
        mask = _mask(NOISE * (2 + count // NOISE), self.rate, values.dtype, values.device)
        start = int(torch.randint(NOISE, ()))
        return values * mask[start : start + count].view(values.shape)


def factor_tables(factors: Factors, width: int) -> nn.ParameterList:
    """Zeros, so that a network starts as it would without them."""
    return nn.ParameterList(torch.zeros(1 + len(values), width) for values in factors.values)


def softmax(scores: Tensor) -> Tensor:
    """Over short rows, which a CPU does four times as fast once they fill its vectors."""
    length = scores.shape[-1]
    filled = nn.functional.pad(scores, (0, -length % 16), value=-1e9)
    return filled.float().softmax(-1).to(scores.dtype)[..., :length].contiguous()


@functools.cache
def _mask(size: int, rate: float, dtype: torch.dtype, device: torch.device) -> Tensor:
    kept = torch.rand(size, generator=torch.Generator().manual_seed(size)) >= rate
    return (kept / (1 - rate)).to(device, dtype)
