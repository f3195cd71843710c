"""The probability of given targets, and where the network looks while it reads them."""

import numpy as np
import torch

from mtpipe.neural.batches import cut, padded, shifted
from mtpipe.neural.model import Model
from mtpipe.neural.vocabulary import PAD
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array, Ragged

BATCH_TOKENS = 12_000


def score(model: Model, sources: Ragged, targets: Ragged, owners: Array, threads: int = 1) -> Array:
    """Natural log probabilities. Target t translates source `owners[t]`."""
    source_lengths = sources.lengths()[owners]
    lengths = np.maximum(source_lengths, targets.lengths())
    batches = cut(np.lexsort((owners, source_lengths)), lengths, BATCH_TOKENS)

    def score_batch(rows: Array) -> Array:
        used, places = np.unique(owners[rows], return_inverse=True)
        return _score(model, padded(sources.take(used)), padded(targets.take(rows)), places)

    scores = np.zeros(targets.rows)
    for rows, found in zip(batches, ordered_map(score_batch, batches, threads)):
        scores[rows] = found
    return scores


@torch.inference_mode()
def _score(model: Model, sources: Array, targets: Array, owners: Array) -> Array:
    """Targets that begin alike, as most of an n-best list do, share that part of the work."""
    network = model.network
    memory = network.encode(torch.tensor(sources, device=model.device))
    inputs, scores, past = shifted(targets), np.zeros(len(targets)), None
    rows, nodes = np.arange(len(targets)), owners  # each unfinished row's node in a prefix tree
    for position in range(targets.shape[1]):
        going = targets[rows, position] != PAD
        rows, parents = rows[going], nodes[going]
        keys = parents * network.outputs + inputs[rows, position]
        _, firsts, nodes = np.unique(keys, return_index=True, return_inverse=True)
        picked = np.stack([parents[firsts], owners[rows[firsts]], inputs[rows[firsts], position]])
        parent, owner, piece = torch.tensor(picked, device=model.device)
        past = past and [part.index_select(0, parent) for part in past]
        hidden, _, past = network.decode(piece[:, None], memory.select(owner), past)
        following = network.log_probabilities(hidden[:, 0])
        scores[rows] += following[nodes, targets[rows, position]].cpu().numpy()
    return scores


@torch.inference_mode()
def attention(model: Model, sources: Ragged, targets: Ragged) -> list[Array]:
    """For each pair of one batch, the weights by (target piece, source piece)."""
    memory = model.network.encode(torch.tensor(padded(sources), device=model.device))
    inputs = torch.tensor(shifted(padded(targets)), device=model.device)
    weights = model.network.decode(inputs, memory).attention
    assert weights is not None
    sizes = zip(targets.lengths(), sources.lengths())
    return [
        matrix[:rows, :columns] for matrix, (rows, columns) in zip(weights.cpu().numpy(), sizes)
    ]
