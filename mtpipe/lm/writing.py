"""Writing a model in each format, from training or from another file."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from mtpipe.files import StrPath, TextFile, output
from mtpipe.formats.arpa import ArpaReader, NGrams
from mtpipe.formats.arpa_writer import arpa_text, format_lines
from mtpipe.formats.lm.layout import PROBABILITY, SIGN
from mtpipe.formats.mixture import Part
from mtpipe.lm.compact import Order, compact_from_probing, compact_pieces
from mtpipe.lm.compile import ngram_keys, probing_from_arpa, probing_pieces, value_bits, word_keys
from mtpipe.lm.counts import END_ID
from mtpipe.lm.mixing import MixingTrainer
from mtpipe.lm.model import Model, from_binary, load
from mtpipe.lm.settings import LmSettings
from mtpipe.lm.train import Summary, Trainer
from mtpipe.memory import USUAL_BUDGET, default_budget
from mtpipe.ragged import Array


def train(
    texts: Sequence[TextFile],
    destination: StrPath,
    settings: LmSettings,
    format: str = "arpa",
    memory: int = USUAL_BUDGET,
    threads: int = 1,
    mixture: Sequence[Part] = (),
) -> Summary:
    blocks = (block.data for text in texts for block in text.blocks())
    name = ", ".join(map(str, texts))
    with (
        output(destination) as stream,
        estimate(blocks, name, settings, memory, threads, mixture) as trained,
    ):
        stream.writelines(
            {"arpa": as_arpa, "probing": as_probing, "compact": as_compact}[format](trained)
        )
        return trained.summary()


@contextmanager
def estimate(
    blocks: Iterable[bytes],
    name: str,
    settings: LmSettings,
    memory: int,
    threads: int,
    mixture: Sequence[Part] = (),
) -> Iterator[Trainer]:
    """A trainer that is ready to give the n-grams of a text, which comes in blocks of lines."""
    arguments = settings.thresholds(), memory, threads
    weighted = len({part.weight for part in mixture if part.lines}) > 1
    with MixingTrainer(mixture, *arguments) if weighted else Trainer(*arguments) as trainer:
        trainer.train(blocks, name)
        yield trainer


def small_model(blocks: Iterable[bytes], name: str, order: int, memory: int, threads: int) -> Model:
    """A compact model in memory, for comparing texts."""
    with Trainer([0] * order, memory, threads, warn=False) as trainer:
        trainer.train(blocks, name)
        return from_binary(memoryview(b"".join(as_compact(trainer))), name)


def compile_arpa(source: StrPath, destination: StrPath, threads: int = 1) -> list[int]:
    """Write the probing binary, and return the number of n-grams of each order."""
    with output(destination) as stream:
        reader = ArpaReader(source)
        stream.writelines(probing_from_arpa(reader, threads))
    return reader.counts


def compile_compact(source: StrPath, destination: StrPath, threads: int = 1) -> int:
    """From an ARPA file or a probing binary. Returns the number of bytes."""
    with output(destination) as stream:
        pieces = compact_from_probing(load(source, threads), source, default_budget())
        return sum(map(stream.write, pieces))


def as_arpa(trained: Trainer) -> Iterable[bytes | memoryview]:
    lines = functools.partial(format_lines, spellings=trained.vocabulary.spellings)
    return arpa_text(trained.sizes, (trained.ngrams(n, lines) for n in range(1, trained.order + 1)))


def as_probing(trained: Trainer) -> list[memoryview]:
    orders = (trained.ngrams(n, lambda ngrams: ngrams) for n in range(1, trained.order + 1))
    return probing_pieces(trained.sizes, itertools.chain.from_iterable(orders), trained.vocabulary)


def as_compact(trained: Trainer) -> Iterable[memoryview]:
    """Unlike a file's, a trained model's n-grams have all their shorter forms, and a back-off of
    zero only if nothing follows them. So no table need be consulted to make the next."""

    def entries(ngrams: NGrams) -> tuple[Array, Array]:
        return ngram_keys(ngrams.words, 0, ngrams.words.shape[1]), value_bits(ngrams, trained.order)

    unigrams = np.concatenate([values for _, values in trained.ngrams(1, entries)])
    unigrams[:, PROBABILITY] &= ~SIGN
    unigrams[:END_ID, PROBABILITY] |= SIGN  # nothing precedes <unk> or <s>
    orders = [
        Order(size, trained.ngrams(n, entries)) for n, size in enumerate(trained.sizes[1:], 2)
    ]
    keys, ids = word_keys(trained.vocabulary)
    return compact_pieces(keys, ids, unigrams, orders or [Order(0, [])], trained.memory // 4)
