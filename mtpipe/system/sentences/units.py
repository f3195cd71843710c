"""A number keeps its unit.

Translators convert feet to metres and billions to 亿, so tables learn that feet are metres. The
number is copied, though. So where CLDR knows the word after a number, and the engine has dropped
it or named another unit, the right name is written.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from mtpipe.system.sentences.items import Token
from mtpipe.system.sentences.locales import CURRENCIES, Conventions, Unit, key

_LONGEST_NAME = 3  # tokens
_FIGURE = re.compile(r"\d+(?:[.,\s]\d+)*")


class Units:
    def __init__(self, source: Conventions, target: Conventions) -> None:
        self._source, self._target = source, target

    def keep(self, tokens: list[Token], words: list[str], at: int) -> None:
        """Mend what follows the number `words[at]`, as "billion" and then "dollars" may."""
        number = next((t for t in tokens if at in t.sources and _FIGURE.search(t.text)), None)
        if number is None:
            return
        last, end = number, at + 1
        for _ in range(2):
            size, meant = next(_units(words[end : end + _LONGEST_NAME], self._source), (0, set()))
            if meant:
                name = range(end, end + size)
                last = self._keep_name(tokens, words, name, meant, number, last)
                end = name.stop
            if not any(isinstance(unit, int) for unit in meant):
                break
        self._drop_added_currency(tokens, last)

    def _keep_name(
        self,
        tokens: list[Token],
        words: list[str],
        name: range,
        meant: set[Unit],
        number: Token,
        last: Token,
    ) -> Token:
        """Returns the token that stands for the name. One that is missing goes after `last`."""
        linked = [t for t in tokens if t.text[:1].isalpha() and set(name) & set(t.sources)]
        place = tokens.index(last) + 1
        near = linked + [token for token in tokens[place : place + 2] if not token.sources]
        for token in near:
            texts = [own.text for own in tokens[tokens.index(token) :][:_LONGEST_NAME]]
            if any(units & meant for _, units in _units(texts, self._target)):
                return token
        # A word that CLDR lacks may be an inflected form, unless it is a copy in another script.
        foreign = [word for word in words[name.start : name.stop] if not word.isascii()]
        wrong = [t for t in near if key(t.text) in self._target.units or t.text in foreign]
        if (linked and not wrong) or (text := self._name(meant, number)) is None:
            return linked[0] if linked else last
        tokens.insert(place, right := Token(text, name))
        tokens[:] = [token for token in tokens if token not in wrong or token is number]
        return right

    def _name(self, meant: set[Unit], number: Token) -> str | None:
        target, count = self._target, {"1": 1, "2": 2}.get(number.text, 5)
        if names := [name for name, unit in target.names(count) if unit in meant]:
            return max(names, key=lambda name: len(target.units[key(name)] & meant))
        magnitude = next((unit for unit in meant if isinstance(unit, int)), None)
        return self._rescale(number, magnitude) if magnitude else None

    def _rescale(self, number: Token, magnitude: int) -> str | None:
        """Rewrite the number to suit a magnitude that the target has a name for, and give that."""
        written = number.code.markup if number.code else number.text
        figures = _FIGURE.findall(written)
        if len(figures) != 1 or (value := self._target.value(figures[0])) is None:
            return None
        compact = self._target.compact(value * magnitude)
        [figure] = _FIGURE.findall(compact)
        number.text, number.kept = written.replace(figures[0], figure), True
        number.code = number.code and replace(number.code, markup=number.text)
        return compact.replace(figure, "").strip() or None

    def _drop_added_currency(self, tokens: list[Token], last: Token) -> None:
        """A table may give "million" as "Millionen Euro"."""
        place = tokens.index(last) + 1
        for token in tokens[place : place + 1]:
            units = self._target.units.get(key(token.text), set())
            if units.intersection(CURRENCIES) and set(token.sources) <= set(last.sources):
                del tokens[place]


def _units(words: list[str], locale: Conventions) -> Iterator[tuple[int, set[Unit]]]:
    """The names that the words begin with, longest first: how many words, and their meanings."""
    for size in range(len(words), 0, -1):
        if all(word[:1].isalpha() for word in words[:size]):
            if units := locale.units.get(key("".join(words[:size]))):
                yield size, units
