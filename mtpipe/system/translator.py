"""Translating with a system folder."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from mtpipe.documents.segments import LETTER, Segment, text_of
from mtpipe.errors import BadLine, strings
from mtpipe.files import Block, TextFile, join_lines
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress
from mtpipe.system.description import open_system
from mtpipe.system.drafts import Drafter, Request
from mtpipe.system.engines.engine import Engine, Sentence, Translation
from mtpipe.system.engines.loading import load_engine
from mtpipe.system.journal import digest
from mtpipe.system.markup.verbatim import numbers_differ
from mtpipe.system.spelling import decode
from mtpipe.system.terms import Glossary, Memory, read_pairs
from mtpipe.text.escapes import unescape
from mtpipe.text.whitespace import one_line


class Result(NamedTuple):
    segment: Segment
    unknown: list[str]
    sentences: list[tuple[Sentence, Translation]]  # what the engine was given, and gave


class Translator:
    """A system, with glossaries and memories. It may be called from several threads."""

    def __init__(
        self,
        folder: Path,
        threads: int = 1,
        glossaries: Iterable[TextFile] = (),
        memories: Iterable[TextFile] = (),
        allow_tokenizer: bool = False,
    ) -> None:
        self.folder, self._threads = folder, threads
        self.description = open_system(folder, allow_tokenizer)
        self.languages = self.description.source, self.description.target
        self._terms = list(read_pairs(glossaries, self.languages))
        self._memory = list(read_pairs(memories, self.languages))

    # Both are made on first use, so that a run with nothing left to do ends at once.
    @cached_property
    def engine(self) -> Engine:
        return load_engine(self.folder, self.description, self._threads)

    @cached_property
    def drafter(self) -> Drafter:
        return Drafter(self.folder, self.description, Glossary(self._terms), Memory(self._memory))

    def loaded(self) -> "Translator":
        _ = self.drafter, self.engine
        return self

    def fingerprint(self) -> str:
        """Changes whenever the translations may. Models are too large to read for this."""
        files = [(path, path.stat()) for path in sorted(self.folder.rglob("*")) if path.is_file()]
        stamps = [(path.name, status.st_size, status.st_mtime_ns) for path, status in files]
        return digest(ascii((stamps, self._terms, self._memory)).encode())

    def translate(self, texts: Iterable[str], split: bool = False) -> list[str]:
        """A translation for each text. With `split`, a text may be a paragraph."""
        requests = (Request([text], split) for text in strings(texts, "texts"))
        batches = list(_batches(requests, self.loaded().engine.batch_bytes))
        threads = min(len(batches), self.engine.callers) or 1
        results = ordered_map(self._translate_batch, batches, threads)
        return [text_of(result.segment) for batch in results for result in batch]

    def results(self, requests: Iterable[Request], explain: bool = False) -> Iterator[Result]:
        batches = _batches(requests, self.loaded().engine.batch_bytes)
        translate = partial(self._translate_batch, explain=explain)
        for results in ordered_map(translate, batches, self.engine.callers):
            yield from results

    def translate_lines(self, file: TextFile, unknown: Counter[str]) -> Iterator[bytes]:
        """A line for each line, as soon as it arrives. Counts the `unknown` words."""

        def translate(block: Block) -> list[Result]:
            lines = list(map(self.tidy, block.lines()))
            try:
                return self._translate_batch([Request([line]) for line in lines])
            except BadLine as error:
                filled = [n for n, line in enumerate(lines, block.first_line) if line]
                raise file.error(str(error), filled[min(error.index, len(filled) - 1)]) from None

        blocks = file.blocks(self.loaded().engine.batch_bytes)
        batches = ordered_map(translate, blocks, self.engine.callers)
        for results in progress(batches, "translating", "blocks"):
            unknown.update(word for result in results for word in result.unknown)
            yield join_lines(text_of(result.segment) for result in results)

    def tidy(self, line: str) -> str:
        """On a line of a corpus, white space means nothing, unless each character is a token."""
        if self.description.prepare == "none":
            return line.strip(" \t")
        return one_line(line) if self.drafter.standard else line

    def _translate_batch(self, requests: Sequence[Request], explain: bool = False) -> list[Result]:
        """Numbers are forced only where they went wrong, since phrases round them are of use."""
        results = self._attempt(requests, False, explain)
        again = [
            n
            for n, (request, result) in enumerate(zip(requests, results))
            if self.drafter.standard
            and numbers_differ(text_of(request.segment), text_of(result.segment))
        ]
        for n, result in zip(again, self._attempt([requests[n] for n in again], True, explain)):
            results[n] = result
        return results

    def _attempt(
        self, requests: Sequence[Request], force_numbers: bool, explain: bool
    ) -> list[Result]:
        drafts = self.drafter.prepare(requests, force_numbers)
        sentences = [prepared.sentence for draft in drafts for prepared in draft.prepared]
        translate = self.engine.explain if explain else self.engine.translate
        translations = translate(sentences) if sentences else []
        results, waiting = [], iter(translations)
        for draft, segment in zip(drafts, self.drafter.restore(drafts, translations)):
            own = [(prepared, next(waiting)) for prepared in draft.prepared]
            words = (unescape(decode(p.tokens[i])) for p, found in own for i in found.unknown)
            pairs = [(prepared.sentence, found) for prepared, found in own]
            results.append(Result(segment, list(filter(LETTER.search, words)), pairs))
        return results


def _batches(requests: Iterable[Request], size: int) -> Iterator[list[Request]]:
    batch, filled = [], 0
    for request in requests:
        batch.append(request)
        filled += len(text_of(request.segment)) + 1
        if filled >= size:
            yield batch
            batch, filled = [], 0
    if batch:
        yield batch
