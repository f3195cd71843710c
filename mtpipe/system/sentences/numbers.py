"""Numbers as the target language writes them, by Unicode's locale data (CLDR).

Only what is plainly a quantity is rewritten. 1,500 is one. 2.4 may be a version or a section, and
is taken for a quantity only where a currency, a unit or the words round it say so.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import regex

from mtpipe.documents.segments import Kind
from mtpipe.system.markup.literals import Literal, Span
from mtpipe.system.sentences.items import Item, Token, settled
from mtpipe.system.sentences.locales import Conventions, ascii_digits, conventions

# Figures with signs, as in -5, A$50, 2.4m or 3-4%, but not code that happens to hold a digit.
_AMOUNT = regex.compile(
    r"""(?x)(?: (?: [A-Z]{0,3}\p{Sc} | [-+−±~≈<>≤≥–/:\p{Zs}] )*+
                \d [\d.,'\p{Zs}]*+ (?: [%‰°\p{Sc}] | \p{LC}{1,4}+(?!\p{LC}) )*+ )++"""
)
_SIGN = regex.compile(r"[%‰°\p{Sc}]|^[-+−±]\S++$")  # a phone number has a + too
_FIGURE = regex.compile(r"\d++(?:[.,'\p{Zs}]\d++)*+")
_BEFORE = regex.compile(r"(?r)(?:^|\W)\p{Ll}{1,3} $")
_AFTER = regex.compile(r"(?:[-\p{Zs}]?(\p{L}[\p{L}\p{M}]*+))?")
_AFTERNOON = re.compile(r"(?<![\w.:])\d\d?(?:[.:]\d\d)?\s?(?:[pP]\.[mM]\.|pm\b|PM\b)")
_DIGITS = re.compile(r"\d+")


class Numbers:
    def __init__(self, source: str, target: str) -> None:
        self._languages = source, target

    @cached_property
    def _locales(self) -> tuple[Conventions | None, Conventions | None]:
        return conventions(self._languages[0]), conventions(self._languages[1])

    def localised(self, text: str, spans: list[Span]) -> Iterator[Span]:
        """The spans, with each amount among them rewritten. 11 pm is a time, and one item too."""
        for time in _AFTERNOON.finditer(text) if _DIGITS.search(text) else ():
            yield Span(*time.span(), Literal(Kind.WORD, time[0]))
        for span in spans:
            own = span.code.markup
            if span.code.kind is Kind.WORD and len(own) < 60 and _AMOUNT.fullmatch(own):
                written = self._rewritten(
                    own, text[max(0, span.start - 6) : span.start], text[span.end : span.end + 40]
                )
                span = span._replace(code=replace(span.code, markup=written, source=own))
            yield span

    def _rewritten(self, amount: str, before: str, after: str) -> str:
        source, target = self._locales
        if not (source and target):
            return amount
        *_, last = _FIGURE.finditer(amount)
        word = _AFTER.match(amount[last.end() :] + after)[1] or ""
        measured = bool(_SIGN.search(amount)) or source.begins_unit(word)
        # "by 2.4 points" and "has 2.4 children", but not "version 2.4 fixes" or "to 2.4 on Monday"
        noun = len(word) > 4 and word.islower()
        counted = (noun or amount.startswith("0.")) and _BEFORE.match(before) is not None

        def rewrite(figure: regex.Match[str]) -> str:
            quantity = source.parse(figure[0], plainly=measured or counted)
            return target.write(*quantity) if quantity else figure[0]

        return _FIGURE.sub(rewrite, amount)


def digits(text: str) -> list[str]:
    """The runs of digits, in ASCII."""
    return list(map(ascii_digits, _DIGITS.findall(text)))


def with_numbers(
    tokens: list[Token], words: list[str], positions: list[int], alone: Callable[[str], str]
) -> list[Token]:
    """The source's words with digits, at those positions, must not come out with other digits.

    A bare number is always written in figures. A word such as 3rd may well be spelled out.
    """
    free = {token: own for token in tokens if not token.kept and (own := digits(token.text))}
    wrong, found = [], set()
    for i in positions:
        word, wanted, bare = words[i], digits(words[i]), words[i].isdecimal()
        same = [t for t, own in free.items() if own == wanted or (not bare and _holds(own, wanted))]
        linked = [token for token in tokens if i in token.sources]
        if same:
            del free[token := next((own for own in same if own in linked), same[0])]
            if bare and token.text == word:  # the source's own digits mean nothing elsewhere
                token.text = wanted[0]
            token.sources = sorted({*token.sources, i})
            found.add(token.text)
        elif bare or not linked or any(token in free for token in linked):
            wrong.append(Item(i, i + 1, [wanted[0] if bare else word]))
    for token in [token for token in free if token.text in found]:
        j = tokens.index(token)
        twin = token.text in (own.text for own in tokens[j - 1 : j] + tokens[j + 1 : j + 2])
        # A second copy stays only if it translates a word, as 3 does March in Chinese.
        others = (words[i] for i in token.sources if not digits(words[i]))
        if twin or not any(token.text in alone(word).split() for word in others):
            del tokens[j]
    return settled(wrong, tokens, words) if wrong else tokens


def _holds(own: list[str], wanted: list[str]) -> bool:
    """As 1990s holds the number of 90er, or the other way round."""
    one, other = "".join(own), "".join(wanted)
    return one.endswith(other) or other.endswith(one)
