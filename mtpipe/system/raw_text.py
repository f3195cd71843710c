"""Sentences prepared as a system's training text was, and an engine's words made text again."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mtpipe.documents.segments import Code
from mtpipe.files import TextFile, join_lines
from mtpipe.formats.xml_input import split
from mtpipe.system.casing import Style, style_of, styled, upper
from mtpipe.system.description import Description
from mtpipe.system.engines.engine import Forced, Sentence, Translation
from mtpipe.system.items import Token, linked_tokens, settled
from mtpipe.system.markup.verbatim import ITEM, Literal
from mtpipe.system.spelling import decode, spelling_of
from mtpipe.text.escapes import escape, unescape
from mtpipe.text.filters import Memo
from mtpipe.text.language import base_language
from mtpipe.text.protected import is_protected
from mtpipe.text.truecaser import Truecaser

MAX_SHOWN = 40  # characters; an engine sees a longer item as a short placeholder
_ITEM = ITEM.encode()
_HEADINGS = (Style.TITLE, Style.EVERY_WORD)

_protected = Memo[bytes, bool](lambda token: is_protected(unescape(token.decode())))
_lower = Memo[bytes, bytes](lambda token: token.decode().lower().encode())


class Source(NamedTuple):
    """A raw sentence."""

    text: str  # with ITEM in the place of each item
    items: Sequence[Code] = ()
    tagged: bool = False


class Prepared(NamedTuple):
    source: Source
    sentence: Sentence
    tokens: list[bytes]  # one for each of the sentence's words, as the source has them
    style: Style | None  # None if case is left alone


class Restored(NamedTuple):
    text: str  # with a stand-in for each item
    tokens: list[Token]  # only if links were asked for
    line: bytes  # the words of the tokens, with their case


class RawText:
    def __init__(self, folder: Path, description: Description) -> None:
        self.spelling = spelling_of(description)
        self._standard = description.prepare == "standard"
        self._case = description.case if self._standard else "keep"
        self._source, self._target = map(base_language, (description.source, description.target))
        self._usual = _lower.__getitem__
        if self._case == "true":
            self._truecase = Truecaser(TextFile(folder / f"truecase.{description.source}"))
            self._usual = self._truecase.usual

    def prepare(self, sources: Sequence[Source]) -> list[Prepared]:
        lines = self.spelling.tokenize(join_lines(s.text for s in sources)).split(b"\n")
        return [self._prepared(source, split(line)) for source, line in zip(sources, lines)]

    def _prepared(self, source: Source, tokens: list[bytes]) -> Prepared:
        shown, forced = self._with_items(tokens, source.items) if source.items else (tokens, [])
        style = None
        if self._case != "keep":
            style = style_of(_with_terms(source), self._source, self._usual)
        words = self._cased(shown, style)
        if forced:
            forced = [span._replace(words=span.words or [words[span.start]]) for span in forced]
            for start, end, _ in forced:
                shown[start:end] = [_ITEM] + [b""] * (end - start - 1)
        recased = words != shown and (
            self._case == "lower" or any(a != b and _shouts(a) for a, b in zip(shown, words))
        )
        sentence = Sentence(words, forced, bool(forced or source.tagged or recased))
        return Prepared(source, sentence, shown, style)

    def _with_items(
        self, tokens: list[bytes], items: Sequence[Code]
    ) -> tuple[list[bytes], list[Forced]]:
        """The engine sees a term's words, and one token for any other item."""
        shown: list[bytes] = []
        forced, waiting = [], iter(items)
        for token in tokens:
            words, wanted = [token], []
            if token == _ITEM:
                if term := _term(item := next(waiting)):
                    words = split(self.spelling.tokenize(join_lines([" ".join(term.split())]))[:-1])
                    wanted = split(self.spelling.tokenize_target(join_lines([item.markup]))[:-1])
                else:
                    words = [_stand_in(item)]
                forced.append(Forced(len(shown), len(shown) + len(words), wanted))
            shown += words
        return shown, forced

    def _cased(self, words: list[bytes], style: Style | None) -> list[bytes]:
        if style is Style.CAPITALS or self._case == "lower":
            words = [word if _protected[word] else _lower[word] for word in words]
        if self._case != "true":
            return list(words)
        if style is Style.CAPITALS or style in _HEADINGS:
            return [word if _shouts(word) else self._usual(word) for word in words]
        return self._truecase(b" ".join(words)).split()

    def restore(
        self, prepared: Sequence[Prepared], translations: Sequence[Translation]
    ) -> list[Restored]:
        found = [self._target_line(*pair) for pair in zip(prepared, translations, strict=True)]
        data = self.spelling.detokenize(b"".join([line + b"\n" for _, line in found]))
        return [Restored(text, *rest) for text, rest in zip(decode(data).split("\n"), found)]

    def _target_line(
        self, prepared: Prepared, translation: Translation
    ) -> tuple[list[Token], bytes]:
        source, sentence, _, style = prepared
        if self._standard and not translation.words:  # the source is better than a hole
            translation = Translation(sentence.words, [(i, i) for i in range(len(sentence.words))])
        words, tokens = translation.words, []
        if sentence.linked:
            tokens = linked_tokens(sentence, translation)
            if sentence.forced:
                ordered = [n for n, item in enumerate(source.items) if _is_ordered(item)]
                tokens = settled(sentence, tokens, ordered)
            if style not in (None, Style.CAPITALS):
                tokens = [_recased(token, prepared, translation) for token in tokens]
            words = [token.word for token in tokens]
        if self._standard and (unwanted := _unwanted(words, prepared)):
            words = [word for j, word in enumerate(words) if j not in unwanted]
            tokens = [token for j, token in enumerate(tokens) if j not in unwanted]
        return tokens, styled(words, style, self._target) if style else b" ".join(words)


def _term(item: Code) -> str:
    return item.term if isinstance(item, Literal) else ""


def _is_ordered(item: Code) -> bool:
    return isinstance(item, Literal) and item.ordered


def _with_terms(source: Source) -> str:
    if not source.items:
        return source.text
    first, *rest = source.text.split(ITEM)
    return first + "".join((_term(item) or ITEM) + text for item, text in zip(source.items, rest))


def _stand_in(item: Code) -> bytes:
    text = item.markup if isinstance(item, Literal) and len(item.markup) <= MAX_SHOWN else "{0}"
    return escape("".join(text.split())).encode()


def _shouts(token: bytes) -> bool:
    return len(word := token.decode()) > 1 and word.isupper()


def _recased(token: Token, prepared: Prepared, translation: Translation) -> Token:
    """A copied word is spelled as in the source, and one that was in capitals is so again."""
    for position in token.sources if token.item is None else ():
        raw, seen = prepared.tokens[position], prepared.sentence.words[position]
        if token.word == seen and position in translation.unknown:
            return token._replace(word=raw) if raw not in (b"", _ITEM) else token
        if raw != seen and _shouts(raw):
            return token._replace(word=upper(token.word))
    return token


def _unwanted(words: list[bytes], prepared: Prepared) -> set[int]:
    """Placeholders and tags that the model made up, and its full stop after a heading."""
    unwanted = set()
    if any(map(_protected.__getitem__, words)):
        unwanted = {j for j, w in enumerate(words) if _protected[w] and w not in prepared.tokens}
    text = prepared.source.text
    if words[1:] and words[-1] == b"." and (text[-1].isalnum() or text[-1] == ITEM):
        if text.lower() != text.upper():  # Thai, say, has no full stops
            unwanted.add(len(words) - 1)
    return unwanted
