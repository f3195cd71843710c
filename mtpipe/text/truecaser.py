"""Giving words their usual case, so that `The` at the start of a sentence is `the`.

A model is Moses's: a line for each word, its commonest form first, as in `the (95/97) The (2)`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial

from mtpipe.files import Block, TextFile
from mtpipe.text.case import capitalised, has_case, lower
from mtpipe.text.escapes import unescape
from mtpipe.text.filters import Memo
from mtpipe.text.protected import is_protected

Forms = dict[str, list[tuple[int, str]]]  # for each word, its spellings with their counts

_QUOTES = "&quot;|&apos;|[\"']|„|“|”|‚|‘|’|«|»"
_TAG = r"&lt;\S+&gt;|<[^\s>]+>"
_OPENERS = rf"(?:(?:{_QUOTES}|{_TAG}|&#91;|[-(\[.?!]|–|—|¿|¡) +)*+"


def _first_words(after: str) -> re.Pattern[bytes]:
    """Group 2 is the first word of a line, or the first to follow a lone mark that fits `after`."""
    return re.compile(rf"([\n.:?!](?:(?<=\n)|(?<=\s.)(?:{after})) *+{_OPENERS})(\S*)".encode())


# Where a capital says nothing about the word, and where one is surely due: not in `" why ? " he`.
_MAY_START = _first_words(" ")
_STARTS = _first_words(rf"(?<=\.) |(?<=[?!]) (?!{_QUOTES})|(?<=:) (?={_QUOTES})")
_ENDINGS = (4, 3, 2)  # letters
_LOWER_SHARE = 0.75
_NO_MODEL_LINE = re.compile(
    rb"(?m)^(?!(?:\S++ \([\d.]++/[\d.]++\)(?: \S++ \([\d.]++\))*+)?[ \t]*+$)"
)
_FIRST_FORM = re.compile(rb"(?m)^\S++")


def learn(blocks: Iterable[Block], language: str = "", guess: bool = False) -> Iterator[str]:
    """The lines of a model, from tokenised text. For `guess`, see `_add_guesses`."""
    counts, firsts = Counter[bytes](), set()
    for block in blocks:
        parts = _MAY_START.split(b"\n" + block.data)
        counts.update(b" ".join(parts[::3]).split())
        firsts.update(parts[2::3])
    forms: Forms = defaultdict(list)
    for spelling, count in counts.items():
        if _has_case(form := spelling.decode()):
            forms[lower(form, language)].append((count, form))
    if guess:
        _add_guesses(forms, map(bytes.decode, firsts), language)
    for word in sorted(forms):
        (most, best), *others = sorted(forms[word], reverse=True)  # lower case wins a tie
        total = most + sum(count for count, _ in others)
        yield f"{best} ({most}/{total})" + "".join(f" {form} ({count})" for count, form in others)


def _add_guesses(forms: Forms, firsts: Iterable[str], language: str) -> None:
    """Mend what short lines, such as an interface's, would teach.

    A word that was seen only first in a line, or only in capitals, is in lower case if the words
    with its ending are. FILE is left out beside a commoner file, so that it will be recased.
    """
    endings: dict[str, Counter[bool]] = defaultdict(Counter)
    for word, own in forms.items():
        for size in _ENDINGS:
            endings[word[-size:]][max(own)[1].islower()] += 1
        if len(word) > 3 and not max(own)[1].isupper():
            own[:] = [(count, form) for count, form in own if not form.isupper()]
    shouted = [own[0][1] for word, own in forms.items() if len(word) > 5 and max(own)[1].isupper()]
    for form in [*(f for f in firsts if f.istitle() and lower(f, language) not in forms), *shouted]:
        word = lower(form, language)
        sizes = _ENDINGS[:1] if form.isupper() else _ENDINGS
        votes = next((v for n in sizes if (v := endings.get(word[-n:])) and v.total() >= 4), None)
        if votes and _has_case(form) and votes[True] >= _LOWER_SHARE * votes.total():
            forms[word] = [(1, word)]


class Truecaser:
    """A filter that gives the usual case to first words, and to forms never seen before."""

    def __init__(self, model: TextFile, language: str = "") -> None:
        self._language = language
        data = b"".join([block.data for block in model.blocks()])
        if damaged := _NO_MODEL_LINE.search(data):
            number = data.count(b"\n", 0, damaged.start()) + 1
            raise model.error("not a truecasing model; make one with mt-truecase learn", number)
        best = _FIRST_FORM.findall(data)
        words = lower(b" ".join(best).decode(), language).split(" ")
        self._best = dict(zip(words, best))
        for word in [word for word in words if "ß" in word]:  # its capital is SS
            self._best.setdefault(word.replace("ß", "ss").upper(), self._best[word])
        self._known = set(data.split()[::2])
        self.usual = Memo(self._usual).__getitem__
        self.inner = Memo(self._usual_if_unseen).__getitem__

    def __call__(self, data: bytes) -> bytes:
        inner = self.inner
        data = b"\n".join([b" ".join(map(inner, line.split())) for line in data.split(b"\n")])
        return _change_first_words(_MAY_START, self.usual, data)

    def _usual_if_unseen(self, word: bytes) -> bytes:
        return word if word in self._known else self._usual(word)

    def _usual(self, word: bytes) -> bytes:
        form = word.decode()
        if not _has_case(form):
            return word
        return self._best.get(lower(form, self._language)) or self._best.get(form, word)


def capitalise(data: bytes, language: str = "") -> bytes:
    """A filter that starts each sentence of tokenised text with a capital."""
    return _change_first_words(_STARTS, partial(_with_capital, language), data)


@lru_cache(1 << 16)
def _with_capital(language: str, word: bytes) -> bytes:
    return capitalised(form, language).encode() if _has_case(form := word.decode()) else word


def _change_first_words(
    pattern: re.Pattern[bytes], change: Callable[[bytes], bytes], data: bytes
) -> bytes:
    parts = pattern.split(b"\n" + data)
    parts[2::3] = map(change, parts[2::3])
    return b"".join(parts)[1:]


def _has_case(form: str) -> bool:
    token = unescape(form)
    return has_case(token) and not is_protected(token)
