"""Gated convolutions, with attention in every layer of the decoder (Gehring et al. 2017).

Unlike the paper's, each block normalises its input, so that it trains as the Transformer does.
Positions are sinusoids, which set no limit to a line, and the convolutions are dilated
(Kalchbrenner et al. 2016), so that a few layers span a sentence.
"""

import torch
from torch import Tensor, nn

from mtpipe.neural.layers import Decoded, Memory, Network, softmax
from mtpipe.neural.settings import Shape
from mtpipe.neural.transformer import positions
from mtpipe.neural.vocabulary import PAD

KERNEL = 3
DILATIONS = (1, 2, 4)  # layer by layer, and then again


class Convolution(nn.Module):
    def __init__(self, width: int, layer: int) -> None:
        super().__init__()
        self.dilation = DILATIONS[layer % len(DILATIONS)]
        self.reach = (KERNEL - 1) * self.dilation  # from a window's first position to its last
        self.norm = nn.LayerNorm(width)
        self.kernel = nn.Linear(KERNEL * width, 2 * width)

    def forward(self, inputs: Tensor) -> Tensor:
        """A gated linear unit for each whole window, so the result is shorter by `reach`."""
        length = inputs.shape[1] - self.reach
        taps = [inputs.narrow(1, tap * self.dilation, length) for tap in range(KERNEL)]
        return nn.functional.glu(self.kernel(torch.cat(taps, -1)))


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.query, self.output = (nn.Linear(width, width, bias=False) for _ in range(2))

    def forward(self, states: Tensor, embedded: Tensor, memory: Memory) -> tuple[Tensor, Tensor]:
        """Rows of `states` that share a source attend as one longer row."""
        keys, [values], width = memory.states, memory.parts, states.shape[-1]
        queries = (self.query(self.norm(states)) + embedded).view(len(keys), -1, width)
        weights = softmax(memory.padding.add(queries @ keys.transpose(1, 2), alpha=width**-0.5))
        return self.output(weights @ values).view_as(states), weights.view(*states.shape[:2], -1)


class Convolutional(Network):
    def __init__(self, shape: Shape, pieces: int, outputs: int, dropout: float) -> None:
        super().__init__(pieces, outputs, shape.width, dropout)
        self.encoder = [Convolution(shape.width, layer) for layer in range(shape.layers)]
        self.decoder = [Convolution(shape.width, layer) for layer in range(shape.layers)]
        self.attention = [Attention(shape.width) for _ in range(shape.layers)]
        self.layers = nn.ModuleList([*self.encoder, *self.decoder, *self.attention])
        self.encoder_norm, self.decoder_norm = nn.LayerNorm(shape.width), nn.LayerNorm(shape.width)

    def encode(self, source: Tensor) -> Memory:
        states = embedded = self._embed(source, 0)
        real = (source != PAD).to(states)[..., None]  # padding must read as the zeros past an end
        for convolution in self.encoder:
            margin = convolution.reach // 2
            inputs = nn.functional.pad(convolution.norm(states) * real, (0, 0, margin, margin))
            states = states + self.dropout(convolution(inputs))
        states = self.encoder_norm(states)
        return Memory(states, self.padding(source), [states + embedded])

    def decode(self, target: Tensor, memory: Memory, past: list[Tensor] | None = None) -> Decoded:
        """The past is the pieces read, then each layer's inputs that its next windows reach."""
        read, *earlier = past or self._start(target)
        states = embedded = self._embed(target, read.shape[1])
        present, attended = [torch.cat([read, target], 1)], []
        for convolution, attention, before in zip(self.decoder, self.attention, earlier):
            inputs = torch.cat([before, convolution.norm(states)], 1)
            present.append(inputs[:, -convolution.reach :])
            states = states + self.dropout(convolution(inputs))
            update, weights = attention(states, embedded, memory)
            states = states + self.dropout(update)
            attended.append(weights)
        return Decoded(self.decoder_norm(states), torch.stack(attended).mean(0), present)

    def _start(self, target: Tensor) -> list[Tensor]:
        sizes = [(len(target), convolution.reach, self.width) for convolution in self.decoder]
        return [target[:, :0], *map(self.embedding.new_zeros, sizes)]

    def _embed(self, pieces: Tensor, first: int) -> Tensor:
        waves = positions(first + pieces.shape[1], self.width)[first:]
        return self.dropout(self.embed(pieces) + waves.to(self.embedding))
