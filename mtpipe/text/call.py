"""Tokenising from Python."""

from collections.abc import Iterable
from functools import cache

from mtpipe.errors import strings
from mtpipe.text.detokenizer import Detokenizer
from mtpipe.text.escapes import escape
from mtpipe.text.tokenizer import Tokenizer

# Each remembers the words that it has seen, which makes later calls fast.
_tokenizer, _detokenizer = cache(Tokenizer), cache(Detokenizer)


def tokenize(
    texts: Iterable[str],
    language: str | None = None,
    *,
    lowercase: bool = False,
    normalize: bool = False,
) -> list[list[str]]:
    """The tokens of each text, as mt-tokenize cuts them, but never escaped."""
    lines = [text.replace("\n", " ") for text in strings(texts, "texts")]
    return _tokenizer(language, lowercase=lowercase, normalize=normalize).tokens(lines)


def detokenize(sentences: Iterable[Iterable[str]], language: str = "en") -> list[str]:
    """Running text for each list of tokens."""
    lists = [strings(tokens, f"sentences[{index}]") for index, tokens in enumerate(sentences)]
    lines = [" ".join(map(escape, tokens)).replace("\n", " ") + "\n" for tokens in lists]
    return _detokenizer(language)("".join(lines).encode()).decode().split("\n")[:-1]
