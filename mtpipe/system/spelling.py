"""How each kind of system spells text as tokens, and tokens as text."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from mtpipe.characters import symbols
from mtpipe.system.description import Description
from mtpipe.system.markup.verbatim import ITEM, ITEM_LETTER
from mtpipe.text.escapes import unescape
from mtpipe.text.filters import Filter

_LETTER = re.compile(b"(-?)%s(-?)" % ITEM_LETTER.encode())
_APART = f" {ITEM} ".encode()


class Spelling(NamedTuple):
    clean: Callable[[str], str]  # after this, tokenising changes only the spacing
    tokenize: Filter  # leaves each ITEM as a token of its own
    tokenize_target: Filter
    detokenize: Filter
    text_of: Callable[[bytes], str]  # one token's

    def locate(self, tokens: Iterable[bytes], text: str) -> Iterator[tuple[int, int]]:
        """Where each token stands in the text."""
        end = 0
        for word in map(self.text_of, tokens):
            start = end
            while text[start : start + 1].isspace() and text[start] != word[:1]:
                start += 1
            end = start + len(word)
            yield start, end


def spelling_of(description: Description) -> Spelling:
    if description.prepare == "none":
        return Spelling(str, lambda data: data.replace(ITEM.encode(), _APART), bytes, bytes, decode)
    if description.prepare == "characters":
        split, join = symbols.split, symbols.join
        return Spelling(_composed, split, split, join, lambda token: join(token).decode())
    return _standard(description)


def decode(data: bytes) -> str:
    """The words of a model need not be UTF-8."""
    return data.decode(errors="surrogateescape")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _standard(description: Description) -> Spelling:
    from mtpipe.text.detokenizer import Detokenizer  # sacremoses is slow to import
    from mtpipe.text.tokenizer import Tokenizer, cleaned

    source = Tokenizer(description.source, plain_apostrophes=True)

    @cache
    def target() -> Filter:
        return Tokenizer(description.target, description.case == "lower", plain_apostrophes=True)

    def tokenize(data: bytes) -> bytes:
        if ITEM.encode() not in data:
            return source(data)
        tokens = source(data.replace(ITEM.encode(), ITEM_LETTER.encode()))
        return _LETTER.sub(rb" \1%s\2 " % _APART, tokens)

    detokenize = Detokenizer(description.target)
    return Spelling(
        cleaned, tokenize, lambda data: target()(data), detokenize, lambda t: unescape(t.decode())
    )
