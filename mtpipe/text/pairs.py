"""The quotation marks and brackets of a raw sentence, each with its partner."""

import unicodedata
from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

from mtpipe.text.filters import Memo
from mtpipe.text.normal import Range

QUOTES = ('"', "'")  # in the normal form


class Pair(NamedTuple):
    """Token positions. One may be missing, as when a quotation began on an earlier line."""

    opening: int | None
    closing: int | None


def family(token: str) -> str:
    """The same for both marks of a pair, wide or not; empty for any other token."""
    if token in QUOTES:
        return token
    if len(token) != 1 or unicodedata.category(token) not in ("Ps", "Pe"):
        return ""
    name = unicodedata.name(unicodedata.normalize("NFKC", token)[0])
    return name.replace("RIGHT", "LEFT")


_families = Memo(family)


def find_pairs(text: str, tokens: Sequence[str], spans: Sequence[Range]) -> list[Pair]:
    """Pairs nest. `tokens` are in the normal form, and `spans` are their places in the text."""
    pairs: list[Pair] = []
    stack: list[tuple[str, int]] = []
    kinds = list(map(_families.__getitem__, tokens))
    for position, kind in compress(enumerate(kinds), kinds):
        depth = next((n for n in range(len(stack))[:-9:-1] if stack[n][0] == kind), None)
        opens = _opens(text, *spans[position], is_open=depth is not None)
        if opens:
            stack.append((kind, position))
        elif opens is not None and depth is not None:
            pairs += [Pair(at, None) for _, at in stack[depth + 1 :]]
            pairs.append(Pair(stack[depth][1], position))
            del stack[depth:]
        elif opens is not None:
            pairs.append(Pair(None, position))
    pairs += [Pair(at, None) for _, at in stack]
    return [pair for pair in pairs if not _is_possessive(pair, tokens)]


def _is_possessive(pair: Pair, tokens: Sequence[str]) -> bool:
    at = pair.closing
    return pair.opening is None and bool(at and tokens[at] == "'" and tokens[at - 1][-1:] == "s")


def _opens(text: str, start: int, end: int, is_open: bool) -> bool | None:
    """None inside a word. Most quotation marks open in one language and close in another."""
    mark, before, after = (
        text[start:end],
        text[start - 1 : start] or " ",
        text[end : end + 1] or " ",
    )
    if (category := unicodedata.category(mark[:1] or " ")) in ("Ps", "Pe"):
        return category == "Ps"
    if mark in "'’" and before.isalpha() and after.isalpha() and before.lower() != before.upper():
        return None
    free_before = before.isspace() or unicodedata.category(before) in ("Ps", "Pd")
    free_after = after.isspace() or unicodedata.category(after) in ("Pe", "Pf") or after in ",;:!?"
    if free_before != free_after and not (is_open and mark in "»”"):
        return free_before
    return not (is_open or mark in "»”’" or (start > 0 and end == len(text)))
