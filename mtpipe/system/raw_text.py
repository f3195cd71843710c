"""Preparing raw text as a system's training text was prepared, and restoring its output."""

import re
from pathlib import Path

from mtpipe.files import TextFile, join_lines
from mtpipe.system.description import Description
from mtpipe.system.verbatim import mask, respace, symbol_words, unmask
from mtpipe.text.detokenizer import Detokenizer
from mtpipe.text.filters import Filter
from mtpipe.text.protected import PROTECTED
from mtpipe.text.tokenizer import Tokenizer
from mtpipe.text.truecaser import Truecaser, capitalise

_WORD = re.compile(r"\w+")


class RawText:
    """Turns a filter over prepared text with Moses's markup into a filter over raw text."""

    def __init__(self, translate: Filter, description: Description, folder: Path) -> None:
        source, self._case = description.source, description.case
        self._translate = translate
        self._tokenize = Tokenizer(source, self._case == "lower", plain_apostrophes=True)
        self._detokenize = Detokenizer(description.target)
        model = TextFile(folder / f"truecase.{source}")
        self._truecase = Truecaser(model) if self._case == "true" else None

    def __call__(self, data: bytes) -> bytes:
        sources = data.decode().split("\n")[:-1]
        prepared = self._tokenize(data)
        if self._truecase:
            prepared = self._truecase(prepared)
        symbolic = list(map(symbol_words, sources))
        masked = list(map(mask, prepared.split(b"\n"), map(self._groups, symbolic)))
        outputs = self._translate(b"".join(line + b"\n" for line, _ in masked)).split(b"\n")
        lines = [unmask(output, items) + b"\n" for output, (_, items) in zip(outputs, masked)]
        if self._case != "keep":
            lines = list(map(_with_capitals, lines, sources))
        translations = self._detokenize(b"".join(lines)).decode().split("\n")
        return join_lines(map(respace, translations, symbolic))

    def _groups(self, words: list[str]) -> list[bytes]:
        return self._tokenize(join_lines(words)).splitlines() if words else []


def _with_capitals(line: bytes, source: str) -> bytes:
    """The line itself starts with a capital unless its source is a lower-case fragment."""
    first = _WORD.search(PROTECTED.sub("", source))
    if first and first[0].isalpha() and first[0].islower():
        return capitalise(b"x " + line)[2:]
    return capitalise(line)
