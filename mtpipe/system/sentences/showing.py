"""A sentence as a pretrained network is shown it: as it was written, but for what is carried.

A term is shown as its translation, which the network copies and builds its sentence round. A figure
or a short name such as AT&T stands as it is. Any other item is shown as a stand-in, such as X1,
which is easier to copy.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import regex

from mtpipe.documents.segments import LETTER, Code, Kind
from mtpipe.system.markup.literals import Literal, Span, leftmost_longest
from mtpipe.system.markup.passages import Finder, Passage, parts_of
from mtpipe.text.filters import Memo
from mtpipe.text.normal import normal
from mtpipe.text.protected import ITEM, PROTECTED

STAND_IN = re.compile(r"X\d+")
_LEGIBLE = regex.compile(r"(?:\p{L}|[\p{Sc}+−-]?\d)(?:[\p{L}\d\p{Sc}.,:/'’&+ -]){0,19}+%?")
_WORD_OR_SIGN = regex.compile(r"[\p{LC}\p{M}]++|\S")


class Shown(NamedTuple):
    text: str
    items: list[str]  # what stands for each code
    places: list[int]  # for each offset in the sentence and its end, the offset in this text


class Showing:
    def __init__(self, spells: Callable[[str], bool]) -> None:
        """`spells` tells whether the network's vocabulary has every character of a text."""
        self._spells = spells
        self._letters = Memo[str, str](self._letter)

    def _letter(self, character: str) -> str:
        """The character, or else its normal form, as " is that of a rare quotation mark."""
        return character if character == ITEM or self._spells(character) else normal(character)

    def with_illegible(self, text: str, spans: list[Span]) -> list[Span]:
        """A word with a character that the network lacks is carried too."""
        if self._spells(text):
            return spans
        words = (own for own in _WORD_OR_SIGN.finditer(text) if not self._spells(normal(own[0])))
        found = [Span(word.start(), word.end(), Literal(Kind.WORD, word[0])) for word in words]
        return leftmost_longest([*spans, *found])

    def show(self, text: str, codes: Sequence[Code]) -> Shown:
        written = list(map(self._written, codes))
        if text[0] == ITEM and starts_with_capital(codes[0]):
            written[0] = written[0][:1].upper() + written[0][1:]
        names = _stand_ins(" ".join([text, *written]))
        items = [own or next(names) for own in written]
        waiting, shown, places = iter(items), "", []
        for at, character in enumerate(text):
            places.append(len(shown))
            own = next(waiting) if character == ITEM else self._letters[character]
            # An item must not run into the word or item beside it.
            apart = ITEM in text[max(at - 1, 0) : at + 1] and _touch(shown[-1:], own[:1])
            shown += " " * apart + own
        return Shown(shown, items, [*places, len(shown)])

    def _written(self, code: Code) -> str:
        if not isinstance(code, Literal):
            return ""
        text = code.markup if code.term else code.source or code.markup
        fit = (code.source or _LEGIBLE.fullmatch(text)) and self._spells(text)
        return " ".join(text.split()) if fit else ""

    def examples(self, source: str, target: str, find: Finder) -> Iterator[tuple[str, str]]:
        """A pair of the corpus, as the passages that the network will be shown and should write."""
        passages = _passages(source, find)
        hidden = {c.markup for own in passages for c in own.items if not self._written(c)}

        def find_in_target(text: str) -> list[Span]:
            copies = (copy for own in sorted(hidden) for copy in re.finditer(re.escape(own), text))
            markup = [span for span in find(text) if span.code.kind is not Kind.WORD]
            items = [Span(*copy.span(), Literal(Kind.WORD, copy[0])) for copy in copies]
            return leftmost_longest([*items, *markup])

        passages, translated = _worded(passages), _worded(_passages(target, find_in_target))
        for one, other in zip(passages, translated) if len(passages) == len(translated) else ():
            shown = self.show(one.text, one.items)
            names = [
                (c.markup, own) for c, own in zip(one.items, shown.items) if c.markup in hidden
            ]
            if sorted(markup for markup, _ in names) == sorted(c.markup for c in other.items):
                written = "".join(map(self._letters.__getitem__, other.text))
                for code in other.items:
                    names.remove(name := next(own for own in names if own[0] == code.markup))
                    written = written.replace(ITEM, name[1], 1)
                if not PROTECTED.search(written):
                    yield shown.text, written


def starts_with_capital(code: Code) -> bool:
    """Whether this is a term that has a capital in the source."""
    return isinstance(code, Literal) and code.term and code.source[:1].isupper()


def _passages(text: str, find: Finder) -> list[Passage]:
    parts = parts_of([text], find, raw=True) if text else []
    return [part for part in parts if isinstance(part, Passage)]


def _worded(passages: list[Passage]) -> list[Passage]:
    return [passage for passage in passages if LETTER.search(passage.text)]


def _touch(left: str, right: str) -> bool:
    return all(own.isdecimal() or own.lower() != own.upper() for own in (left, right))


def _stand_ins(text: str) -> Iterator[str]:
    return (name for number in count(1) if (name := f"X{number}") not in text)
