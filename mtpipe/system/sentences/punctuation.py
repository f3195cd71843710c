"""The commas and stops of a translation: none stray, and the source's own at the end."""

import re
import unicodedata

import regex

from mtpipe.system.sentences.items import Token, is_punctuation
from mtpipe.system.sentences.records import Prepared
from mtpipe.text.typography import Typography

_COMMAS = tuple(",，、،፣")
_MAY_STRAY = re.compile("^[{0}]|[.{0}] [.{0}]".format("".join(_COMMAS)))
_OPEN_END = regex.compile(r"[:,;：，；、…]|\.\.++")
_ENDING = regex.compile(r"[\p{Term}\p{Pd}…・/]++")
_CLOSING_BRACKETS, _DASHES = tuple(")]）"), tuple("–—")
_WITHOUT_STOPS = regex.compile(r"[\p{Thai}\p{Lao}]")


def without_strays(tokens: list[Token], prepared: Prepared) -> list[Token]:
    """Two phrases may each bring a comma, and an abbreviation brings its own full stop."""
    if not _MAY_STRAY.search(" ".join([token.text for token in tokens])):
        return tokens
    kept: list[Token] = []
    last = ","  # so that none opens the sentence
    for token in tokens:
        text = token.text
        doubled = last in _COMMAS if text in _COMMAS else text == "." and last[-1] == "."
        if not doubled or token.kept or _is_so_in_source(token, kept[-1:], prepared):
            kept.append(token)
            last = text if token.code is None else "a"
    return kept


def _is_so_in_source(mark: Token, before: list[Token], prepared: Prepared) -> bool:
    """Whether it has the same mark, or the start of the line, before it there."""
    if not mark.sources or not is_punctuation(prepared.forms[at := mark.sources[0]]):
        return False
    return at == 0 if not before else at > 0 and prepared.forms[at - 1] == prepared.forms[at]


def keep_dashes(tokens: list[Token], prepared: Prepared) -> None:
    """Corpora often have a hyphen for a dash, as typewriters did."""
    if prepared.text.isascii():
        return
    for token in tokens:
        if token.text == "-" and not token.kept:
            dashes = (prepared.forms[i] for i in token.sources if prepared.forms[i] in _DASHES)
            token.text = next(dashes, "-")


def keep_ending(tokens: list[Token], prepared: Prepared, typography: Typography) -> list[Token]:
    """A heading gains no full stop, and a line that goes on keeps its colon, comma or dots."""
    last, at = prepared.forms[-1], len(prepared.forms) - 1
    inner = at - (at > 0 and last in _CLOSING_BRACKETS)
    if prepared.items and prepared.items[-1].end > inner or prepared.forms[inner][-1].isalnum():
        return tokens if _WITHOUT_STOPS.search(prepared.text) else _without_ending(tokens)
    if not _OPEN_END.fullmatch(last):
        return tokens
    own = (t.text for t in tokens if at in t.sources and _is_like(t.text, last))
    mark = next(own, typography.mark(last))
    rest = [token for token in tokens if at not in token.sources or not is_punctuation(token.text)]
    if rest and at - 1 in rest[-1].sources and _is_like(rest[-1].text, prepared.forms[at - 1]):
        return [*rest, Token(mark, [at])]  # the source ends in both, as "Tel.:" and "What?.." do
    return [*_without_ending(rest), Token(mark, [at])]


def _is_like(mark: str, other: str) -> bool:
    """As are the colons, or the commas, of all scripts."""
    names = [unicodedata.name(own[0], "").rpartition(" ")[2] for own in (mark, other)]
    return len(mark) == len(other) and names[0] == names[1]


def _without_ending(tokens: list[Token]) -> list[Token]:
    while tokens[1:] and not tokens[-1].kept and _ENDING.fullmatch(tokens[-1].text):
        tokens.pop()
    return tokens
