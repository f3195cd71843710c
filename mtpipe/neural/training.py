"""The training loop, for every architecture.

An update's batch and dropout follow from the seed and its number alone, so resuming needs no
random state. What is validated and kept is the mean of the latest checkpoints.
"""

import itertools
import math
import os
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from sacrebleu.metrics.bleu import BLEU
from torch import Tensor

from mtpipe.errors import UserError
from mtpipe.neural.batches import padded, shifted, shuffled
from mtpipe.neural.card import read_card, write_card
from mtpipe.neural.checkpoints import Run
from mtpipe.neural.corpus import Corpus, Text, encode, prepare, scorable
from mtpipe.neural.loss import cross_entropy
from mtpipe.neural.model import Model, enough_memory, new_model
from mtpipe.neural.optimiser import Optimiser, spread
from mtpipe.neural.runs import Checkpoint, locked
from mtpipe.neural.scoring import score
from mtpipe.neural.search import translator
from mtpipe.neural.settings import Budget, Recipe, Search, Shape
from mtpipe.neural.vocabulary import PAD
from mtpipe.progress import log
from mtpipe.ragged import Array

AVERAGED_SHARE = 4  # early on, older checkpoints than the last quarter would only spoil the mean


def train(
    text: Text,
    dev: Text,
    folder: Path,
    shape: Shape,
    recipe: Recipe,
    budget: Budget,
    replace: bool,
    threads: int,
) -> Checkpoint:
    """Start or resume a run in `folder`. Returns the checkpoint whose weights it leaves."""
    started = time.monotonic()
    torch.set_num_threads(threads)
    # oneDNN keeps code for each shape of matrix product. Beyond one batch's, it only takes memory.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")
    settings = {"corpus": text.digest(), "dev": dev.digest(), **shape._asdict(), **recipe._asdict()}
    with locked(folder), enough_memory("lower --batch-tokens"):
        run = Run(folder, settings, replace)
        card, corpus = prepare(text, shape, recipe, read_card(folder) if run.history else None)
        if not run.history:
            write_card(card, folder)
        dev = scorable(dev, card.vocabulary)
        torch.manual_seed(recipe.seed)
        trainer = Trainer(new_model(card, recipe.dropout), recipe, run, dev, started)
        trainer.train(corpus, budget)
        return run.best


class Trainer:
    def __init__(self, model: Model, recipe: Recipe, run: Run, dev: Text, started: float) -> None:
        self.model, self.recipe, self.run, self.dev = model, recipe, run, dev
        self.averaged = new_model(model.card)
        self.optimiser = Optimiser(model.network.train(), recipe)
        self.resumed = run.history[-1] if run.history else Checkpoint(0, 0, 0, 0, 0, 0, 0)
        self.origin = started - self.resumed.seconds
        if run.history:
            self.optimiser.restore(run.optimiser_state())
            log.info("resuming after update %d", self.resumed.update)

    def train(self, corpus: Corpus, budget: Budget) -> None:
        log.info(f"{len(self.optimiser.weights):,} weights, on the {self.model.device.type}")
        if self.run.history and (self._spent(budget, self.resumed.update) or self._stalled(budget)):
            return
        losses, tokens = [], 0
        for update, epoch, rows in self._batches(corpus):
            targets = corpus.targets.take(rows)
            losses.append(self._learn(update, padded(corpus.sources.take(rows)), padded(targets)))
            tokens += len(targets.values)
            spent = self._spent(budget, update)
            if spent or update % self.recipe.checkpoint_every == 0:
                self._checkpoint(update, epoch, float(torch.stack(losses).sum()) / tokens)
                losses, tokens = [], 0
                if spent or self._stalled(budget):
                    return

    def _batches(self, corpus: Corpus) -> Iterator[tuple[int, float, Array]]:
        """Each update still to make, the epochs done with it, and its rows of the corpus."""
        update = self.resumed.update
        per_epoch = len(shuffled(*corpus, self.recipe.batch_tokens, [0]))
        for epoch in itertools.count(update // per_epoch):
            batches = shuffled(*corpus, self.recipe.batch_tokens, [self.recipe.seed, epoch])
            for rows in batches[update % per_epoch :]:
                update += 1
                yield update, update / per_epoch, rows

    def _learn(self, update: int, sources: Array, targets: Array) -> Tensor:
        torch.default_generator.manual_seed(self.recipe.seed * 1_000_003 + update)
        network, real = self.model.network, np.flatnonzero(targets != PAD)
        source, inputs, wanted, places = (
            torch.tensor(array, device=self.model.device)
            for array in (sources, shifted(targets), targets.ravel()[real], real)
        )
        hidden = network.decode(inputs, network.encode(source)).hidden
        hidden, weights = hidden.flatten(0, 1).index_select(0, places), network.output_weights
        loss = cross_entropy(hidden, weights, wanted, self.recipe.label_smoothing)
        torch.autograd.backward([hidden, weights], [loss.hidden, loss.weights])
        self.optimiser.step(update, len(real))
        return loss.total

    def _checkpoint(self, update: int, epoch: float, loss: float) -> None:
        if not math.isfinite(loss):
            raise UserError("training has diverged; start again with a lower --learning-rate")
        count = min(self.recipe.average - 1, len(self.run.history) // AVERAGED_SHARE)
        weights = [self.optimiser.weights.cpu(), *self.run.recent(count)]
        spread(torch.stack(weights).mean(0), list(self.averaged.network.parameters()))
        dev_loss, dev_bleu = validate(self.averaged, self.dev)
        times = time.monotonic() - self.origin, time.process_time() + self.resumed.cpu_seconds
        figures = (round(figure, 4) for figure in (epoch, *times, loss, dev_loss, dev_bleu))
        checkpoint = Checkpoint(update, *figures)
        self.run.add(checkpoint, self.optimiser.state(), self.averaged.network.state_dict())
        log.info(checkpoint)

    def _spent(self, budget: Budget, update: int) -> bool:
        minutes = (time.monotonic() - self.origin) / 60
        return update >= (budget.updates or math.inf) or minutes >= (budget.minutes or math.inf)

    def _stalled(self, budget: Budget) -> bool:
        return self.run.best not in self.run.history[-budget.patience :]


def validate(model: Model, dev: Text) -> tuple[float, float]:
    """The loss for each piece, and the BLEU of greedy search."""
    sources, targets = encode(dev, model.card.vocabulary)
    loss = -score(model, sources, targets, np.arange(targets.rows)).sum() / len(targets.values)
    if not model.card.shape.encoder:
        return float(loss), 0.0
    found = translator(model).translate(dev.sources, Search(beam=1))
    bleu = BLEU(tokenize="none", force=True).corpus_score([f[0].text for f in found], [dev.targets])
    return float(loss), bleu.score
