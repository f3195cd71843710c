"""Building a rule table: the passes of `build`, on rules that are spelt out a range at a time."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mtpipe.files import write_chunks
from mtpipe.phrases.build import Builder, Counts, Index, Take
from mtpipe.phrases.corpus import Batch, Corpus
from mtpipe.phrases.counting import PAIR, count_pairs
from mtpipe.phrases.extraction import OCCURRENCE
from mtpipe.phrases.gaps import RULE, extract_rules
from mtpipe.phrases.patterns import has_gaps, labels_of, leading_symbols, spell
from mtpipe.phrases.pruning import Cutoff, common_rows, cutoff
from mtpipe.phrases.scoring import Rows, score_pairs
from mtpipe.phrases.settings import GLUE_GRAMMAR, RULE_TABLE, PhraseSettings
from mtpipe.phrases.smoothing import Smoothing
from mtpipe.ragged import Array, frozen

_GLUE_RULES = b"""\
<s> [X] ||| <s> [S] ||| 1 ||| 0-0 ||| 0 ||| |||
[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0 1-1 ||| 0 ||| |||
[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| 2.718 ||| 0-0 1-1 ||| 0 ||| |||
"""
_PLACES = ("source", "target", "inverse_source", "inverse_target")
_COUNTS = {"count": "u4", "weight": "f4", "target_count": "f4", "target_pairs": "u4"}
# A distinct rule. It is a PAIR with patterns for its places.
COUNTED_RULE = np.dtype(
    (np.record, [*((name, "i8") for name in _PLACES), *_COUNTS.items(), ("swapped", "?")])
)


def _with_fields(record: np.dtype, **types: str) -> np.dtype:
    fields = {name: record[name] for name in record.names or ()} | types
    return np.dtype((np.record, [*fields.items()]))


_SPELT_OCCURRENCE = _with_fields(OCCURRENCE, weight="f4")
_SPELT_PAIR = _with_fields(PAIR, weight="f8", target_count="f8", gaps="?")


def write_glue(folder: Path) -> None:
    """Before the table, so that a table that is there has its glue."""
    write_chunks([_GLUE_RULES], folder / GLUE_GRAMMAR)


class RuleBuilder(Builder):
    occurrence, pair = RULE, COUNTED_RULE
    bytes_per_token = 12_000

    def __init__(self, index: Index, settings: PhraseSettings) -> None:
        super().__init__(index, settings._replace(reordering="none"))
        self.names = (RULE_TABLE,)
        self._cutoff = Cutoff(settings.min_count - 1, 0)
        self._source = self.corpus.source, labels_of(self.corpus.source)
        self._target = self.corpus.target, labels_of(self.corpus.target)

    def occurrences_in(self, batch: Batch) -> Iterator[tuple[Array, Array]]:
        for rules in extract_rules(self.corpus, batch, self.settings):
            yield rules, self.targets.locate(leading_symbols(*self._target, rules["target"]))

    def source_ranges(self, pairs: Array) -> Array:
        return self.sources.locate(leading_symbols(*self._source, pairs["source"]))

    def counted(self, occurrences: Array) -> Array:
        # Two rules may differ only in the order of their gaps. The swapped one comes second.
        rules = occurrences.take(np.argsort(occurrences["swapped"], kind="stable"))
        corpus, spelt = self._spelt(rules, "", _SPELT_OCCURRENCE)
        spelt["weight"] = rules["weight"]
        # Counting only hashes the source words, so the head can tell those two apart.
        heads = spelt["source"] + spelt["source_length"] - 1
        corpus.source.tokens["word"][heads] = rules["swapped"]
        pairs = count_pairs(frozen(corpus), spelt, _SPELT_PAIR)
        rows = np.empty(len(corpus.target.tokens), np.int32)
        rows[spelt["target"]] = np.arange(len(rules))
        counted = np.empty(len(pairs), COUNTED_RULE)
        for prefix in ("", "inverse_"):
            chosen = rules.take(rows[pairs[f"{prefix}target"]])
            counted[f"{prefix}source"] = chosen["source"]
            counted[f"{prefix}target"] = chosen["target"]
        counted["swapped"] = chosen["swapped"]
        for name in _COUNTS:
            counted[name] = pairs[name]
        return counted

    def scored(self, pairs: Array, smoothing: Smoothing) -> tuple[Corpus, Rows]:
        corpus, spelt = self._spelt(pairs, "inverse_", _SPELT_PAIR)
        spelt["inverse_source"] = spelt["source"]
        spelt["gaps"] = has_gaps(pairs["source"])
        for name in _COUNTS:
            spelt[name] = pairs[name]
        corpus = frozen(corpus)
        return corpus, score_pairs(corpus, spelt, smoothing)

    def prune(self, rows: Rows) -> Rows:
        if self._cutoff.seen:
            common = common_rows(rows.pairs["count"], rows.source_counts, self._cutoff)
            rows = rows.take(np.flatnonzero(common | ~rows.pairs["gaps"]))
        return super().prune(rows)

    def estimate(self, counts: Counts) -> Smoothing:
        """The counts of counts also show where pruning has to cut."""
        if self.settings.max_rules:
            fitting = cutoff(counts.having, self.settings.max_rules)
            self._cutoff = max(self._cutoff, fitting, key=lambda own: own.seen - own.share)
        return super().estimate(counts)

    def _spelt(self, rules: Array, prefix: str, record: np.dtype) -> tuple[Corpus, Array]:
        """A corpus of the rules, and records of their places. `prefix` picks the source's links."""
        f, e, inverse_f, inverse_e, swapped = (
            np.ascontiguousarray(rules[name])
            for name in ("source", "target", f"{prefix}source", f"{prefix}target", "swapped")
        )
        source, sources = spell(*self._source, inverse_f, inverse_e, swapped)
        target, targets = spell(*self._target, e, f, swapped)
        spelt = np.zeros(len(rules), record)
        spelt["source"], spelt["source_length"] = sources[:-1], np.diff(sources)
        spelt["target"], spelt["target_length"] = targets[:-1], np.diff(targets)
        return Corpus(source, target, []), spelt

    def write(self, pairs: Take, numbers: range, counts: Counts, folder: Path) -> int:
        write_glue(folder)
        return super().write(pairs, numbers, counts, folder)

    def join(self, parts: list[Path], counts: Counts, folder: Path) -> None:
        write_glue(folder)
        super().join(parts, counts, folder)
