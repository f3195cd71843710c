"""Training a network of our own from nothing."""

import hashlib
import os
import time
from pathlib import Path

import numpy as np
import torch
from sacrebleu.metrics.bleu import BLEU
from torch import Tensor

from mtpipe.neural.batches import padded, shifted
from mtpipe.neural.card import read_card, write_card
from mtpipe.neural.checkpoints import Run
from mtpipe.neural.corpus import Text, encode, prepare, scorable, writable
from mtpipe.neural.loop import Loop, Validated
from mtpipe.neural.loss import cross_entropy
from mtpipe.neural.model import Model, enough_memory, new_model
from mtpipe.neural.optimiser import Optimiser, spread, working_type
from mtpipe.neural.runs import Checkpoint, locked
from mtpipe.neural.scoring import score
from mtpipe.neural.search import translator
from mtpipe.neural.settings import Budget, Recipe, Search, Shape
from mtpipe.neural.vocabulary import PAD
from mtpipe.ragged import Ragged


def train(
    text: Text,
    dev: Text,
    folder: Path,
    shape: Shape,
    recipe: Recipe,
    budget: Budget,
    replace: bool,
    threads: int,
    base: Model | None = None,
) -> Checkpoint:
    """Start or resume a run in `folder`. Returns the checkpoint whose weights it leaves."""
    started = time.monotonic()
    torch.set_num_threads(threads)
    # oneDNN keeps code for each shape of matrix product. Beyond one batch's, it only takes memory.
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")
    settings = {"corpus": text.digest(), "dev": dev.digest(), **shape._asdict(), **recipe._asdict()}
    if base:
        settings["base"], text = _digest(base), writable(text, base.card.vocabulary)
    with locked(folder), enough_memory("lower --batch-tokens"):
        run = Run(folder, settings, replace)
        known = read_card(folder) if run.history else base.card if base else None
        card, corpus = prepare(text, shape, recipe, known)
        if not run.history:
            write_card(card, folder)
        dev = scorable(dev, card.vocabulary)
        torch.manual_seed(recipe.seed)
        model = new_model(card, recipe.dropout)
        if base:
            model.network.load_state_dict(base.network.state_dict())
        Trainer(model, recipe, run, dev, started).train(corpus, budget)
        return run.best


def _digest(model: Model) -> str:
    weights = torch.nn.utils.parameters_to_vector(model.network.parameters())
    return hashlib.sha256(weights.detach().cpu().numpy().tobytes()).hexdigest()


class Trainer(Loop):
    def __init__(self, model: Model, recipe: Recipe, run: Run, dev: Text, started: float) -> None:
        self.model, self.dev, self.averaged = model, dev, new_model(model.card)
        optimiser = Optimiser(model.network.train(), recipe, working_type(model.network))
        super().__init__(optimiser, run, lambda: time.monotonic() - started)

    def backward(self, sources: Ragged, targets: Ragged) -> Tensor:
        network, written = self.model.network, padded(targets)
        real = np.flatnonzero(written != PAD)
        source, inputs, wanted, places = (
            torch.tensor(array, device=self.model.device)
            for array in (padded(sources), shifted(written), written.ravel()[real], real)
        )
        hidden = network.decode(inputs, network.encode(source)).hidden
        hidden, weights = hidden.flatten(0, 1).index_select(0, places), network.output_weights
        loss = cross_entropy(hidden, weights, wanted, self.recipe.label_smoothing)
        torch.autograd.backward([hidden, weights], [loss.hidden, loss.weights])
        return loss.total

    def validate(self, weights: Tensor) -> Validated:
        spread(weights, list(self.averaged.network.parameters()))
        return *validate(self.averaged, self.dev), self.averaged.network.state_dict()


def validate(model: Model, dev: Text) -> tuple[float, float]:
    """The loss for each piece, and the BLEU of greedy search."""
    sources, targets = encode(dev, model.card.vocabulary)
    loss = -score(model, sources, targets, np.arange(targets.rows)).sum() / len(targets.values)
    if not model.card.shape.encoder:
        return float(loss), 0.0
    found = translator(model).translate(dev.sources, Search(beam=1))
    bleu = BLEU(tokenize="none", force=True).corpus_score([f[0].text for f in found], [dev.targets])
    return float(loss), bleu.score
