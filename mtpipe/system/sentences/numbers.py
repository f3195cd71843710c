"""A number comes out once, with its own digits, whatever the engine made of it."""

import re
from collections.abc import Callable

from mtpipe.system.sentences.items import Item, Token, settled
from mtpipe.system.sentences.locales import ascii_digits
from mtpipe.text.filters import Memo

_DIGITS = re.compile(r"\d+")

# The runs of digits, in ASCII.
digits = Memo[str, list[str]](
    lambda text: list(map(ascii_digits, _DIGITS.findall(text)))
).__getitem__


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
        if _is_echo(token, tokens, words, alone):
            tokens.remove(token)
    return settled(wrong, tokens, words) if wrong else tokens


def _holds(own: list[str], wanted: list[str]) -> bool:
    """As 1990s holds the number of 90er, or the other way round."""
    one, other = "".join(own), "".join(wanted)
    return one.endswith(other) or other.endswith(one)


def _is_echo(
    copy: Token, tokens: list[Token], words: list[str], alone: Callable[[str], str]
) -> bool:
    """A second copy of a number is none if it translates a word, as 3 does March in Chinese."""
    j = tokens.index(copy)
    if any(own.text == copy.text for own in tokens[j - 1 : j] + tokens[j + 1 : j + 2]):
        return True
    others = (words[i] for i in copy.sources if not digits(words[i]))
    return not any(copy.text in alone(word).split() for word in others)
