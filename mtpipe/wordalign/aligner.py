"""The word aligner, for Python callers and for the commands."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from mtpipe.errors import UserError, strings
from mtpipe.files import Block, StrPath, TextFile
from mtpipe.formats.bitext import BlockPairs, from_strings
from mtpipe.parallel import usable_cores
from mtpipe.text.unspaced import cut_pairs
from mtpipe.vocabulary import Vocabulary
from mtpipe.wordalign.corpus import Corpus
from mtpipe.wordalign.decoding import decode
from mtpipe.wordalign.dictionary import with_dictionary
from mtpipe.wordalign.estimate import estimate
from mtpipe.wordalign.forms import word_forms
from mtpipe.wordalign.lexicon import Entry, lexicon
from mtpipe.wordalign.linked import Linked
from mtpipe.wordalign.model import Model, load_model, save_model, untrained_model
from mtpipe.wordalign.posteriors import Batch, Scorer, new_scorer
from mtpipe.wordalign.settings import METHODS, WordAlignSettings
from mtpipe.wordalign.similarities import Comparer, Cosines
from mtpipe.wordalign.training import train

Pairs = Iterable[tuple[str, str]]
DEFAULTS = WordAlignSettings()


class Alignment(NamedTuple):
    links: list[tuple[int, int]]  # (source, target), counted from 0
    probabilities: list[float]
    score: float


class Job(NamedTuple):
    """A batch that is ready to be aligned."""

    batch: Batch
    vocabularies: tuple[Vocabulary, ...]
    scorer: Scorer
    first_line: int
    cosines: Cosines  # none without an encoder


class WordAligner:
    """A trained model, ready for use from any number of threads."""

    def __init__(self, model: Model, threads: int = 1, comparer: Comparer | None = None) -> None:
        self.model, self._comparer = model, comparer
        forms = tuple(word_forms(vocabulary.spellings) for vocabulary in model.vocabularies)
        self._weights = estimate(model.counts, forms, model.hyperparameters, threads)

    @classmethod
    def train(
        cls,
        pairs: Pairs,
        *,
        start: "WordAligner | None" = None,
        dictionary: StrPath | None = None,
        encoder: StrPath | None = None,
        method: str = DEFAULTS.method,
        sample: int | None = DEFAULTS.sample,
        segment: bool = DEFAULTS.segment,
        threads: int = 1,
    ) -> "WordAligner":
        """Learn from tokenised pairs, adding to what `start` knows, which stays as it is."""
        model = start.model if start else untrained_model(METHODS[method])
        model = model._replace(vocabularies=copy.deepcopy(model.vocabularies))
        if dictionary:
            model = with_dictionary(model, TextFile(dictionary))
        comparer = Comparer(encoder, threads) if encoder else None
        corpus = Corpus(_blocks(pairs, segment), model.vocabularies, threads)
        return cls(train(model, corpus, threads, sample, comparer=comparer), threads, comparer)

    @classmethod
    def load(cls, path: StrPath, threads: int = 1, encoder: StrPath | None = None) -> "WordAligner":
        return cls(load_model(path), threads, Comparer(encoder, threads) if encoder else None)

    def save(self, path: StrPath) -> None:
        save_model(self.model, path)

    def align(
        self,
        source: str,
        target: str,
        links: str = DEFAULTS.links,
        threshold: float = DEFAULTS.threshold,
        segment: bool = DEFAULTS.segment,
    ) -> Alignment:
        return next(self.align_all([(source, target)], links, threshold, segment))

    def align_all(
        self,
        pairs: Pairs,
        links: str = DEFAULTS.links,
        threshold: float = DEFAULTS.threshold,
        segment: bool = DEFAULTS.segment,
    ) -> Iterator[Alignment]:
        settings = WordAlignSettings(links=links, threshold=threshold)
        if fault := settings.fault():
            raise ValueError(fault)
        for job in map(self.block_job, _blocks(pairs, segment)):
            aligned = decode(job.scorer, job.batch, settings, job.cosines)
            found = [(i, j) for i, j in aligned.links.values.tolist()]
            probabilities, starts = aligned.probabilities.tolist(), aligned.links.starts.tolist()
            for start, end, score in zip(starts, starts[1:], aligned.scores.tolist()):
                yield Alignment(found[start:end], probabilities[start:end], score)

    def lexicon(self, pairs: Pairs, min_count: int = 1, top: int | None = None) -> Iterator[Entry]:
        """The words that are linked in these pairs, with their probabilities."""
        corpus = Corpus(_blocks(pairs, DEFAULTS.segment), (Vocabulary(), Vocabulary()))
        parts = (
            Linked(
                *job.batch,
                decode(job.scorer, job.batch, DEFAULTS, job.cosines).links,
                job.first_line,
            )
            for job in self.corpus_jobs(corpus)
        )
        return lexicon(parts, corpus.vocabularies, min_count, top)

    def block_job(self, blocks: tuple[Block, ...]) -> Job:
        """New text gets vocabularies of its own, so that a long stream takes no more memory."""
        vocabularies = Vocabulary(), Vocabulary()
        batch = Batch(*(words.encode(block.data) for words, block in zip(vocabularies, blocks)))
        return self._job(batch, vocabularies, self.scorer(vocabularies), blocks[0].first_line)

    def corpus_jobs(self, corpus: Corpus, threads: int = 1) -> Iterator[Job]:
        scorer, line = self.scorer(corpus.vocabularies, threads), 1
        for batch in corpus:
            yield self._job(batch, corpus.vocabularies, scorer, line)
            line += batch.source.rows

    def _job(
        self, batch: Batch, vocabularies: tuple[Vocabulary, ...], scorer: Scorer, line: int
    ) -> Job:
        cosines = self._comparer.cosines(batch, vocabularies) if self._comparer else ()
        return Job(batch, vocabularies, scorer, line, cosines)

    def scorer(self, vocabularies: tuple[Vocabulary, ...], threads: int = 1) -> Scorer:
        forms = [word_forms(words.spellings) for words in vocabularies]
        return new_scorer(self._weights, forms, threads)


def _blocks(pairs: Pairs, segment: bool) -> BlockPairs:
    return cut_pairs(from_strings(pairs)) if segment else from_strings(pairs)


Aligner = WordAligner  # the name under which the first release documented it


def align_words(
    sources: Iterable[str],
    targets: Iterable[str],
    *,
    dictionary: StrPath | None = None,
    encoder: StrPath | None = None,
    threads: int | None = None,
    **settings: Any,
) -> list[Alignment]:
    """Train on tokenised sentence pairs, and link their words.

    `settings` are the fields of WordAlignSettings.
    """
    chosen = WordAlignSettings(**settings)
    if fault := chosen.fault():
        raise UserError(fault)
    sources, targets = strings(sources, "sources"), strings(targets, "targets")
    if len(sources) != len(targets):
        sizes = f"there are {len(sources)} sources and {len(targets)} targets"
        raise UserError(f"{sizes}; give one translation for each sentence")
    aligner = WordAligner.train(
        zip(sources, targets),
        dictionary=dictionary,
        encoder=encoder,
        method=chosen.method,
        sample=chosen.sample,
        segment=chosen.segment,
        threads=threads or usable_cores(),
    )
    return list(
        aligner.align_all(zip(sources, targets), chosen.links, chosen.threshold, chosen.segment)
    )
