"""A drafter with a glossary and a memory, both of which ask the engine for its own translations."""

from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from mtpipe.documents.segments import Segment, text_of
from mtpipe.files import TextFile
from mtpipe.system.drafts import Drafter, Request
from mtpipe.system.engines.engine import Engine
from mtpipe.system.inflections import Inflector
from mtpipe.system.memory.recall import Machine, Recaller
from mtpipe.system.memory.store import Memory
from mtpipe.system.sentences.layers import TextLayer
from mtpipe.system.spelling import decode, encode
from mtpipe.system.terms import Glossary
from mtpipe.text.escapes import unescape
from mtpipe.text.language import base_language
from mtpipe.text.truecaser import Truecaser

_ALTERNATIVES = 20  # translations of a term that are searched for a form of the glossary's


class Consultant:
    def __init__(self, drafter: Drafter, engine: Callable[[], Engine]) -> None:
        self._drafter, self._engine = drafter, engine

    def translate(self, segment: Segment) -> Machine:
        [draft] = self._drafter.prepare([Request(segment, sentences=True)])
        sentences = [own.sentence._replace(linked=True) for own in draft.prepared]
        translations = self._engine().translate(sentences) if sentences else []
        pairs = list(zip(draft.prepared, translations))
        links = [
            (prepared.forms[i], unescape(decode(found.words[j])))
            for prepared, found in pairs
            for i, j in found.links
            if i < len(prepared.forms)
        ]
        unknown = [prepared.forms[i] for prepared, found in pairs for i in found.unknown]
        return Machine(self._drafter.restore(draft, translations), links, unknown)

    def alternatives(self, phrase: str) -> list[str]:
        [draft] = self._drafter.prepare([Request([phrase])])
        if len(draft.prepared) != 1:
            return []
        [found] = self._engine().n_best([draft.prepared[0].sentence], _ALTERNATIVES)
        return [text_of(self._drafter.restore(draft, [own])) for own in found if not own.unknown]


def assisted_drafter(
    folder: Path,
    languages: tuple[str, str],
    layer: TextLayer,
    engine: Callable[[], Engine],
    terms: Iterable[tuple[str, ...]],
    memory: Memory,
    min_match: int,
) -> Drafter:
    source, target = map(base_language, languages)
    free = Consultant(Drafter(layer, Glossary(), Memory()), engine)
    inflector = Inflector(
        target, lambda text: free.translate([text]), free.alternatives, _vocabulary(folder)
    )
    spellings = _spellings(folder / f"truecase.{languages[0]}", source)
    glossary = Glossary(terms, source, inflector if layer.raw else None, spellings)
    bound = Consultant(Drafter(layer, glossary, Memory()), engine)
    recaller = Recaller(
        layer, memory, glossary.find, bound.translate, free.translate, min_match, (source, target)
    )
    return Drafter(layer, glossary, memory, recaller)


def _vocabulary(folder: Path) -> Callable[[str], bool]:
    """Whether the language model, if there is one, knows a word."""

    @cache
    def load() -> Callable[[str], bool]:
        from mtpipe.lm.language_model import LanguageModel

        path = folder / "lm.bin"
        return LanguageModel(path).__contains__ if path.is_file() else lambda _: False

    return lambda word: load()(word) or load()(word.lower())


def _spellings(path: Path, language: str) -> Callable[[str], tuple[str, str]]:
    load = cache(lambda: Truecaser(TextFile(path), language) if path.is_file() else None)

    def spellings(word: str) -> tuple[str, str]:
        if not (model := load()):
            return word, word
        return decode(model.usual(encode(word))), decode(model.inner(encode(word)))

    return spellings
