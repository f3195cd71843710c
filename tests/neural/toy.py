"""Tiny networks, and a language pair that they learn in seconds: upper-casing a few words."""

import random

import pytest

torch = pytest.importorskip("torch", reason="the neural extra is not installed")
torch.set_num_threads(1)

from mtpipe.neural.card import Card  # noqa: E402
from mtpipe.neural.model import new_model  # noqa: E402
from mtpipe.neural.settings import Shape  # noqa: E402
from mtpipe.neural.vocabulary import SPECIALS, Vocabulary  # noqa: E402

SHAPES = {
    "transformer": Shape(layers=2, width=16, heads=2, feed_forward=24),
    "convolutional": Shape("convolutional", 4, 12),
    "gru": Shape("gru", 2, 12),
    "lstm": Shape("lstm", 2, 12),
    "gru-plain": Shape("gru", 1, 12, attention=False),
    "lstm-reversed": Shape("lstm", 1, 12, attention=False, reverse=True),
    "language-model": Shape("gru", 1, 12, encoder=False),
}
every_shape = pytest.mark.parametrize("shape", SHAPES.values(), ids=SHAPES)
WORDS = "rot blau grün hund katze läuft sitzt dort".split()


def random_model(shape, outputs=3, seed=0):
    torch.manual_seed(seed)
    pieces = SPECIALS + ["▁" + word for word in WORDS]
    return new_model(Card(shape, Vocabulary(pieces, len(SPECIALS) + outputs, None), 6, 1.0))


def sentences(count, seed):
    choose = random.Random(seed)
    return [" ".join(choose.sample(WORDS, choose.randint(2, 5))) for _ in range(count)]


def write_pairs(folder, name, count, seed):
    text = "".join(line + "\n" for line in sentences(count, seed))
    (folder / f"{name}.de").write_text(text, "utf-8")
    (folder / f"{name}.en").write_text(text.upper(), "utf-8")
