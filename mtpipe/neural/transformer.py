"""The Transformer (Vaswani et al. 2017), with each block's input normalised, not its output."""

import torch
from torch import Tensor, nn

from mtpipe.neural.layers import Decoded, Memory, Network, softmax
from mtpipe.neural.settings import Shape


class Attention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.query = _linear(shape.width, shape.width)
        self.key = _linear(shape.width, shape.width)
        self.value = _linear(shape.width, shape.width)
        self.output = _linear(shape.width, shape.width)

    def keys_and_values(self, states: Tensor) -> list[Tensor]:
        return [self._split(self.key(states)), self._split(self.value(states))]

    def forward(
        self, states: Tensor, keys: Tensor, values: Tensor, mask: Tensor | None
    ) -> tuple[Tensor, Tensor]:
        """Rows of `states` that share keys attend as one longer row, so keys are never copied."""
        queries = self._split(self.query(states).view(len(keys), -1, states.shape[-1]))
        scores = queries @ keys.transpose(2, 3)
        scale = keys.shape[-1] ** -0.5
        weights = softmax(scores * scale if mask is None else mask.add(scores, alpha=scale))
        return self.output((weights @ values).transpose(1, 2).reshape(states.shape)), weights

    def _split(self, states: Tensor) -> Tensor:
        """(row, head, position, width / heads)"""
        return states.view(*states.shape[:2], self.heads, -1).transpose(1, 2).contiguous()


class FeedForward(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(shape.width)
        self.inner = _linear(shape.width, shape.feed_forward)
        self.output = _linear(shape.feed_forward, shape.width)

    def forward(self, states: Tensor) -> Tensor:
        return self.output(self.inner(self.norm(states)).relu())


class Layer(nn.Module):
    def __init__(self, shape: Shape, in_decoder: bool) -> None:
        super().__init__()
        self.own = Attention(shape)
        if in_decoder:
            self.source = Attention(shape)
        self.feed_forward = FeedForward(shape)


class Transformer(Network):
    def __init__(self, shape: Shape, pieces: int, outputs: int, dropout: float) -> None:
        super().__init__(pieces, outputs, shape.width, dropout)
        self.encoder = [Layer(shape, in_decoder=False) for _ in range(shape.layers)]
        self.decoder = [Layer(shape, in_decoder=True) for _ in range(shape.layers)]
        self.layers = nn.ModuleList(self.encoder + self.decoder)
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)
        # The last layer but one attends most like a word aligner (Garg et al. 2019).
        self.aligning_layer = max(shape.layers - 2, 0)

    def encode(self, source: Tensor) -> Memory:
        states, padding = self._embed(source, 0), self.padding(source)
        for layer in self.encoder:
            normal = layer.own.norm(states)
            update, _ = layer.own(normal, *layer.own.keys_and_values(normal), padding[:, None])
            states = states + self.dropout(update)
            states = states + self.dropout(layer.feed_forward(states))
        states = self.encoder_norm(states)
        parts = [part for layer in self.decoder for part in layer.source.keys_and_values(states)]
        return Memory(states, padding, parts)

    def decode(self, target: Tensor, memory: Memory, past: list[Tensor] | None = None) -> Decoded:
        states = self._embed(target, past[0].shape[2] if past else 0)
        length = target.shape[1]
        future = None if past else states.new_full((length, length), -torch.inf).triu(1)
        present, attention = [], None
        for number, layer in enumerate(self.decoder):
            pair = slice(2 * number, 2 * number + 2)
            normal = layer.own.norm(states)
            seen = layer.own.keys_and_values(normal)
            if past:
                seen = [torch.cat(parts, 2) for parts in zip(past[pair], seen)]
            present += seen
            states = states + self.dropout(layer.own(normal, *seen, future)[0])
            update, weights = layer.source(
                layer.source.norm(states), *memory.parts[pair], memory.padding[:, None]
            )
            states = states + self.dropout(update)
            states = states + self.dropout(layer.feed_forward(states))
            if number == self.aligning_layer:
                attention = weights.mean(1).view(*target.shape, -1)
        return Decoded(self.decoder_norm(states), attention, present)

    def _embed(self, pieces: Tensor, first: int) -> Tensor:
        waves = positions(first + pieces.shape[1], self.width)[first:]
        return self.dropout(self.embed(pieces) + waves.to(self.embedding))


def positions(length: int, width: int) -> Tensor:
    """Sines, then cosines."""
    angles = torch.arange(length)[:, None] * 1e-4 ** (torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], 1)


def _linear(inputs: int, outputs: int) -> nn.Linear:
    return nn.Linear(inputs, outputs, bias=False)
