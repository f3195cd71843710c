"""mt-translate's own translations of lines, with the engine's explanation of each sentence."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mtpipe.documents.matches import MIN_MATCH
from mtpipe.documents.segments import text_of
from mtpipe.files import TextFile
from mtpipe.system.context import consecutive
from mtpipe.system.engines.explanation import Explanation
from mtpipe.system.translator import Result, Translator


class ExplainedLine(NamedTuple):
    source: str
    translation: str
    sentences: list[Explanation]  # none if the engine had no part in it; several for a long line

    @classmethod
    def of(cls, line: str, result: Result) -> "ExplainedLine":
        explanations = [found.explanation for _, found in result.sentences if found.explanation]
        return cls(line, text_of(result.segment), explanations)


class Explainer:
    def __init__(
        self,
        system: Path,
        threads: int,
        glossaries: Iterable[TextFile] = (),
        memories: Iterable[TextFile] = (),
        allow_tokenizer: bool = False,
        min_match: int = MIN_MATCH,
    ) -> None:
        self._translator = Translator(
            system, threads, glossaries, memories, allow_tokenizer, min_match
        )

    def explain(self, lines: Sequence[str], previous: str = "") -> Iterator[ExplainedLine]:
        requests = consecutive(lines, first=previous)
        return map(ExplainedLine.of, lines, self._translator.results(requests, explain=True))


def explain_first(translator: Translator, file: TextFile, lines: int) -> Iterator[ExplainedLine]:
    """All the file's lines, of which at least so many have their explanations."""
    for block in translator.line_results(file, lines):
        yield from (ExplainedLine.of(*pair) for pair in block)
