"""A sentence's vector: the mean of the encoder's states."""

import numpy as np
import torch

from mtpipe.files import TextFile
from mtpipe.formats.vectors import Vectors, key_of
from mtpipe.neural.batches import by_length, padded
from mtpipe.neural.factors import check_factors, surface
from mtpipe.neural.model import Model
from mtpipe.neural.rescoring import MAX_PIECES, TooLong
from mtpipe.neural.scoring import BATCH_TOKENS
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array, Ragged


def sentence_vectors(model: Model, file: TextFile, threads: int) -> Vectors:
    lines = list(file.lines())
    if not lines:
        raise file.error("is empty, so it has no vectors")
    factors = len(model.card.vocabulary.factors)
    check_factors(lines, factors, file, 1)
    sources = model.card.vocabulary.sources(lines)
    if sources.lengths()[longest := int(sources.lengths().argmax())] > MAX_PIECES:
        raise file.error(str(TooLong(longest)), longest + 1)
    batches = by_length(sources.lengths(), BATCH_TOKENS)
    means = ordered_map(lambda rows: _means(model, sources.take(rows)), batches, threads)
    values = np.concatenate(list(means))[np.concatenate(batches).argsort()]
    return Vectors([key_of(surface(line, factors)) for line in lines], values)


@torch.inference_mode()
def _means(model: Model, sources: Ragged) -> Array:
    memory = model.network.encode(torch.tensor(padded(sources), device=model.device))
    return (memory.padding.softmax(-1) @ memory.states)[:, 0].cpu().numpy()
