"""How each kind of system cuts raw text into tokens, and spells a token for its engine."""

import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from mtpipe.characters import symbols
from mtpipe.formats.xml_input import split
from mtpipe.system.description import Description
from mtpipe.text.escapes import escape, unescape
from mtpipe.text.filters import Memo
from mtpipe.text.normal import normal
from mtpipe.text.protected import ITEM

if TYPE_CHECKING:
    from mtpipe.text.tokenizer import Tokenizer

Tokenize = Callable[[list[str]], list[list[str]]]


class Spelling(NamedTuple):
    normal: Callable[[str], str]  # tokens are cut from the text in this form
    tokenize: Tokenize  # leaves each ITEM as a token of its own
    tokenize_target: Tokenize
    encode: Callable[[str], bytes]  # a token, for the engine
    decode: Callable[[bytes], str]


def spelling_of(description: Description) -> Spelling:
    if description.prepare == "none":
        return Spelling(str, _words, _words, encode, decode)
    if description.prepare == "characters":
        composed = partial(unicodedata.normalize, "NFC")
        spelled = Memo[str, bytes](lambda character: symbols.split(character.encode()))
        joined = Memo[bytes, str](lambda token: symbols.join(token).decode())
        return Spelling(composed, _characters, _characters, spelled.__getitem__, joined.__getitem__)
    target = cache(lambda: tokenizer_of(description, description.target))
    return Spelling(
        normal,
        tokenizer_of(description, description.source).tokens,
        lambda texts: target().tokens(texts),
        Memo[str, bytes](lambda token: encode(escape(token))).__getitem__,
        Memo[bytes, str](lambda word: unescape(decode(word))).__getitem__,
    )


def tokenizer_of(description: Description, language: str, **options: bool) -> "Tokenizer":
    from mtpipe.text.tokenizer import Tokenizer  # sacremoses is slow to import

    is_source = language == description.source
    command = description.source_tokenizer if is_source else description.target_tokenizer
    return Tokenizer(language, command, sacremoses_only=description.format == 1, **options)


def decode(data: bytes) -> str:
    """The words of a model need not be UTF-8."""
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def _words(texts: list[str]) -> list[list[str]]:
    return [list(map(decode, split(encode(text.replace(ITEM, f" {ITEM} "))))) for text in texts]


def _characters(texts: list[str]) -> list[list[str]]:
    return list(map(list, texts))
