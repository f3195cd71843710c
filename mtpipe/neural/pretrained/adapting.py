"""Adapting a pretrained model to a corpus, on a CPU.

Only small adapters learn. Batches hold sentences of like length, and the output layer scores only
the pieces that occur in the corpus. The dev loss is over all pieces, so it shows any harm in that.
Labels are not smoothed, since that would also lift the pieces that are left out, unseen.
"""

import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from mtpipe.errors import UserError
from mtpipe.neural.batches import padded, shifted, shuffled
from mtpipe.neural.checkpoints import Run
from mtpipe.neural.corpus import Corpus, Text
from mtpipe.neural.loop import Loop, Validated
from mtpipe.neural.optimiser import Optimiser, spread
from mtpipe.neural.pretrained import adapters
from mtpipe.neural.pretrained.base import Base
from mtpipe.neural.runs import Checkpoint, locked
from mtpipe.neural.settings import Budget, Recipe
from mtpipe.progress import log
from mtpipe.ragged import Array, Ragged, from_rows

DEV_PIECES = 4000  # enough to compare checkpoints
_PADDING = -100  # which cross_entropy ignores


def adapt(
    base: Base,
    text: Text,
    dev: Text,
    folder: Path,
    recipe: Recipe,
    budget: Budget,
    replace: bool,
    threads: int,
) -> Checkpoint:
    """Start or resume a run in `folder`. Returns the checkpoint whose adapters it leaves."""
    torch.set_num_threads(threads)
    network = base.network()
    settings = {
        "base": [
            float(weights.detach().numpy().sum(dtype=float)) for weights in network.parameters()
        ],
        "languages": list(base.frame),
        "corpus": text.digest(),
        "dev": dev.digest(),
        **recipe._asdict(),
    }
    corpus, held = (encode(base, own, recipe.max_length) for own in (text, dev))
    with locked(folder):
        run = Run(folder, settings, replace)
        Adapting(network, corpus, held, recipe, run).train(corpus, budget)
        return run.best


def encode(base: Base, text: Text, longest: int) -> Corpus:
    """Without the pairs that are too long, or that have a character which the model lacks."""
    before, after, start = base.frame

    def numbers(pieces: list[str]) -> list[int]:
        return [base.numbers.get(piece, -1) for piece in pieces]

    pairs = (
        (
            numbers([*before, *base.pieces.source(source)[0], *after]),
            numbers([*start, *base.pieces.target(target)[0], "</s>"]),
        )
        for source, target in zip(*text)
    )
    kept = [pair for pair in pairs if all(len(own) <= longest and -1 not in own for own in pair)]
    if not kept:
        remedy = "check the languages, and put one sentence on each line"
        raise UserError(f"every pair is too long or has characters that the model lacks; {remedy}")
    if dropped := len(text.targets) - len(kept):
        log.info("leaving out %d pairs that are too long or that the model cannot spell", dropped)
    return Corpus(*map(from_rows, zip(*kept)))


class Adapting(Loop):
    def __init__(self, network: Any, corpus: Corpus, dev: Corpus, recipe: Recipe, run: Run) -> None:
        torch.manual_seed(recipe.seed)
        self._network, self._adapters = network.eval(), adapters.attach(network)
        step = -(-len(dev.targets.values) // DEV_PIECES)
        self._dev = Corpus(*(side.take(np.arange(0, side.rows, step)) for side in dev))
        self._all = _Outputs(network, np.arange(len(network.get_output_embeddings().weight)))
        self._used = _Outputs(network, np.union1d(corpus.sources.values, corpus.targets.values))
        # Time for which another program had the core does not count against the budget.
        super().__init__(Optimiser(self._adapters, recipe, torch.float32), run, time.thread_time)

    def backward(self, sources: Ragged, targets: Ragged) -> Tensor:
        scores, wanted = self._scores(sources, targets, self._used)
        loss = functional.cross_entropy(scores, wanted, reduction="sum")
        torch.autograd.backward(loss)
        return loss.detach()

    @torch.no_grad()
    def validate(self, weights: Tensor) -> Validated:
        spread(weights, self.optimiser.parameters)
        total = 0.0
        for rows in shuffled(*self._dev, self.recipe.batch_tokens, [0]):
            sources, targets = (side.take(rows) for side in self._dev)
            scores, wanted = self._scores(sources, targets, self._all)
            total += float(functional.cross_entropy(scores, wanted, reduction="sum"))
        state = {name: own.clone() for name, own in self._adapters.state_dict().items()}
        spread(self.optimiser.weights, self.optimiser.parameters)
        return total / len(self._dev.targets.values), 0.0, state

    def _scores(
        self, sources: Ragged, targets: Ragged, outputs: "_Outputs"
    ) -> tuple[Tensor, Tensor]:
        """(place, output) scores, and the output that is wanted at each place."""
        config = self._network.config
        outputs.install()
        scores = self._network(
            input_ids=torch.tensor(padded(sources, config.pad_token_id)),
            attention_mask=torch.tensor(padded(sources, _PADDING) != _PADDING),
            decoder_input_ids=torch.tensor(
                shifted(padded(targets, config.pad_token_id), config.decoder_start_token_id)
            ),
            use_cache=False,
        ).logits
        wanted = targets._replace(values=np.searchsorted(outputs.pieces, targets.values))
        return scores.flatten(0, 1), torch.tensor(padded(wanted, _PADDING)).flatten()


class _Outputs:
    """The output layer's rows for some pieces. Marian keeps that layer's bias apart."""

    def __init__(self, network: Any, pieces: Array) -> None:
        self._network, self.pieces = network, pieces
        self._weight = torch.nn.Parameter(network.get_output_embeddings().weight[pieces], False)
        bias = getattr(network, "final_logits_bias", None)
        self._bias = None if bias is None else bias[:, pieces]

    def install(self) -> None:
        self._network.get_output_embeddings().weight = self._weight
        self._network.final_logits_bias = self._bias
