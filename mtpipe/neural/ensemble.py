"""Several networks that act as one, whose probabilities are the mean of theirs."""

import itertools
import math
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from mtpipe.errors import UserError
from mtpipe.neural.card import Card
from mtpipe.neural.layers import Decoded, Memory, Network
from mtpipe.neural.model import Model, load_model
from mtpipe.neural.vocabulary import END


class Ensemble(Network):
    """Its memory and its past are the members' lists, end to end; its states lie side by side."""

    def __init__(self, members: list[Network]) -> None:
        super().__init__(0, members[0].outputs, sum(member.width for member in members), 0.0)
        self.members, self.layers = members, nn.ModuleList(members)
        self._parts, self._pasts = zip(*map(_list_lengths, members))
        self.to(members[0].embedding.device).eval()

    def encode(self, source: Tensor) -> Memory:
        memories = [member.encode(source) for member in self.members]
        parts = [part for memory in memories for part in (memory.states, *memory.parts)]
        return memories[0]._replace(parts=parts)

    def decode(self, target: Tensor, memory: Memory, past: list[Tensor] | None = None) -> Decoded:
        owned = zip(
            self.members, _split(memory.parts, self._parts), _split(past or [], self._pasts)
        )
        decoded = [
            member.decode(target, Memory(states, memory.padding, parts), own or None)
            for member, (states, *parts), own in owned
        ]
        weights = [own.attention for own in decoded if own.attention is not None]
        return Decoded(
            torch.cat([own.hidden for own in decoded], -1),
            torch.stack(weights).mean(0) if weights else None,
            [part for own in decoded for part in own.past],
        )

    def log_probabilities(self, hidden: Tensor) -> Tensor:
        states = torch.split(hidden, [member.width for member in self.members], -1)
        each = [member.log_probabilities(own) for member, own in zip(self.members, states)]
        return torch.stack(each).logsumexp(0) - math.log(len(each))


def load_ensemble(folders: Sequence[Path]) -> Model:
    models = [load_model(folder) for folder in folders]
    cards = [model.card for model in models]
    for folder, card in zip(folders, cards):
        if _input_and_output(card) != _input_and_output(cards[0]):
            raise UserError(
                f"has other pieces or factors than {folders[0]}; train both on the same text",
                folder,
            )
    attending = max(cards, key=lambda card: card.shape.attention)
    card = attending._replace(longest=min(card.longest for card in cards))
    return Model(card, Ensemble([model.network for model in models]))


def _input_and_output(card: Card) -> tuple[object, ...]:
    own = card.vocabulary
    return own.pieces, own.outputs, own.subwords and own.subwords.model, own.factors.values


@torch.no_grad()
def _list_lengths(network: Network) -> tuple[int, int]:
    """How many tensors it adds to an ensemble's memory and past, whatever the sentences."""
    piece = torch.tensor([[END]], device=network.embedding.device)
    memory = network.encode(piece)
    return 1 + len(memory.parts), len(network.decode(piece, memory).past)


def _split(tensors: list[Tensor], lengths: Sequence[int]) -> list[list[Tensor]]:
    rest = iter(tensors)
    return [list(itertools.islice(rest, length)) for length in lengths]
