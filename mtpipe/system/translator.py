"""Translating with a system folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from mtpipe.documents.matches import EXACT, LOWEST_MATCH, MIN_MATCH, Match
from mtpipe.documents.segments import LETTER, Segment, text_of
from mtpipe.errors import BadLine, UserError, strings
from mtpipe.files import Block, TextFile, join_lines
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.system.assisting import assisted_drafter
from mtpipe.system.description import open_system
from mtpipe.system.drafts import Drafter, Request
from mtpipe.system.engines.engine import Engine, Sentence, Translation
from mtpipe.system.engines.loading import load_engine
from mtpipe.system.journal import digest
from mtpipe.system.memory.reading import read_entries, read_pairs
from mtpipe.system.memory.store import Memory
from mtpipe.system.sentences.layers import RawTextLayer, TextLayer

R = TypeVar("R")

_EXTERNAL_BATCH_BYTES = 1 << 17  # a user's tokeniser is started for each batch
_MOST_CANDIDATES = 10_000


class Candidate(NamedTuple):
    text: str
    score: float  # the model's; higher is better


class Result(NamedTuple):
    segment: Segment
    unknown: list[str]
    sentences: list[tuple[Sentence, Translation]]  # what the engine was given, and gave
    match: Match | None = None  # from a memory
    words: Mapping[str, int] = {}  # the source's, by where they came from; only with a memory


class Translator:
    """A system, with glossaries and memories. It may be called from several threads."""

    def __init__(
        self,
        folder: Path,
        threads: int = 1,
        glossaries: Iterable[TextFile] = (),
        memories: Iterable[TextFile] = (),
        allow_tokenizer: bool = False,
        min_match: int = MIN_MATCH,
    ) -> None:
        if not LOWEST_MATCH <= min_match <= EXACT:
            raise UserError(f"min_match is {min_match}; it must be from {LOWEST_MATCH} to {EXACT}")
        self.folder, self._threads, self._min_match = folder, threads, min_match
        self.description = open_system(folder, allow_tokenizer)
        self.languages = self.description.source, self.description.target
        self._terms = list(read_pairs(glossaries, self.languages))
        self._memory = list(read_entries(memories, self.languages))

    # Both are made on first use, so that a run with nothing left to do ends at once.
    @cached_property
    def engine(self) -> Engine:
        return load_engine(self.folder, self.description, self._threads)

    @cached_property
    def drafter(self) -> Drafter:
        layer: TextLayer
        if self.description.recipe == "pretrained":
            from mtpipe.system.sentences.pretrained import PretrainedLayer

            layer = PretrainedLayer(self.folder, self.description, self._translate_sentences)
        elif self.description.prepare == "standard":
            layer = RawTextLayer(self.folder, self.description, self._translate_sentences)
        else:
            layer = TextLayer(self.description)
        given = self._terms, Memory(self._memory), self._min_match
        return assisted_drafter(self.folder, self.languages, layer, lambda: self.engine, *given)

    @property
    def _batch_bytes(self) -> int:
        size = self.loaded().engine.batch_bytes
        return max(size, _EXTERNAL_BATCH_BYTES) if self.description.source_tokenizer else size

    def loaded(self) -> "Translator":
        _ = self.drafter, self.engine
        return self

    def fingerprint(self) -> str:
        """Changes whenever the translations may. Models are too large to read for this."""
        files = [(path, path.stat()) for path in sorted(self.folder.rglob("*")) if path.is_file()]
        stamps = [(path.name, status.st_size, status.st_mtime_ns) for path, status in files]
        return digest(ascii((stamps, self._terms, self._memory, self._min_match)).encode())

    def translate(self, texts: Iterable[str], split: bool = False) -> list[str]:
        """A translation for each text. With `split`, a text may be a paragraph."""
        requests = [Request([text], split) for text in strings(texts, "texts")]
        return [text_of(result.segment) for result in self._map(self._translate_batch, requests)]

    def n_best(self, texts: Iterable[str], n: int = 10) -> list[list[Candidate]]:
        """For each text, up to n different translations, best first."""
        if not 1 <= n <= _MOST_CANDIDATES:
            raise UserError(f"n is {n}; it must be from 1 to {_MOST_CANDIDATES:,}")
        requests = [Request([text]) for text in strings(texts, "texts")]
        return self._map(partial(self._n_best_batch, n=n), requests)

    def _map(self, work: Callable[[list[Request]], list[R]], requests: list[Request]) -> list[R]:
        """A short call starts no threads."""
        batches = list(in_batches(requests, self._batch_bytes))
        threads = min(len(batches), self.engine.callers) or 1
        return [result for batch in ordered_map(work, batches, threads) for result in batch]

    def results(self, requests: Iterable[Request], explain: bool = False) -> Iterator[Result]:
        batches = in_batches(requests, self._batch_bytes)
        translate = partial(self._translate_batch, explain=explain)
        for results in ordered_map(translate, batches, self.engine.callers):
            yield from results

    def translate_lines(
        self, file: TextFile, unknown: Counter[str], words: Counter[str] | None = None
    ) -> Iterator[bytes]:
        """A line for each line, as soon as it arrives. Counts the `unknown` words, and all."""
        for block in self.line_results(file):
            unknown.update(word for _, result in block for word in result.unknown)
            for _, result in block:
                if words is not None and result.words:
                    words.update(result.words)
            yield join_lines(text_of(result.segment) for _, result in block)

    def line_results(self, file: TextFile, explain: int = 0) -> Iterator[list[tuple[str, Result]]]:
        """Blocks of lines with their results. At least the first `explain` are explained."""

        def translate(block: Block) -> list[tuple[str, Result]]:
            lines = block.lines()
            if self.description.prepare == "none":
                lines = [line.strip(" \t") for line in lines]
            try:
                requests = [Request([line]) for line in lines]
                results = self._translate_batch(requests, block.first_line <= explain)
                return list(zip(block.lines(), results))
            except BadLine as error:
                filled = [n for n, line in enumerate(lines, block.first_line) if line]
                raise file.error(str(error), filled[min(error.index, len(filled) - 1)]) from None

        blocks = file.blocks(self._batch_bytes)
        batches = ordered_map(translate, blocks, self.engine.callers)
        yield from progress(batches, "translating", "blocks")

    def _translate_sentences(self, sentences: Sequence[Sentence]) -> list[Translation]:
        return self.engine.translate(sentences) if sentences else []

    def _translate_batch(self, requests: Sequence[Request], explain: bool = False) -> list[Result]:
        drafts = self.drafter.prepare(requests)
        sentences = [prepared.sentence for draft in drafts for prepared in draft.prepared]
        translate = self.engine.explain if explain and sentences else self._translate_sentences
        results, waiting = [], iter(translate(sentences))
        for draft in drafts:
            own = list(islice(waiting, len(draft.prepared)))
            pairs = list(zip(draft.prepared, own))
            words = (prepared.forms[i] for prepared, found in pairs for i in found.unknown)
            given = [(prepared.sentence, found) for prepared, found in pairs]
            segment, match, counts, repaired = self.drafter.outcome(draft, own)
            unknown = list(filter(LETTER.search, [*words, *repaired]))
            results.append(Result(segment, unknown, given, match, counts))
        return results

    def _n_best_batch(self, requests: Sequence[Request], n: int) -> list[list[Candidate]]:
        lists = []
        for draft in self.drafter.prepare(requests, repair=False):
            sentences = [prepared.sentence for prepared in draft.prepared]
            scores: dict[str, float] = {}
            for own in _best_combinations(self.engine.n_best(sentences, n) if sentences else [], n):
                scores.setdefault(text_of(self.drafter.restore(draft, own)), _score(own))
            lists.append([Candidate(*pair) for pair in scores.items()])
        return lists


def _best_combinations(lists: list[list[Translation]], n: int) -> list[list[Translation]]:
    """The n best ways to take one translation from each list."""
    best: list[list[Translation]] = [[]]
    for choices in lists:
        # The i-th with the j-th has i * j combinations at least as good.
        longer = [[*own, one] for i, own in enumerate(best, 1) for one in choices[: n // i]]
        best = sorted(longer, key=_score, reverse=True)[:n]
    return best


def _score(translations: list[Translation]) -> float:
    return sum([translation.score for translation in translations], 0.0)


def in_batches(requests: Iterable[Request], size: int) -> Iterator[list[Request]]:
    batch, filled = [], 0
    for request in requests:
        batch.append(request)
        filled += len(text_of(request.segment)) + 1
        if filled >= size:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch
