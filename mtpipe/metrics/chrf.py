"""chrF (Popović 2015) and chrF++, with sacreBLEU's values.

sacreBLEU does not publish a sentence's counts, which resampling needs, so they are made here: for
each order, the n-grams of the translation, those of the reference, and the matches.
"""

import string
from collections.abc import Iterator, Sequence

import numpy as np
from sacrebleu.metrics.chrf import CHRF

from mtpipe.ragged import Array, Ragged, from_rows, offsets

_BATCH = 200  # sentences; so few are sorted within the processor's cache


def statistics(
    translations: Sequence[str], references: Sequence[Sequence[str]], word_order: int
) -> list[list[float]]:
    """A row for each sentence, against the reference that suits it best."""
    choices = zip(*(_rows(translations, lines, word_order) for lines in references))
    return [rows[0] if len(rows) == 1 else max(rows, key=f_score) for rows in choices]


def f_score(row: Sequence[float]) -> float:
    """Out of 100. Orders that either side is too short for are left out."""
    precision = recall = orders = 0.0
    for written, wanted, matches in zip(row[0::3], row[1::3], row[2::3]):
        if written and wanted:
            precision, recall = precision + matches / written, recall + matches / wanted
            orders += 1
    if not precision:
        return 0.0
    precision, recall, weight = precision / orders, recall / orders, CHRF.BETA**2
    return 100 * ((1 + weight) * precision * recall / (weight * precision + recall))


def _rows(
    translations: Sequence[str], references: Sequence[str], word_order: int
) -> Iterator[list[float]]:
    for first in range(0, len(translations), _BATCH):
        lines = [*translations[first : first + _BATCH], *references[first : first + _BATCH]]
        columns = [*_counts(characters(lines), CHRF.CHAR_ORDER)]
        if word_order:
            columns += _counts(_words(lines), word_order)
        yield from np.column_stack(columns).tolist()


def _counts(lines: Ragged, order: int) -> Iterator[Array]:
    """Three columns for each order. The translations are the first half of the lines."""
    pairs, symbols = lines.rows // 2, int(lines.values.max(initial=0)) + 1
    places = np.arange(len(lines.values))
    line = np.repeat(np.arange(lines.rows), lines.lengths())
    ngrams = line % pairs  # numbered so that only the two lines of a pair can share one
    for n in range(order):
        fits = places + n < lines.starts[line + 1]
        places, line = places[fits], line[fits]
        keys = ngrams[fits] * symbols + lines.values[places + n]
        kinds, ngrams = np.unique(keys, return_inverse=True)
        sides = np.bincount(2 * ngrams + line // pairs, minlength=2 * len(kinds))
        owners = np.empty(len(kinds), np.int64)
        owners[ngrams] = line % pairs
        written, wanted = np.bincount(line, minlength=lines.rows).reshape(2, pairs)
        yield written * (wanted > 0)
        yield wanted
        yield np.bincount(owners, np.minimum(sides[0::2], sides[1::2]), pairs)


def characters(lines: Sequence[str]) -> Ragged:
    """The code points that chrF counts, which are all but spaces."""
    joined = ["".join(line.split()) for line in lines]
    points = np.frombuffer("".join(joined).encode("utf-32-le", "surrogatepass"), "<u4")
    return Ragged(points, offsets(list(map(len, joined))))


def _words(lines: Sequence[str]) -> Ragged:
    numbers: dict[str, int] = {}
    return from_rows(
        [numbers.setdefault(part, len(numbers)) for word in line.split() for part in _parts(word)]
        for line in lines
    )


def _parts(word: str) -> tuple[str, ...]:
    """chrF++ takes one mark off a word: from its end, or else from its start."""
    if len(word) > 1 and word[-1] in string.punctuation:
        return word[:-1], word[-1]
    if len(word) > 1 and word[0] in string.punctuation:
        return word[0], word[1:]
    return (word,)
