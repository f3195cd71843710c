"""Moses's n-best lists: `0 ||| text ||| LM0= -7.1 TM0= -1 -2 ||| -3.5`, and any further columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from mtpipe.files import TextFile
from mtpipe.formats.moses_ini import is_number, weight_lines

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
        features = f"{self.columns[2].rstrip()} {format_features({name: list(values)})} "
        return "|||".join([*self.columns[:2], features, *self.columns[3:]])


def format_features(features: Features) -> str:
    return " ".join(weight_lines(features))


def format_entry(sentence: int, text: str, features: Features, score: float) -> str:
    text = text.replace("|||", "&#124;" * 3)
    return f"{sentence} ||| {text} ||| {format_features(features)} ||| {score:.6g}"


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
