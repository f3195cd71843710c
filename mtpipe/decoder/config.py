"""What a moses.ini means: its features, their files, and their columns in the weight vector."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from mtpipe.decoder.mapping import WORD, Factors, Layout, factors_of, read_factors
from mtpipe.formats.moses_ini import Feature, Ini, Line, is_true


class FileKind(NamedTuple):
    """What a feature's `path` names. Both functions take the number of threads last."""

    compiled_name: str  # with {} for what tells several apart
    load: Callable[[Path, int], Any]
    compile: Callable[[Path, Path, int], None]


class Kind(NamedTuple):
    """A type of line in [feature]."""

    settings: tuple[str, ...] = ()  # beyond those that any feature may have
    score_count: Callable[[Ini, Feature], int] = lambda ini, feature: 1
    stateful: bool = False  # Moses prints these first
    repeatable: bool = False
    file: FileKind | None = None


TABLE, REORDERING, LM = "PhraseDictionaryMemory", "LexicalReordering", "KENLM"
GENERATION = "Generation"
UNKNOWN, BACKOFF, LEXICON = "UnknownWordPenalty", "UnknownWordBackoff", "Lexicon"
INPUT, CONSTRAINT = "InputFeature", "ConstrainedDecoding"
_UNTUNED = (UNKNOWN, CONSTRAINT)  # these weigh 1, and stay so, unless moses.ini says otherwise
GLUE = "glue grammar"  # the last table of a hierarchical model
CHART_SEARCHES = ("3", "5")  # values of [search-algorithm]
NO_LIMIT = 1 << 32
_TABLE_LIMIT = 20  # unless a table has a table-limit
FACTORS = ("input-factor", "output-factor")
_ALLOWED = {"bilingual": ["0", "1"]}
_TEXT_TABLE = f"name the text table that it was made from as {TABLE}, then run mt-compile"
_WAYS_OUT = {
    "IRSTLM|SRILM|RANDLM": f"give its ARPA file to {LM}",
    "PhraseDictionary.*|ProbingPT|Mmsapt": _TEXT_TABLE,
    ".*": "remove it and tune again",
}


@dataclass
class Config:
    ini: Ini
    features: list[Feature]  # in the order of their columns
    columns: dict[str, range]
    weights: list[float]
    factors: Factors

    @classmethod
    def of(cls, ini: Ini, known: Mapping[str, Kind]) -> "Config":
        features = _checked_features(ini, known)
        features.sort(key=lambda feature: not known[feature.kind].stateful)
        columns, size = {}, 0
        for feature in features:
            first, size = size, size + _score_count(ini, feature, known[feature.kind])
            columns[feature.name] = range(first, size)
        config = cls(ini, features, columns, [0.0] * size, _checked_factors(ini, features))
        defaults = {feature.name: [1.0] for feature in features if feature.kind in _UNTUNED}
        defaults |= {name: [] for name, own in columns.items() if not own}
        weights = defaults | ini.weights(ini.sections.get("weight", []))
        for feature in features:
            if feature.name not in weights:
                message = f"{feature.name} has no weights; add {feature.name}= to [weight]"
                raise ini.error(message, feature.line)
        config._set_weights(weights)
        return config

    def overwrite_weights(self, lines: Iterable[Line]) -> None:
        self._set_weights(self.ini.weights(lines))

    def _set_weights(self, weights: dict[str, list[float]]) -> None:
        for name, values in weights.items():
            if name not in self.columns:
                raise self.ini.error(f"{name} has weights but is not a feature; remove them")
            columns = self.columns[name]
            if len(values) != len(columns):
                raise self.ini.error(f"{name} needs {len(columns)} weights, not {len(values)}")
            for column, value in zip(columns, values):
                self.weights[column] = self.weights[column] if math.isnan(value) else value

    def of_kind(self, kind: str) -> list[Feature]:
        return [feature for feature in self.features if feature.kind == kind]

    @property
    def bilingual(self) -> Layout:
        """The source factors in bilingual tokens."""
        return next(iter(_bilingual_factors(self.features)), (WORD,))

    @property
    def hierarchical(self) -> bool:
        """Whether its rules may have gaps, and so need the chart search."""
        return bool(self.of_kind(GLUE))

    @property
    def spare_column(self) -> int:
        """Where the values of features that the model lacks go. It weighs nothing."""
        return len(self.weights)

    @property
    def bonus_column(self) -> int:
        """Where the bonuses of lessons go: the column of the tables that weighs most."""
        return max(self.columns_of(TABLE), key=lambda column: abs(self.weights[column]))

    @property
    def scale(self) -> float:
        """The score of one nat in every table and model. Amounts in this unit suit any weights."""
        lms, tables = (
            sum(abs(self.weights[column]) for column in self.columns_of(kind))
            for kind in (LM, TABLE)
        )
        # The surprises come from the language models, so light tables must not narrow the beam.
        return lms + max(tables, 1.6 * lms) or 1.0

    def columns_of(self, kind: str) -> list[int]:
        return [column for feature in self.of_kind(kind) for column in self.columns[feature.name]]

    def column(self, kind: str) -> int:
        return [*self.columns_of(kind), self.spare_column][0]

    def weight(self, column: int) -> float:
        return 0.0 if column == self.spare_column else self.weights[column]

    def tunable(self) -> list[Feature]:
        scoring = (feature for feature in self.features if self.columns[feature.name])
        return [f for f in scoring if switch(self.ini, f, "tuneable", f.kind not in _UNTUNED)]

    def tunable_columns(self) -> list[int]:
        return [column for feature in self.tunable() for column in self.columns[feature.name]]

    def named(self, weights: list[float]) -> dict[str, list[float]]:
        return {name: weights[span.start : span.stop] for name, span in self.columns.items()}


def table_limit(config: Config, table: Feature) -> int:
    return whole_number(config.ini, table, "table-limit", _TABLE_LIMIT) or NO_LIMIT


def backoff_options(config: Config, table: Feature) -> int:
    """A back-off path that starts with this table is for spans with fewer options than this."""
    return whole_number(config.ini, table, "backoff-options", 1)


def whole_number(ini: Ini, feature: Feature, key: str, default: int) -> int:
    value = feature.settings.get(key, str(default))
    if not re.fullmatch(r"[0-9]{1,9}", value):
        raise ini.error(f"{key}={value} is not a whole number", feature.line)
    return int(value)


def switch(ini: Ini, feature: Feature, key: str, default: bool) -> bool:
    try:
        return is_true(feature.settings.get(key, str(default)))
    except ValueError:
        raise ini.error(f"{key} must be true or false", feature.line) from None


def _score_count(ini: Ini, feature: Feature, kind: Kind) -> int:
    count = kind.score_count(ini, feature)
    if whole_number(ini, feature, "num-features", count) != count:
        raise ini.error(f"{feature.name} has {count} scores; fix num-features", feature.line)
    return count


def _checked_features(ini: Ini, known: Mapping[str, Kind]) -> list[Feature]:
    features = ini.features()
    kinds = [feature.kind for feature in features]
    refused = [problem for feature in features for problem in _unsupported(feature, known)]
    if refused:
        lines, names, remedies = zip(*refused)
        message = f"not supported: {', '.join(names)}; {'; '.join(dict.fromkeys(remedies))}"
        raise ini.error(message, lines[0])
    for feature in features:
        if kinds.count(feature.kind) > 1 and not known[feature.kind].repeatable:
            raise ini.error(f"only one {feature.kind} is supported; keep one", feature.line)
    for kind in (TABLE, LM):
        if kind not in kinds:
            raise ini.error(f"there is no {kind} in [feature]; add one")
    if any(line.text in CHART_SEARCHES for line in ini.sections.get("search-algorithm", [])):
        _set_glue_apart(ini, features)
    if UNKNOWN not in kinds:
        features.append(Feature(UNKNOWN, f"{UNKNOWN}0", {}, None))  # words must be copied somehow
    return features


def _set_glue_apart(ini: Ini, features: list[Feature]) -> None:
    *rules, glue = (place for place, feature in enumerate(features) if feature.kind == TABLE)
    if not rules:
        raise ini.error("the chart search needs a glue grammar; add it as the last table")
    features[glue] = features[glue]._replace(kind=GLUE)


def _unsupported(
    feature: Feature, known: Mapping[str, Kind]
) -> Iterable[tuple[int | None, str, str]]:
    if feature.kind not in known:
        ways = (way for kinds, way in _WAYS_OUT.items() if re.fullmatch(kinds, feature.kind))
        yield feature.line, feature.kind, next(ways)
        return
    for key, value in feature.settings.items():
        if key not in ("num-features", "tuneable", "verbosity", *known[feature.kind].settings):
            yield feature.line, f"{key}= on {feature.kind}", "remove it"
        elif value not in _ALLOWED.get(key, [value]):
            yield feature.line, f"{key}={value}", f"use {' or '.join(_ALLOWED[key])}"


def _checked_factors(ini: Ini, features: list[Feature]) -> Factors:
    def of_kind(*kinds: str) -> list[Feature]:
        return [feature for feature in features if feature.kind in kinds]

    tables = {"T": of_kind(TABLE, GLUE), "G": of_kind(GENERATION)}
    factors = read_factors(ini, features, tables, of_kind(GLUE))
    if len(_bilingual_factors(features)) > 1:
        raise ini.error("bilingual models differ in their input-factor; give them all the same")
    return factors


def _bilingual_factors(features: list[Feature]) -> set[Layout]:
    return {factors_of(f, "input-factor") for f in features if f.settings.get("bilingual") == "1"}
