"""CBOW and skip-gram word vectors (Mikolov et al. 2013), trained by gensim."""

import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from gensim.models import Word2Vec

from mtpipe.errors import UserError
from mtpipe.files import Block
from mtpipe.formats.vectors import Vectors
from mtpipe.interrupts import unfinished

TRAINED_WORDS = 10_000_000  # a small text is read again until about so many words have passed
EPOCHS = range(5, 51)


class Settings(NamedTuple):
    method: str
    size: int
    window: int
    min_count: int
    epochs: int | None
    seed: int


def train(blocks: Iterable[Block], settings: Settings, threads: int) -> Vectors:
    """Commonest words first."""
    counts: Counter[bytes] = Counter()
    # gensim's threads read a plain file at full speed.
    with tempfile.NamedTemporaryFile() as text, unfinished(Path(text.name)):
        for block in blocks:
            counts.update(block.data.split())
            text.write(block.data)
        text.flush()
        if max(counts.values(), default=0) < settings.min_count:
            raise UserError("no word is frequent enough; give more text, or lower --min-count")
        model = Word2Vec(
            sg=settings.method == "skip-gram",
            vector_size=settings.size,
            window=settings.window,
            min_count=settings.min_count,
            seed=settings.seed,
            workers=threads,
        )
        model.build_vocab_from_freq({word.decode(): count for word, count in counts.items()})
        total = counts.total()
        epochs = settings.epochs or min(max(TRAINED_WORDS // total, EPOCHS[0]), EPOCHS[-1])
        model.train(corpus_file=text.name, total_words=total, epochs=epochs)
    return Vectors(model.wv.index_to_key, model.wv.vectors)
