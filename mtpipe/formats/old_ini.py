"""Older spellings of moses.ini: the sections from before Moses 2, and the names of other toolkits.

They are rewritten line for line, so errors still name the right line, and tuning writes the result.
"""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.formats.moses_ini import Feature, Ini

_TABLES = {"0": "Memory", "1": "Binary", "2": "OnDisk", "6": "Memory", "12": "Compact"}
_MODELS = {"0": "SRILM", "1": "IRSTLM", "5": "RANDLM", "8": "KENLM", "9": "KENLM"}
# Each old section of files: the fields of its lines, and the section with their weights.
_FILES = {
    "lmodel-file": ("kind factor order path", "weight-l"),
    "generation-file": ("input-factor output-factor num-features path", "weight-generation"),
    "distortion-file": ("factors type num-features path", "weight-d"),
    "ttable-file": ("kind input-factor output-factor num-features path", "weight-t"),
}
_WEIGHTS = (*(weights for _, weights in _FILES.values()), "weight-w", "weight-u", "weight-i")
_GONE = (*_WEIGHTS, "ttable-limit", "lmodel-oov-feature")


def modernised(ini: Ini) -> Ini:
    if "ttable-file" in ini.sections:
        ini = _with_features(ini)
    lines = list(ini.lines)
    for feature in ini.features():
        if feature.line and (kind := _our_kind(ini, feature)):
            lines[feature.line - 1] = _line(kind, {"name": feature.name} | feature.settings)
    return Ini.of(ini.file, lines)


def _our_kind(ini: Ini, feature: Feature) -> str | None:
    if feature.kind in ("IRSTLM", "SRILM"):
        return "KENLM"
    if feature.kind == "PhraseDictionaryBinary":
        # Its path is that of the text that it was made from, or of an empty file in its place.
        with suppress(UserError):
            if any(TextFile(ini.locate(feature)).chunks(1)):
                return "PhraseDictionaryMemory"
    return None


def _line(kind: str, settings: dict[str, str]) -> str:
    return " ".join([kind, *(f"{key}={value}" for key, value in settings.items())])


def _with_features(ini: Ini) -> Ini:
    if ini.sections.get("search-algorithm") and _values(ini, "search-algorithm")[0] in "35":
        message = "not supported: [ttable-file] in a hierarchical model; rewrite it as [feature]"
        raise ini.error(message)
    lines = _without_old_sections(ini)
    pending = {name: iter(_values(ini, name)) for name in _WEIGHTS}
    added, weights, counts = [], [], Counter[str]()

    def weigh(kind: str, section: str, count: int, line: int | None = None) -> None:
        if len(values := list(islice(pending[section], count))) < count:
            raise ini.error(f"[{section}] has too few weights for {kind}; add them", line)
        weights.append(f"{kind}{counts[kind]}= {' '.join(values)}")
        counts[kind] += 1

    for kind, section in (("Distortion", "d"), ("WordPenalty", "w"), ("UnknownWordPenalty", "u")):
        if _values(ini, f"weight-{section}"):
            added.append(kind)
            weigh(kind, f"weight-{section}", 1)
    if count := min(len(_values(ini, "weight-i")), 2):  # a second one is for the count of words
        added.append(f"InputFeature num-input-features=1 real-word-count={count - 1}")
        weigh("InputFeature", "weight-i", count)
    for section, (_, own_weights) in _FILES.items():
        for kind, _, settings, line in _old_features(ini, section):
            lines[(line or 1) - 1] = _line(kind, settings)
            weigh(kind, own_weights, int(settings["num-features"]), line)
    for section, rest in pending.items():
        if any(rest):
            raise ini.error(f"[{section}] has more weights than its models; remove the others")
    return Ini.of(ini.file, lines).extended({"feature": added, "weight": weights})


def _values(ini: Ini, section: str) -> list[str]:
    return [value for line in ini.sections.get(section, []) for value in line.text.split()]


def _without_old_sections(ini: Ini) -> list[str]:
    lines = list(ini.lines)
    for number, line in enumerate(ini.lines):
        if header := re.match(r"\s*\[\s*(\S*?)\s*\]", line):
            lines[number] = (
                "[feature]" if header[1] in _FILES else "" if header[1] in _GONE else line
            )
    for gone in (own for name in _GONE for own in ini.sections.get(name, [])):
        lines[(gone.number or 1) - 1] = ""
    return lines


def _old_features(ini: Ini, section: str) -> Iterator[Feature]:
    keys, limits = _FILES[section][0].split(), _values(ini, "ttable-limit") or ["20"]
    for place, (number, text) in enumerate(ini.sections.get(section, [])):
        settings = dict(zip(keys, text.split()))
        count = settings.setdefault("num-features", "1")
        if text.split()[len(keys) :] == ["sparse"]:
            raise ini.error("not supported: sparse scores; remove them and tune again", number)
        if len(text.split()) != len(keys) or not re.fullmatch("[0-9]{1,4}", count):
            raise ini.error(f"a line of [{section}] must give: {' '.join(keys)}", number)
        if section == "ttable-file":
            code = settings.pop("kind")
            kind = f"PhraseDictionary{_TABLES.get(code, code)}"
            settings["table-limit"] = limits[min(place, len(limits) - 1)]
        elif section == "lmodel-file":
            code = settings.pop("kind")
            kind = _MODELS.get(code, f"LanguageModel{code}")
            if _values(ini, "lmodel-oov-feature")[place : place + 1] == ["1"]:
                settings |= {"oov-feature": "1", "num-features": "2"}
        elif section == "distortion-file":
            source, _, target = settings.pop("factors").partition("-")
            kind = "LexicalReordering"
            settings |= {"input-factor": source, "output-factor": target}
        else:
            kind = "Generation"
        yield Feature(kind, "", settings, number)
