"""Moses's n-best lists: `0 ||| text ||| LM0= -7.1 TM0= -1 -2 ||| -3.5`, and any further columns."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from mtpipe.files import TextFile
from mtpipe.formats.moses_ini import is_number

Features = dict[str, list[float]]
# What the decoder's -t and -tt write after each phrase: |0-3| or |0-3,wa=0-0 1-1 ,...|
_SPAN = re.compile(r" \|[0-9]+-[0-9]+(?:,[^|]*)?\|(?= |$)")
_SHAPE = "write NUMBER ||| translation ||| Name= value ... ||| score"


class Entry(NamedTuple):
    sentence: int  # counted from 0
    text: str  # only the words
    features: Features
    score: float
    columns: list[str]  # as they were written
    line: int

    def with_feature(self, name: str, values: Sequence[float]) -> str:
        added = _feature_template(name, len(values)) % tuple(values)
        features = f"{self.columns[2].rstrip()}{added.decode(errors='surrogateescape')} "
        return "|||".join([*self.columns[:2], features, *self.columns[3:]])


class LineWriter:
    def __init__(self, sizes: Mapping[str, int]) -> None:
        """For features with these names and numbers of values."""
        features = b"".join(_feature_template(name, size) for name, size in sizes.items())
        self._template = b"%%d ||| %%s |||%s ||| %%g" % features

    def line(
        self, sentence: int, text: bytes, values: Sequence[float], score: float, *more: bytes
    ) -> bytes:
        text = text.replace(b"|||", b"&#124;" * 3)  # readers split at any, even within a word
        return b" ||| ".join((self._template % (sentence, text, *values, score), *more)) + b"\n"


def _feature_template(name: str, size: int) -> bytes:
    return b" %s=" % name.encode(errors="surrogateescape").replace(b"%", b"%%") + b" %g" * size


def parse_features(text: str) -> Features:
    """Raises ValueError. Older lists end a name with a colon."""
    features: Features = {}
    values = None
    for token in text.split():
        if token.endswith(("=", ":")):
            values = features.setdefault(token[:-1], [])
        elif values is None:
            raise ValueError(token)
        else:
            values.append(_number(token))
    return features


def read_lists(file: TextFile) -> Iterator[list[Entry]]:
    """The entries of each sentence in turn. The numbers must rise, and may skip sentences."""
    entries = (_entry(file, line, n) for n, line in enumerate(file.lines(), 1) if line.strip())
    latest = -1
    for sentence, group in groupby(entries, lambda entry: entry.sentence):
        found = list(group)
        if sentence < latest:
            raise file.error("sentences are out of order; sort -s -n it", found[0].line)
        latest = sentence
        yield found


def _entry(file: TextFile, line: str, number: int) -> Entry:
    columns = line.split("|||")
    try:
        if len(columns) >= 4 and re.fullmatch(r"\s*[0-9]{1,9}\s*", columns[0]):
            features, score = parse_features(columns[2]), _number(columns[3])
            return Entry(int(columns[0]), _words(columns[1]), features, score, columns, number)
    except ValueError:
        pass
    raise file.error(f"is not a line of an n-best list; {_SHAPE}", number)


def _words(column: str) -> str:
    column = column.rstrip(" \t")
    return (_SPAN.sub("", column) if column.endswith("|") else column).strip(" \t")


def _number(text: str) -> float:
    if not is_number(text):
        raise ValueError(text)
    return float(text)
