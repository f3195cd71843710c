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
    drawn: list[list[int]] = [[] for _ in range(count)]
    rows, past = torch.arange(count, device=model.device), None  # those not yet ended
    for _step in range(MAX_PIECES):
        hidden, _, past = network.decode(latest, memory, past)
        following = network.log_probabilities(hidden[:, -1])
        following[:, :END] = -torch.inf
        latest = (following / temperature).softmax(-1).multinomial(1)
        going = latest[:, 0] != END
        rows, latest, past = rows[going], latest[going], [part[going] for part in past]
        if not len(rows):
            break
        for row, piece in zip(rows.tolist(), latest[:, 0].tolist()):
            drawn[row].append(piece)
    return drawn
