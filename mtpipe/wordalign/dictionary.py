"""A bilingual dictionary as a prior: each entry counts as one link, or as its weight."""

import re
from collections.abc import Iterator

import numpy as np

from mtpipe.documents.registry import format_of
from mtpipe.documents.rows import read_rows
from mtpipe.files import TextFile
from mtpipe.wordalign.counts import PAIR, SIDES
from mtpipe.wordalign.model import Model

_MAX_WEIGHT = 1e6
_MAX_WORDS = 20


def with_dictionary(model: Model, file: TextFile) -> Model:
    entries = list(_word_pairs(file))
    pairs = np.zeros(len(entries), PAIR)  # with no squares, nothing is left out of their counts
    pairs["count"] = [weight for _, _, weight in entries]
    for side, vocabulary in enumerate(model.vocabularies):
        pairs[SIDES[side]] = vocabulary.add(entry[:2][side].encode() for entry in entries)
    pairs = np.concatenate((model.counts.dictionary, pairs[pairs["count"] > 0]), dtype=PAIR)
    return model._replace(counts=model.counts._replace(dictionary=pairs))


def _word_pairs(file: TextFile) -> Iterator[tuple[str, str, float]]:
    """An entry of several words is shared among all its pairs of words."""
    for number, cells in read_rows(file, "csv" if format_of(file.path) == "csv" else "tsv"):
        if not (line := "\t".join(cells).rstrip()):
            continue
        fields = line.split("\t") if "\t" in line.strip() else line.split()
        try:
            source, target = (re.findall("[^ ]+", field) for field in fields[:2])
            weight = float(fields[2]) if len(fields) > 2 else 1.0
            shorter, longer = sorted((len(source), len(target)))
            if not (shorter > 0 and longer <= _MAX_WORDS and 0 <= weight <= _MAX_WEIGHT):
                raise ValueError("out of range")
        except ValueError:
            message = f"expected up to {_MAX_WORDS} source words, a tab and their translation"
            raise file.error(
                f"{message}, then perhaps a tab and a weight such as 0.5", number
            ) from None
        yield from ((e, f, weight / longer) for e in source for f in target)
