"""GRU and LSTM networks: with additive attention (Bahdanau et al. 2015), with only the encoder's
last state (Cho et al. 2014; Sutskever et al. 2014), or with no encoder, as a language model.

The decoder is two recurrent blocks with the attention between them. So the second remembers what
was attended to, and yet each can read a whole target in one call.
"""

import torch
from torch import Tensor, nn

from mtpipe.neural.layers import Decoded, Memory, Network, softmax
from mtpipe.neural.settings import Shape
from mtpipe.neural.vocabulary import PAD


class Block(nn.Module):
    """Recurrent layers whose state is one tensor, with a row for each sequence."""

    def __init__(self, shape: Shape, inputs: int) -> None:
        super().__init__()
        kind = nn.LSTM if shape.architecture == "lstm" else nn.GRU
        self.cells = kind(inputs, shape.width, shape.layers, batch_first=True)

    def forward(self, inputs: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        start = None if state is None else state.transpose(0, 1).contiguous()
        if isinstance(self.cells, nn.LSTM):
            outputs, both = self.cells(inputs, None if start is None else start.chunk(2))
            return outputs, torch.cat(both).transpose(0, 1)
        outputs, last = self.cells(inputs, start)
        return outputs, last.transpose(0, 1)


class AdditiveAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        inner = max(width // 2, 1)
        self.key, self.query = nn.Linear(2 * width, inner), nn.Linear(width, inner, bias=False)
        self.energy = nn.Parameter(torch.randn(inner) * inner**-0.5)

    def forward(self, states: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        [keys] = memory.parts
        queries = self.query(states).reshape(len(keys), -1, 1, keys.shape[-1])
        scores = ((queries + keys[:, None]).tanh() * self.energy).sum(-1)
        weights = softmax(scores + memory.padding)
        shape = (*states.shape[:2], -1)
        return (weights @ memory.states).view(shape), weights.view(shape)


class Recurrent(Network):
    def __init__(self, shape: Shape, pieces: int, outputs: int, dropout: float) -> None:
        super().__init__(pieces, outputs, shape.width, dropout)
        self.shape, width = shape, shape.width
        context = (2 if shape.attention else 1) * width if shape.encoder else 0
        if shape.encoder:
            self.encoder = Block(shape, width)
        if shape.encoder and shape.attention:
            self.backward_encoder = Block(shape, width)
            self.attention = AdditiveAttention(width)
        self.lower, self.upper = Block(shape, width), Block(shape, width + context)
        self.readout = nn.Linear(2 * width + context, width)
        self.norm = nn.LayerNorm(width)

    def encode(self, source: Tensor) -> Memory:
        embedded, padding = self.dropout(self.embed(source)), self.padding(source)
        if not self.shape.encoder:
            return Memory(embedded, padding, [])
        lengths = (source != PAD).sum(1, keepdim=True)
        states, _ = self.encoder(_flip(embedded, lengths - 1) if self.shape.reverse else embedded)
        if not self.shape.attention:
            last = states.take_along_dim(lengths[..., None] - 1, 1)
            return Memory(states, padding, [self.dropout(last)])
        backward, _ = self.backward_encoder(_flip(embedded, lengths))
        states = self.dropout(torch.cat([states, _flip(backward, lengths)], -1))
        return Memory(states, padding, [self.attention.key(states)])

    def decode(self, target: Tensor, memory: Memory, past: list[Tensor] | None = None) -> Decoded:
        lower_state, upper_state = past or (None, None)
        embedded = self.dropout(self.embed(target))
        lower, lower_state = self.lower(embedded, lower_state)
        lower = self.dropout(lower)
        context, weights = self._context(lower, memory)
        upper, upper_state = self.upper(torch.cat([lower, context], -1), upper_state)
        hidden = self.readout(torch.cat([self.dropout(upper), lower, context], -1))
        return Decoded(self.dropout(self.norm(hidden)), weights, [lower_state, upper_state])

    def _context(self, states: Tensor, memory: Memory) -> tuple[Tensor, Tensor | None]:
        if not self.shape.encoder:
            return states[..., :0], None
        if self.shape.attention:
            return self.attention(states, memory)
        [last] = memory.parts
        return last.repeat_interleave(len(states) // len(last), 0).expand_as(states), None


def _flip(states: Tensor, lengths: Tensor) -> Tensor:
    """Reverse the start of each row, so that padding stays at its end and is read last."""
    rows, length = states.shape[:2]
    places = torch.arange(length, device=states.device)
    order = torch.where(places < lengths, lengths - 1 - places, places)
    order = order + length * torch.arange(rows, device=states.device)[:, None]
    return states.flatten(0, 1).index_select(0, order.flatten()).view_as(states)
