"""Drawing sentences from a language model."""

from collections.abc import Iterator

import torch

from mtpipe.files import join_lines
from mtpipe.neural.model import Model
from mtpipe.neural.vocabulary import END, START
from mtpipe.text.subwords import join

BATCH = 256
MAX_PIECES = 500


def sample(model: Model, prefix: str, count: int, temperature: float, seed: int) -> Iterator[bytes]:
    torch.manual_seed(seed)
    vocabulary = model.card.vocabulary
    start = vocabulary.split(prefix.replace("\n", " "))
    for done in range(0, count, BATCH):
        rows = _draw(model, vocabulary.numbers(start), min(BATCH, count - done), temperature)
        yield join_lines(join(start + [vocabulary.pieces[n] for n in row]) for row in rows)


@torch.inference_mode()
def _draw(model: Model, prefix: list[int], count: int, temperature: float) -> list[list[int]]:
    network = model.network
    memory = network.encode(torch.tensor([[END]], device=model.device))
    latest = torch.tensor([[START, *prefix]] * count, device=model.device)
    drawn, past = latest[:, :0], None
    while not (drawn == END).any(1).all() and drawn.shape[1] < MAX_PIECES:
        hidden, _, past = network.decode(latest, memory, past)
        following = network.log_probabilities(hidden[:, -1])
        following[:, :END] = -torch.inf
        latest = (following / temperature).softmax(-1).multinomial(1)
        drawn = torch.cat([drawn, latest], 1)
    return [row[: [*row, END].index(END)] for row in drawn.tolist()]
