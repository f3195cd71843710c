"""The word aligner, for Python callers and for the commands."""

import copy
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from mtpipe.files import Block, StrPath, TextFile
from mtpipe.formats.bitext import from_strings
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
from mtpipe.wordalign.settings import LINK_CHOICES, THRESHOLD, Decoding, Settings
from mtpipe.wordalign.training import train

Pairs = Iterable[tuple[str, str]]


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


class Aligner:
    """A trained model, ready for use from any number of threads."""

    def __init__(self, model: Model, threads: int = 1) -> None:
        self.model = model
        forms = tuple(word_forms(vocabulary.spellings) for vocabulary in model.vocabularies)
        self._weights = estimate(model.counts, forms, model.settings, threads)

    @classmethod
    def train(
        cls,
        pairs: Pairs,
        *,
        start: "Aligner | None" = None,
        dictionary: StrPath | None = None,
        sample: int | None = None,
        threads: int = 1,
    ) -> "Aligner":
        """Learn from tokenised pairs, adding to what `start` knows, which stays as it is."""
        model = start.model if start else untrained_model(Settings())
        model = model._replace(vocabularies=copy.deepcopy(model.vocabularies))
        if dictionary:
            model = with_dictionary(model, TextFile(dictionary))
        corpus = Corpus(from_strings(pairs), model.vocabularies, threads)
        return cls(train(model, corpus, threads, sample), threads)

    @classmethod
    def load(cls, path: StrPath, threads: int = 1) -> "Aligner":
        return cls(load_model(path), threads)

    def save(self, path: StrPath) -> None:
        save_model(self.model, path)

    def align(
        self, source: str, target: str, links: str = "posterior", threshold: float = THRESHOLD
    ) -> Alignment:
        return next(self.align_all([(source, target)], links, threshold))

    def align_all(
        self, pairs: Pairs, links: str = "posterior", threshold: float = THRESHOLD
    ) -> Iterator[Alignment]:
        if links not in LINK_CHOICES or not 0 < threshold <= 1:
            raise ValueError(f"links must be one of {LINK_CHOICES}, and threshold a probability")
        for job in map(self.block_job, from_strings(pairs)):
            aligned = decode(job.scorer, job.batch, Decoding(links, threshold))
            found = [(i, j) for i, j in aligned.links.values.tolist()]
            probabilities, starts = aligned.probabilities.tolist(), aligned.links.starts.tolist()
            for start, end, score in zip(starts, starts[1:], aligned.scores.tolist()):
                yield Alignment(found[start:end], probabilities[start:end], score)

    def lexicon(self, pairs: Pairs, min_count: int = 1, top: int | None = None) -> Iterator[Entry]:
        """The words that are linked in these pairs, with their probabilities."""
        corpus = Corpus(from_strings(pairs), (Vocabulary(), Vocabulary()))
        parts = (
            Linked(*job.batch, decode(job.scorer, job.batch, Decoding()).links, job.first_line)
            for job in self.corpus_jobs(corpus)
        )
        return lexicon(parts, corpus.vocabularies, min_count, top)

    def block_job(self, blocks: tuple[Block, ...]) -> Job:
        """New text gets vocabularies of its own, so that a long stream takes no more memory."""
        vocabularies = Vocabulary(), Vocabulary()
        batch = Batch(*(words.encode(block.data) for words, block in zip(vocabularies, blocks)))
        return Job(batch, vocabularies, self.scorer(vocabularies), blocks[0].first_line)

    def corpus_jobs(self, corpus: Corpus, threads: int = 1) -> Iterator[Job]:
        scorer, line = self.scorer(corpus.vocabularies, threads), 1
        for batch in corpus:
            yield Job(batch, corpus.vocabularies, scorer, line)
            line += batch.source.rows

    def scorer(self, vocabularies: tuple[Vocabulary, ...], threads: int = 1) -> Scorer:
        forms = [word_forms(words.spellings) for words in vocabularies]
        return new_scorer(self._weights, forms, threads)
