"""Raw sentences, prepared as the system's training text was."""

import re
from collections.abc import Sequence
from itertools import compress, count
from typing import TypeGuard

from mtpipe.documents.segments import Code
from mtpipe.system.engines.engine import Forced, Sentence
from mtpipe.system.markup.literals import Literal, is_term
from mtpipe.system.sentences.casing import Casing
from mtpipe.system.sentences.items import Item, is_punctuation
from mtpipe.system.sentences.records import Prepared, Source
from mtpipe.system.spelling import Spelling
from mtpipe.text.normal import Range, locate
from mtpipe.text.pairs import Pair, find_pairs
from mtpipe.text.protected import ITEM
from mtpipe.text.segmenter import has_unspaced

MAX_SHOWN = 40  # characters; an engine sees a longer item as a short placeholder
Shown = dict[Literal, tuple[list[str], list[str]]]  # the source's words, and the target's
_PLAIN = re.compile(r"\w++(?:(?:,? |-)\w++)*+[.?!]?")
_PARTING = frozenset(":;.?!。？！；：।")


class Reader:
    def __init__(self, spelling: Spelling, raw: bool = False, casing: Casing | None = None) -> None:
        self._spelling, self._raw, self._casing = spelling, raw, casing

    def read(self, sources: Sequence[Source]) -> list[Prepared]:
        """All at once, since a user's tokeniser is started for each call."""
        worded = [code for source in sources for code in source.codes if _has_words(code)]
        texts = [source.text for source in sources] + [code.source for code in worded]
        lines = self._spelling.tokenize(list(map(self._spelling.normal, texts)))
        shown = dict(zip(worded, zip(lines[len(sources) :], self._target_words(worded))))
        return [self._prepared(source, forms, shown) for source, forms in zip(sources, lines)]

    def _target_words(self, codes: list[Literal]) -> list[list[str]]:
        texts = [self._spelling.normal(" ".join(code.markup.split())) for code in codes]
        lines = self._spelling.tokenize_target(texts) if texts else []
        return list(map(self._casing.target_words, lines)) if self._casing else lines

    def _prepared(self, source: Source, forms: list[str], shown: Shown) -> Prepared:
        text, encode = source.text, self._spelling.encode
        spans = locate(forms, text, self._spelling.normal)
        items: list[Item] = []
        if source.codes:
            forms, spans, items = _with_items(forms, spans, source.codes, shown)
        plain = self._raw and _PLAIN.fullmatch(text) is not None and not has_unspaced(text)
        words, style, seen = _words(forms, items), None, forms
        if self._casing:
            style = self._casing.style(words)
            seen = self._casing.seen(forms, items, style, plain)
        pairs = find_pairs(text, words, spans) if self._raw and not plain else []
        sentence = Sentence(
            list(map(encode, seen)),
            [Forced(start, end, list(map(encode, own))) for start, end, own, _ in items],
            linked=self._raw or bool(items) or source.tagged,
            walls=_walls(words, seen, items) if self._raw else (),
            zones=_zones(pairs),
        )
        return Prepared(text, sentence, spans, forms, seen, items, pairs, style, plain)


def _walls(words: list[str], seen: list[str], items: list[Item]) -> list[int]:
    """No word moves into another sentence, or past an item that stands before one, as @anna may."""
    walls: set[int] = set()
    for at in compress(count(), map(_PARTING.__contains__, words)):
        walls.update((at, at + 1))
    if items and items[0].start == 0 and (end := items[0].end) < len(words):
        if words[end] != seen[end]:
            walls.add(end)
    return sorted(walls - {0, len(words)})


def _zones(pairs: list[Pair]) -> list[Range]:
    return [(a, b + 1) for a, b in pairs if a is not None and b is not None]


def _has_words(code: Code) -> TypeGuard[Literal]:
    """The engine sees the words of a term or an amount, and one token for any other item."""
    return isinstance(code, Literal) and bool(code.source)


def _with_items(
    tokens: list[str], places: list[Range], codes: Sequence[Code], shown: Shown
) -> tuple[list[str], list[Range], list[Item]]:
    forms: list[str] = []
    spans: list[Range] = []
    items: list[Item] = []
    for token, span in zip(tokens, places):
        own = [token]
        if token == ITEM:
            code = codes[len(items)]
            own, wanted = shown[code] if _has_words(code) and all(shown[code]) else _stand_in(code)
            items.append(Item(len(forms), len(forms) + len(own), wanted, code))
        forms += own
        spans += [span] * len(own)
    return forms, spans, items


def _stand_in(code: Code) -> tuple[list[str], list[str]]:
    text = "".join(code.markup.split()) if isinstance(code, Literal) else ""
    shown = 0 < len(text) <= MAX_SHOWN and text.isprintable() and not is_punctuation(text)
    token = text if shown else "{0}"
    return [token], [token]


def _words(forms: list[str], items: list[Item]) -> list[str]:
    """The forms, with an empty one wherever something is carried."""
    words = list(forms) if items else forms
    for start, end, _, code in items:
        if not is_term(code):
            words[start:end] = [""] * (end - start)
    return words
