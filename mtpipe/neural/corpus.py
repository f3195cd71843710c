"""Training text: reading it, holding some out, and turning it into numbers."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import TextFile, parallel_lines
from mtpipe.neural.card import Card
from mtpipe.neural.context import Reader, alone, thinned
from mtpipe.neural.factors import check_factors, surface
from mtpipe.neural.settings import MAX_LENGTH, Recipe, Shape
from mtpipe.neural.vocabulary import END, UNKNOWN, Vocabulary
from mtpipe.progress import log
from mtpipe.ragged import Array, Ragged, concatenate

HELD_OUT, HELD_SHARE = 1000, 20  # at most so many lines, and one in so many
CHUNK_LINES = 10_000


class Text(NamedTuple):
    sources: list[str]  # all empty for a language model
    targets: list[str]

    def digest(self) -> str:
        digest = hashlib.sha256()
        for line in self.sources + self.targets:
            digest.update(line.encode() + b"\n")
        return digest.hexdigest()

    def take(self, rows: list[int]) -> "Text":
        return Text(*([side[row] for row in rows] for side in self))

    def without(self, source_factors: int, target_factors: int) -> "Text":
        sides = zip(self, (source_factors, target_factors))
        return Text(*([surface(line, count) for line in side] for side, count in sides))


class Corpus(NamedTuple):
    sources: Ragged
    targets: Ragged

    def source_lengths(self) -> Array:
        """Without the context, which follows the end."""
        return np.flatnonzero(self.sources.values == END) + 1 - self.sources.starts[:-1]

    def within(self, pieces: int) -> Array:
        """The rows with no more pieces on either side, not counting the end."""
        lengths = np.maximum(self.source_lengths(), self.targets.lengths()) - 1
        return np.flatnonzero(lengths <= pieces)


def read_text(
    files: Sequence[TextFile], factors: Sequence[int] = (), context: bool = False
) -> Text:
    """From a source and a target file, or a language model's one. Pairs with an empty side go."""
    text, with_context = Text([], []), Reader(context, sum(factors[:1]))
    for number, lines in enumerate(parallel_lines(*files), 1):
        for file, line, count in zip(files, lines, factors):
            check_factors([line], count, file, number)
        source = with_context(lines[0]) if len(lines) > 1 else ""
        if all(line.strip(" \t") for line in lines):
            text.sources.append(source)
            text.targets.append(lines[-1])
    if not text.targets:
        raise files[-1].error("has no line with words on every side, so there is nothing to learn")
    return text


def hold_out(text: Text) -> tuple[Text, Text]:
    """Training and dev text. A text of a few lines has to serve as both."""
    step = max(len(text.targets) // HELD_OUT, HELD_SHARE)
    if len(text.targets) < step:
        return text, text
    kept = ([line for n, line in enumerate(side, 1) if n % step] for side in text)
    return Text(*kept), Text(*(side[step - 1 :: step] for side in text))


def encode(text: Text, vocabulary: Vocabulary) -> Corpus:
    sides = []
    for lines, rows in zip(text, (vocabulary.sources, vocabulary.targets)):
        chunks = (lines[start : start + CHUNK_LINES] for start in range(0, len(lines), CHUNK_LINES))
        sides.append(concatenate([rows(chunk) for chunk in chunks]))
    return Corpus(*sides)


def prepare(
    text: Text, shape: Shape, recipe: Recipe, card: Card | None
) -> tuple[Card, Text, Corpus]:
    """The card, unless there is one, and the pairs that are short enough to train on."""
    read = text.without(0, recipe.target_factors)
    sizes = recipe.subwords, recipe.source_factors
    vocabulary = card.vocabulary if card else Vocabulary.learn(*read, *sizes)
    corpus = encode(read._replace(sources=thinned(read.sources)), vocabulary)
    kept = corpus.within(recipe.max_length)
    if not len(kept):
        raise UserError("every line is longer than --max-length; put one sentence on each line")
    if dropped := len(text.targets) - len(kept):
        log.warning("leaving out %d lines that are over --max-length", dropped)
    corpus = Corpus(corpus.sources.take(kept), corpus.targets.take(kept))
    longest = int(np.quantile(lengths := corpus.source_lengths(), 0.999, method="higher"))
    ratio = round(len(corpus.targets.values) / int(lengths.sum()), 3)
    text = text._replace(sources=alone(text.sources))
    return card or Card(shape, vocabulary, longest, ratio), text.take(kept.tolist()), corpus


def writable(text: Text, vocabulary: Vocabulary, target_factors: int) -> Text:
    """The pairs whose targets a trained model can spell. Others would teach it to skip words."""
    targets = text.without(0, target_factors).targets
    kept = [row for row, line in enumerate(targets) if UNKNOWN not in vocabulary.target(line)]
    if not kept:
        raise UserError("the base model can write none of the target lines; is it their language?")
    if dropped := len(text.targets) - len(kept):
        log.warning("leaving out %d lines with pieces that the base model cannot write", dropped)
    return text.take(kept)


def scorable(dev: Text, vocabulary: Vocabulary) -> Text:
    """Memory grows with the square of a line, so one huge line would end every checkpoint."""
    kept = encode(dev, vocabulary).within(MAX_LENGTH).tolist()
    if not kept:
        raise UserError(f"every dev line is over {MAX_LENGTH} pieces; put one sentence on each")
    if dropped := len(dev.targets) - len(kept):
        log.warning("leaving out %d dev lines that are over %d pieces", dropped, MAX_LENGTH)
    return dev.take(kept)
