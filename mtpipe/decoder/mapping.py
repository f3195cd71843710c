"""A model's factors, and the paths of steps that [mapping] makes of its tables.

A token is a word's factors with a delimiter between them, as in `houses|house|NNS`. The input's
tokens are in the order of [input-factors]. An option's have every factor that any step makes, in
the order of their numbers, with bars between them.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from mtpipe.formats.moses_ini import Feature, Ini, Line

Layout = tuple[int, ...]  # the factors of a token, in order

WORD = 0  # the factor that is the word itself
BAR = b"|"
SECTIONS = ("mapping", "input-factors", "factor-delimiter", "decoding-graph-backoff")
_FACTOR = "[0-9]{1,2}"


class Step(NamedTuple):
    feature: Feature
    generates: bool  # it reads target factors word by word, and not the source phrase
    reads: Layout
    writes: Layout


class Path(NamedTuple):
    steps: tuple[Step, ...]
    backoff: int = 0  # if set, it is only for spans of up to so many words that lack options

    @property
    def makes(self) -> set[int]:
        return {factor for step in self.steps for factor in step.writes}


class Factors(NamedTuple):
    source: Layout
    target: Layout
    delimiter: bytes  # in the input, and in phrase and reordering tables
    paths: tuple[Path, ...]

    def split(self, token: bytes) -> dict[int, bytes]:
        """One of the input's tokens, by factor."""
        return dict(zip(self.source, token.rsplit(self.delimiter, len(self.source) - 1)))

    def word(self, token: bytes) -> bytes:
        return self.split(token).get(WORD, token)

    def spells_as_options(self, layout: Layout) -> bool:
        """Whether a table with these target factors does."""
        return layout == self.target and (self.delimiter == BAR or len(layout) == 1)

    def is_direct(self, path: Path) -> bool:
        """Whether the pairs of its one table are options as they stand."""
        return len(path.steps) == 1 and self.spells_as_options(path.steps[0].writes)

    def everywhere(self, factors: Iterable[int]) -> bool:
        return all(path.makes.issuperset(factors) for path in self.paths)


def factors_of(feature: Feature, key: str) -> Layout:
    """Of a feature that `read_factors` has checked."""
    return tuple(map(int, feature.settings.get(key, str(WORD)).split(",")))


def read_factors(
    ini: Ini, features: list[Feature], tables: dict[str, list[Feature]], glue: list[Feature]
) -> Factors:
    """`tables` has those that T and G number. The search sees to the glue, which gets no path."""
    for feature in features:
        for key, value in feature.settings.items():
            if key.endswith("factor"):
                _layout(ini, value.split(","), f"{key}={value}", feature.line)
    lines = ini.sections.get("input-factors") or [Line(None, str(WORD))]
    source = _layout(ini, _values(lines), "[input-factors]", lines[0].number)
    named = _with_backoff(ini, _paths(ini, tables))
    paths = tuple(path for path in named if path.steps[0].feature not in glue)
    target = tuple(sorted(set().union(*(path.makes for path in paths))))
    delimiter = "".join(_values(ini.sections.get("factor-delimiter", [])))
    factors = Factors(source, target, delimiter.encode(errors="surrogateescape") or BAR, paths)
    if not paths or WORD not in source or not factors.everywhere([WORD]):
        raise ini.error("factor 0 is the word; the input and every path of [mapping] must have it")
    for feature in features:
        if feature not in tables["G"]:
            _check_factors(ini, factors, feature, scores=feature not in tables["T"])
    return factors


def _values(lines: list[Line]) -> list[str]:
    return [value for line in lines for value in line.text.split()]


def _layout(ini: Ini, texts: list[str], name: str, line: int | None) -> Layout:
    layout = tuple(int(text) for text in texts if re.fullmatch(_FACTOR, text))
    if len(set(layout)) != len(texts):
        raise ini.error(f"{name} must list different factors, by numbers below 100", line)
    return layout


def _paths(ini: Ini, tables: dict[str, list[Feature]]) -> list[Path]:
    paths: dict[str, list[Step]] = {}
    for number, text in ini.sections.get("mapping") or [Line(None, "0 T 0")]:
        found = re.fullmatch(r"(?:([0-9]{1,9})\s+)?([TG])\s+([0-9]{1,9})", text)
        if not found or int(found[3]) >= len(tables[found[2]]):
            remedy = "write a path, T or G, and the number of such a table, all from 0"
            raise ini.error(f"{text} in [mapping] names no table; {remedy}", number)
        feature, steps = tables[found[2]][int(found[3])], paths.setdefault(found[1] or "0", [])
        layouts = (factors_of(feature, key) for key in ("input-factor", "output-factor"))
        step = Step(feature, found[2] == "G", *layouts)
        if step.generates and not Path(tuple(steps)).makes.issuperset(step.reads):
            message = f"no earlier step of [mapping] makes the input-factor of {feature.name}"
            raise ini.error(f"{message}; put it after one that does", number)
        steps.append(step)
    used = [step.feature for steps in paths.values() for step in steps]
    for kind, features in tables.items():
        for number, feature in enumerate(features):
            if feature not in used:
                message = f"{feature.name} is in no path; add `{len(paths)} {kind} {number}`"
                raise ini.error(f"{message} or the like to [mapping]", feature.line)
    return [Path(tuple(steps)) for steps in paths.values()]


def _with_backoff(ini: Ini, paths: list[Path]) -> tuple[Path, ...]:
    """As in Moses, the first path is always taken."""
    lines = ini.sections.get("decoding-graph-backoff", [])
    if not all(re.fullmatch("[0-9]{1,9}", value) for value in _values(lines)):
        message = "[decoding-graph-backoff] takes a number of words for each path"
        raise ini.error(message, lines[0].number)
    lengths = [0, *map(int, _values(lines)[1:]), *[0] * len(paths)]
    return tuple(path._replace(backoff=length) for path, length in zip(paths, lengths))


def _check_factors(ini: Ini, factors: Factors, feature: Feature, scores: bool) -> None:
    """A feature that `scores` options, and does not make them, must find its factors in all."""
    if not set(factors.source).issuperset(factors_of(feature, "input-factor")):
        message = f"input-factor={feature.settings['input-factor']} is not in [input-factors]"
        raise ini.error(f"{message}; list the input's factors there", feature.line)
    if "," in feature.settings.get("factor", ""):
        raise ini.error("a language model scores one factor; give factor= one", feature.line)
    for key in ("factor", "output-factor") if scores else ():
        if not factors.everywhere(factors_of(feature, key)):
            message = f"{key}={feature.settings[key]} is not made by every path of [mapping]"
            raise ini.error(f"{message}; check the tables' output-factor", feature.line)
