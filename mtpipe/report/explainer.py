"""mt-translate's own translator, with an engine that explains each sentence as it translates it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mtpipe.documents.segments import text_of
from mtpipe.files import TextFile
from mtpipe.report.explanation import Explanation
from mtpipe.system.description import Description
from mtpipe.system.drafts import Request
from mtpipe.system.engines.engine import Engine
from mtpipe.system.spelling import decode
from mtpipe.system.translator import Translator
from mtpipe.text.escapes import unescape

Shown = Callable[[bytes], str]  # tokens, as they are shown


class ExplainedLine(NamedTuple):
    source: str
    translation: str
    sentences: list[Explanation]  # none if the engine had no part in it; several for a long line


def explaining_engine(engine: Any, description: Description, shown: Shown) -> Engine:
    """How each kind of system is explained. It must translate just as `engine` does."""
    if description.recipe == "neural":
        from mtpipe.report.neural import NeuralExplainer

        return NeuralExplainer(engine, shown)
    if description.recipe == "hybrid":
        from mtpipe.report.hybrid import HybridExplainer

        return HybridExplainer(engine, shown)
    from mtpipe.report.phrase_based import PhraseExplainer

    if description.subwords:
        engine.inner = PhraseExplainer(engine.inner, shown)
        return engine
    return PhraseExplainer(engine, shown)


class Explainer:
    def __init__(
        self,
        system: Path,
        threads: int,
        glossaries: Iterable[TextFile] = (),
        memories: Iterable[TextFile] = (),
        allow_tokenizer: bool = False,
    ) -> None:
        self._translator = translator = Translator(
            system, threads, glossaries, memories, allow_tokenizer
        )
        self._escaped = translator.description.prepare == "standard"
        translator.engine = explaining_engine(
            translator.engine, translator.description, self._shown
        )

    def _shown(self, tokens: bytes) -> str:
        return unescape(decode(tokens)) if self._escaped else decode(tokens)

    def explain(self, lines: Sequence[str]) -> Iterator[ExplainedLine]:
        requests = (Request([self._translator.tidy(line)]) for line in lines)
        for line, result in zip(lines, self._translator.results(requests)):
            explanations = [translation.explanation for _, translation in result.sentences]
            yield ExplainedLine(line, text_of(result.segment), explanations)
