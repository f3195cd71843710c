"""Weights for reranking n-best lists: `Name= 0.1 0.2` on each line.

Total is the list's own score, which may hold features that the list does not show.
"""

from mtpipe.files import TextFile
from mtpipe.formats.n_best import Entry, Features, parse_features

TOTAL = "Total"


def features_of(entry: Entry) -> Features:
    return entry.features | {TOTAL: [entry.score]}


def read_weights(file: TextFile) -> Features:
    weights: Features = {}
    for number, line in enumerate(file.lines(), 1):
        try:
            weights |= parse_features(line.partition("#")[0])
        except ValueError:
            raise file.error("is not a line of weights; write Name= 0.1 0.2", number) from None
    if not any(weights.values()):
        raise file.error("has no weights; make them with mt-tune --rerank")
    return weights
