"""A number keeps its unit.

Translators convert feet to metres and dollars to euros, so tables learn that feet are metres. The
number is copied, though. So where CLDR knows a word for a unit, and the engine has named another
unit, or has dropped it after a number, the right name is written.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mtpipe.system.sentences.items import Token
from mtpipe.system.sentences.locales import CURRENCIES, MEASURES, TIMES, Conventions, Unit, key

_LONGEST_NAME = 3  # tokens
_FIGURE = re.compile(r"\d+(?:[.,\s]\d+)*")
_MONTH = re.compile(r"\d\d?(?:月份?|월)")
_LINKS = frozenset("de d' di of .".split())  # as in "3 millions de dollars" and "3 Mio. Euro"


class _Name(NamedTuple):
    """Source words that name a unit."""

    words: range
    meant: set[Unit]

    @property
    def is_magnitude(self) -> bool:
        return any(isinstance(unit, int) for unit in self.meant)


class Units:
    def __init__(self, source: Conventions, target: Conventions) -> None:
        self._source, self._target = source, target
        names = (name for name, meant in source.units.items() if not meant <= TIMES)
        self._converted = {form for name in names for form in (name, name.title()) if name[2:]}

    def keep(self, tokens: list[Token], words: list[str], numbers: list[int]) -> None:
        """`numbers` are the positions of the words with digits."""
        done: set[int] = set()
        for at in numbers:
            number = next((t for t in tokens if at in t.sources and _FIGURE.search(t.text)), None)
            if number and (number.code or not any(map(str.isalpha, words[at]))):
                end = number.sources[-1] + 1 if number.code else at + 1
                done.update(range(at, self._keep_after(number, tokens, words, end)))
        if not self._converted.isdisjoint(words):  # as in "five miles"
            for at, word in enumerate(words):
                if word in self._converted and at not in done and (name := self._name(words, at)):
                    done.update(name.words)
                    self._keep_alone(name, tokens)

    def names_month(self, tokens: list[Token], words: list[str], at: int) -> bool:
        """Whether the number is that of 3月, and has come out as a name, which is made March."""
        if not (words[at].isdecimal() and _MONTH.fullmatch("".join(words[at : at + 2]))):
            return False
        months, wanted = self._target.months, int(words[at])
        named = [token for token in tokens if token.text in months]
        if any(months[token.text] == wanted for token in named):
            return True
        wrong = next((t for t in named if at in t.sources or at + 1 in t.sources), None)
        right = next((name for name, number in months.items() if number == wanted), None)
        if wrong and right:
            wrong.text = right
        return bool(wrong and right)

    def _name(self, words: list[str], at: int) -> _Name | None:
        names = _units(words[at : at + _LONGEST_NAME], self._source)
        return next((_Name(range(at, at + size), meant) for size, meant in names), None)

    def _keep_after(self, number: Token, tokens: list[Token], words: list[str], at: int) -> int:
        """Mend the names after a number, as "billion" and "dollars". Returns where they end."""
        last = number
        while name := self._name(words, at):
            last, at = self._keep_name(name, number, last, tokens, words), name.words.stop
            if not name.is_magnitude:
                break
            at += at < len(words) and words[at] in _LINKS
        self._drop_added_currency(tokens, last)
        return at

    def _keep_name(
        self, name: _Name, number: Token, last: Token, tokens: list[Token], words: list[str]
    ) -> Token:
        """Returns the token that stands for the name. One that is missing goes after `last`."""
        place = tokens.index(last) + 1
        linked = [t for t in tokens if _is_word(t) and not set(name.words).isdisjoint(t.sources)]
        near = linked + [token for token in tokens[place : place + 2] if not token.sources]
        if right := next((token for token in near if self._means(name, token, tokens)), None):
            return right
        written = number.code.markup if number.code else number.text
        amount = self._target.value("".join(_FIGURE.findall(written)[-1:]))
        text = self._target.name(name.meant, amount if last is number else None)
        wrong = [token for token in near if key(token.text) in self._target.units]
        if not text or not (wrong or _is_lost(name, text, linked, words, number)):
            return linked[0] if linked else last
        own = [token for token in linked if set(token.sources).issubset(name.words)]
        tokens.insert(place, right := Token(text, name.words))
        tokens[:] = [t for t in tokens if t in (number, last) or t not in wrong + own]
        return right

    def _keep_alone(self, name: _Name, tokens: list[Token]) -> None:
        """With no figure before it, only a plain swap is mended."""
        linked = [t for t in tokens if not set(name.words).isdisjoint(t.sources)]
        if len(linked) == 1 and _is_word(token := linked[0]) and len(token.sources) == 1:
            other = self._target.units.get(key(token.text), set()) - TIMES
            if other and other.isdisjoint(name.meant):
                token.text = self._target.name(name.meant, None) or token.text

    def _means(self, name: _Name, first: Token, tokens: list[Token]) -> bool:
        texts = [token.text for token in tokens[tokens.index(first) :][:_LONGEST_NAME]]
        return any(units & name.meant for _, units in _units(texts, self._target))

    def _drop_added_currency(self, tokens: list[Token], last: Token) -> None:
        """A table may give "million" as "Millionen Euro"."""
        place = tokens.index(last) + 1
        for token in filter(_is_word, tokens[place : place + 1]):
            units = self._target.units.get(key(token.text), set())
            if units.intersection(CURRENCIES) and set(token.sources) <= set(last.sources):
                del tokens[place]


def _is_word(token: Token) -> bool:
    """Carried items and terms stay as they are."""
    return token.text[:1].isalpha() and token.code is None and not token.term


def _is_lost(name: _Name, right: str, linked: list[Token], words: list[str], number: Token) -> bool:
    """Whether the unit is gone, given that its `linked` tokens are no name that CLDR has."""
    word = words[name.words.start]
    if not linked:  # the units of 2020 года and 5日 are rightly dropped
        is_year = len(number.text) == 4 and number.text.isdecimal()
        return not (name.meant <= TIMES and (is_year or len(word) == 1))
    if name.meant <= MEASURES:  # then only an inflected form will do, and yards are no Gärten
        return not any(key(right)[:3] in key(token.text) for token in linked)
    return not word.isascii() and any(token.text == word for token in linked)  # a foreign copy


def _units(words: list[str], locale: Conventions) -> Iterator[tuple[int, set[Unit]]]:
    """The names that the words begin with, longest first: how many words, and their meanings."""
    for size in range(len(words), 0, -1):
        if all(word[:1].isalpha() for word in words[:size]):
            if units := locale.units.get(key("".join(words[:size]))):
                yield size, units
