"""mt-translate's own translator, with an engine that explains each sentence as it translates it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from mtpipe.files import TextFile
from mtpipe.formats.segments import text_of
from mtpipe.report.explanation import Explanation
from mtpipe.report.phrase_based import PhraseExplainer
from mtpipe.system.drafts import Request
from mtpipe.system.engine import Engine, Sentence, Translation
from mtpipe.system.phrase_engine import PhraseEngine
from mtpipe.system.spelling import decode
from mtpipe.system.translator import Translator
from mtpipe.text.escapes import unescape

Shown = Callable[[bytes], str]  # tokens, as they are shown


class ExplainedLine(NamedTuple):
    source: str
    translation: str
    sentences: list[Explanation]  # none if the engine had no part in it; several for a long line


def explaining_engine(engine: Engine, shown: Shown) -> Engine:
    """How each kind of system is explained. It must translate just as `engine` does."""
    if isinstance(engine, PhraseEngine):
        return PhraseExplainer(engine, shown)
    return LinkExplainer(engine, shown)


class LinkExplainer:
    """Any engine can show its word links."""

    def __init__(self, engine: Engine, shown: Shown) -> None:
        self._engine, self._shown = engine, shown
        self.batch_bytes, self.callers = engine.batch_bytes, engine.callers

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        linked = [sentence._replace(linked=True) for sentence in sentences]
        return list(map(self._explained, sentences, self._engine.translate(linked)))

    def _explained(self, sentence: Sentence, translation: Translation) -> Translation:
        source, target = (list(map(self._shown, own.words)) for own in (sentence, translation))
        explanation = Explanation(source, target, translation.links, translation.unknown)
        return translation._replace(explanation=explanation)


class Explainer:
    def __init__(
        self,
        system: Path,
        threads: int,
        glossaries: Iterable[TextFile] = (),
        memories: Iterable[TextFile] = (),
    ) -> None:
        self._translator = translator = Translator(system, threads, glossaries, memories)
        self._escaped = translator.description.prepare == "standard"
        translator.engine = explaining_engine(translator.engine, self._shown)

    def _shown(self, tokens: bytes) -> str:
        return unescape(decode(tokens)) if self._escaped else decode(tokens)

    def explain(self, lines: Sequence[str]) -> Iterator[ExplainedLine]:
        requests = (Request([self._translator.tidy(line)]) for line in lines)
        for line, result in zip(lines, self._translator.results(requests)):
            explanations = [translation.explanation for _, translation in result.sentences]
            yield ExplainedLine(line, text_of(result.segment), explanations)
