"""Translating with a system folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from mtpipe.documents.matches import EXACT, LOWEST_MATCH, MIN_MATCH
from mtpipe.documents.segments import text_of
from mtpipe.errors import BadLine, UserError, strings
from mtpipe.files import Block, TextFile, join_lines
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.system.assisting import assisted_drafter
from mtpipe.system.context import consecutive
from mtpipe.system.description import open_system
from mtpipe.system.drafts import Drafter, Request
from mtpipe.system.engines.engine import Engine, Sentence, Translation
from mtpipe.system.engines.loading import load_engine
from mtpipe.system.journal import digest
from mtpipe.system.learning.file import Lesson
from mtpipe.system.learning.lessons import MAX_CHARACTERS, Lessons, check_writable, taught_pairs
from mtpipe.system.memory.reading import read_entries, read_pairs
from mtpipe.system.memory.store import Memory
from mtpipe.system.sentences.layers import RawTextLayer, TextLayer
from mtpipe.system.translating import Candidate, candidates_of, results_of
from mtpipe.system.translating import Result as Result

if TYPE_CHECKING:
    from mtpipe.system.completing import Completer
    from mtpipe.system.learning.teacher import Teacher

R = TypeVar("R")

_EXTERNAL_BATCH_BYTES = 1 << 17  # a user's tokeniser or tagger is started for each batch
_MOST_CANDIDATES = 10_000


class Translator:
    """A system, with its lessons, glossaries and memories. Several threads may call it."""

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
        self._lessons = Lessons(folder, self._aligned, self._hold)

    # These are made on first use, so that a run with nothing left to do ends at once.
    @cached_property
    def engine(self) -> Engine:
        return load_engine(self.folder, self.description, self._threads)

    @cached_property
    def _layer(self) -> TextLayer:
        if self.description.recipe == "pretrained":
            from mtpipe.system.sentences.pretrained import PretrainedLayer

            return PretrainedLayer(self.folder, self.description, self._translate_sentences)
        if self.description.prepare == "standard":
            return RawTextLayer(self.folder, self.description, self._translate_sentences)
        return TextLayer(self.description)

    @cached_property
    def _entries(self) -> Memory:
        """Those of the memories, and then the lessons."""
        return Memory(self._memory)

    @cached_property
    def drafter(self) -> Drafter:
        return self._drafter_with(self._entries)

    def _drafter_with(self, memory: Memory) -> Drafter:
        system = self.folder, self.languages, self._layer, lambda: self.engine
        return assisted_drafter(*system, self._terms, memory, self._min_match)

    @cached_property
    def _teacher(self) -> "Teacher | None":
        """None if the system has no phrase side."""
        if (phrases := getattr(self.engine, "phrases", None)) is None:
            return None
        from mtpipe.system.learning.teacher import Teacher

        return Teacher(self.folder, self.description, self._layer, phrases)

    @property
    def _batch_bytes(self) -> int:
        size = self.loaded().engine.batch_bytes
        return max(size, _EXTERNAL_BATCH_BYTES) if self.description.commands else size

    def loaded(self) -> "Translator":
        _ = self.drafter, self.engine
        self._lessons.refresh()
        return self

    def learn(self, pairs: Iterable[tuple[str, str]]) -> int:
        """Teach sources with their translations, and return how many. They are saved at once."""
        return self.loaded()._lessons.learn(pairs)

    def forget(self, sources: Iterable[str]) -> int:
        """Drop the lessons with these sources, and return how many there were."""
        return self.loaded()._lessons.forget(sources)

    def lessons(self) -> list[tuple[str, str]]:
        """What was taught, oldest first."""
        return taught_pairs(self.folder)

    def check_can_learn(self) -> None:
        check_writable(self.folder)

    @property
    def has_phrases(self) -> bool:
        """Without a phrase side, lessons are only a memory, and a prefix steers no search."""
        return self._teacher is not None

    def _aligned(self, lessons: list[Lesson]) -> Iterable[Lesson]:
        return self._teacher.aligned(lessons) if self._teacher else lessons

    def _hold(self, lessons: dict[str, Lesson], only: bool) -> None:
        memory = Memory(self._memory) if only else self._entries
        for lesson in lessons.values():
            memory.add(lesson.source, lesson.target)
        if only:
            self._entries, self.drafter = memory, self._drafter_with(memory)
        if self._teacher:
            self._teacher.hold(lessons, only)

    def fingerprint(self) -> str:
        """Changes whenever the translations may. Models are too large to read for this."""
        files = [(path, path.stat()) for path in sorted(self.folder.rglob("*")) if path.is_file()]
        stamps = [(path.name, status.st_size, status.st_mtime_ns) for path, status in files]
        return digest(ascii((stamps, self._terms, self._memory, self._min_match)).encode())

    def translate(self, texts: Iterable[str], split: bool = False) -> list[str]:
        """A translation for each text. With `split`, a text may be a paragraph."""
        requests = list(consecutive(strings(texts, "texts"), split))
        return [text_of(result.segment) for result in self._map(self._translate_batch, requests)]

    def n_best(self, texts: Iterable[str], n: int = 10) -> list[list[Candidate]]:
        """For each text, up to n different translations, best first."""
        if not 1 <= n <= _MOST_CANDIDATES:
            raise UserError(f"n is {n}; it must be from 1 to {_MOST_CANDIDATES:,}")
        requests = list(consecutive(strings(texts, "texts")))
        return self._map(partial(self._n_best_batch, n=n), requests)

    def complete(self, text: str, prefix: str) -> str:
        """A translation of one sentence that starts with the prefix, which may end in mid-word."""
        from mtpipe.system.completing import spliced

        if max(map(len, strings([text, prefix], "text and prefix"))) > MAX_CHARACTERS:
            raise UserError(f"only a sentence of up to {MAX_CHARACTERS:,} characters is completed")
        [usual] = self.translate([text])
        if usual.startswith(prefix):
            return usual
        return spliced(prefix, self._completer and self._completer.steered(text, prefix) or usual)

    @cached_property
    def _completer(self) -> "Completer | None":
        from mtpipe.system.completing import Completer

        if not self._teacher:
            return None
        engine = self.engine if self.description.subwords else self._teacher.engine
        return Completer(self._drafter_with(Memory()), engine, self._teacher)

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

        size = self._batch_bytes

        def blocks() -> Iterator[tuple[Block, list[str], str]]:
            """Each with its lines, and the line before them."""
            lines = [""]
            for block in file.blocks(size):
                previous, lines = lines[-1], block.lines()
                if self.description.prepare == "none":
                    lines = [line.strip(" \t") for line in lines]
                yield block, lines, previous

        def translate(work: tuple[Block, list[str], str]) -> list[tuple[str, Result]]:
            block, lines, previous = work
            try:
                requests = list(consecutive(lines, first=previous))
                results = self._translate_batch(requests, block.first_line <= explain)
                return list(zip(block.lines(), results))
            except BadLine as error:
                filled = [n for n, line in enumerate(lines, block.first_line) if line]
                raise file.error(str(error), filled[min(error.index, len(filled) - 1)]) from None

        batches = ordered_map(translate, blocks(), self.engine.callers)
        yield from progress(batches, "translating", "blocks")

    def _translate_sentences(self, sentences: Sequence[Sentence]) -> list[Translation]:
        return self.engine.translate(sentences) if sentences else []

    def _translate_batch(self, requests: Sequence[Request], explain: bool = False) -> list[Result]:
        self._lessons.refresh()
        return results_of(requests, self.drafter, self.engine, explain)

    def _n_best_batch(self, requests: Sequence[Request], n: int) -> list[list[Candidate]]:
        return candidates_of(requests, self.drafter, self.engine, n)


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
