"""How projects name a resource file's language in its path.

locales/en.json    locales/en/common.json    devise.en.yml    messages_en.properties
en.lproj/          Base.lproj/               values/          values-pt-rBR/
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import PurePath
from typing import NamedTuple

from mtpipe.documents.language_codes import distance
from mtpipe.files import StrPath

_CODE = r"[a-z]{2,3}(?:[-_][A-Z][a-z]{3})?(?:[-_](?:[A-Za-z]{2}|\d{3}))?"
_IN_NAME = re.compile(rf"(?:^|(?<=[._-]))(?=({_CODE})\.)")
_FOLDER = re.compile(rf"({_CODE}|Base(?=\.))(\.lproj)?")
_VALUES = re.compile(
    r"(values(?:-mcc\d+)?(?:-mnc\d+)?)"
    r"(?:-((?!car\b)[a-z]{2,3}(?:-r[A-Z]{2})?|b\+[\w+]+))?((?:-.+)?)"
)
_ANDROID_CODES = {"he": "iw", "id": "in", "yi": "ji"}  # older, and read by every version
_TEXTS = re.compile(r"(?i)(?<![a-z])(?:locales?|i18n|l10n|lang|translations?|messages|strings)\b")


class Mark(NamedTuple):
    """A place in a path that names a language, or that would in a translation's path."""

    code: str | None  # None for the project's base language
    part: int
    before: str
    after: str
    style: str  # what joins a language to its region; r for Android's way
    sure: bool  # unlike the id of user_id.json


class Version(NamedTuple):
    """A file that may have the same texts as others, in another language."""

    name: PurePath
    size: int
    marks: list[Mark]

    @property
    def code(self) -> str | None:
        return self.marks[0].code if self.marks else None

    def name_in(self, language: str) -> PurePath:
        if not self.marks:
            return self.name
        parts = list(self.name.parts)
        for mark in self.marks:
            parts[mark.part] = mark.before + _spelled(language, mark.style) + mark.after
        return PurePath(*parts)


def _spelled(language: str, style: str) -> str:
    first, *rest = re.split("[-_]", language)
    if style != "r":
        return style.join([first, *rest])
    if len(first) == 2 and [len(subtag) for subtag in rest] in ([], [2]):
        return "-r".join([_ANDROID_CODES.get(first, first), *map(str.upper, rest)])
    return "+".join(["b", first, *rest])


def is_locale(code: str, wanted: Sequence[str] = ()) -> bool:
    return bool(re.fullmatch(_CODE, code)) and (_is_known(code) or _is_wanted(code, wanted))


@cache
def _is_known(code: str) -> bool:
    from babel.localedata import exists

    return exists(re.split("[-_]", code)[0])


def _is_wanted(code: str | None, wanted: Sequence[str]) -> bool:
    return code is not None and any(distance(own, code) is not None for own in wanted)


def is_same(language: str, code: str | None) -> bool:
    """As de and de-DE are, but not de and de-CH."""
    return code is not None and distance(language, code) in (0, 1)


def marks_of(parts: Sequence[str], wanted: Sequence[str]) -> list[Mark]:
    """Those of one language: in en/sms.json, the wanted one, although sms is Skolt Sami."""
    marks = list(_marks(parts, wanted))
    best = max(marks, key=lambda m: (_is_wanted(m.code, wanted), m.sure, m.part), default=None)
    return [mark for mark in marks if best and mark.code == best.code]


def _marks(parts: Sequence[str], wanted: Sequence[str]) -> Iterator[Mark]:
    for part, folder in enumerate(parts[:-1]):
        if (match := _VALUES.fullmatch(folder)) and parts[-1].endswith(".xml"):
            code = match[2] and re.sub(r"-r|\+", "-", match[2].removeprefix("b+"))
            yield Mark(code, part, match[1] + "-", match[3], "r", True)
        elif (match := _FOLDER.fullmatch(folder)) and (match[2] or is_locale(match[1], wanted)):
            code = None if match[1] == "Base" else match[1]
            sure = bool(match[2]) or _is_plain_code(match[1])
            yield Mark(code, part, "", match[2] or "", _style(match[1], parts[-1]), sure)
    for name in parts[-1:]:
        found = [match for match in _IN_NAME.finditer(name) if is_locale(match[1], wanted)]
        if match := max(found, key=lambda own: _is_wanted(own[1], wanted), default=None):
            before, after = name[: match.start(1)], name[match.end(1) :]
            sure = not before and _is_plain_code(match[1])
            yield Mark(match[1], len(parts) - 1, before, after, _style(match[1], name), sure)


def _is_plain_code(code: str) -> bool:
    """Many codes of three letters are also words."""
    return len(code) != 3


def _style(code: str, name: str) -> str:
    return "_" if "_" in code or name.endswith((".properties", ".arb", ".ts")) else "-"


def language_of(path: StrPath, wanted: Sequence[str]) -> str | None:
    """The language that a file's name or its folder's gives."""
    marks = marks_of(os.fspath(path).split(os.sep)[-2:], wanted)
    return next((m.code for m in marks if m.sure or _is_wanted(m.code, wanted)), None)


def names_texts(path: StrPath, wanted: Sequence[str]) -> bool:
    """Whether the path is that of a program's texts. A site's en/ may as well hold data."""
    *folders, name = os.fspath(path).split(os.sep)[-3:]
    labelled = any(_is_wanted(mark.code, wanted) for mark in _marks([name], wanted))
    return labelled or any(map(_TEXTS.search, [*folders, name]))


def version_of(name: PurePath, size: int, wanted: Sequence[str]) -> Version:
    marks = marks_of(name.parts, wanted)
    if not marks and name.suffix == ".properties":
        marks = [Mark(None, len(name.parts) - 1, name.stem + "_", name.suffix, "_", False)]
    return Version(name, size, marks)


def grouped(versions: Iterable[Version], wanted: Sequence[str]) -> dict[PurePath, list[Version]]:
    """By their names without a language. A doubtful mark counts only if it has company."""
    groups: dict[PurePath, list[Version]] = defaultdict(list)
    for version in versions:
        groups[version.name_in("und")].append(version)
    for group in groups.values():
        first = group[0]
        if len(group) == 1 and not any(m.sure or _is_wanted(m.code, wanted) for m in first.marks):
            group[0] = first._replace(marks=[])
    return groups


def closest(group: Sequence[Version], language: str, base: bool = True) -> Version | None:
    """The file to take for a language. With `base`, one that names no language may be it.

    A file under half the size of another holds only exceptions to that, as en-GB often does.
    """

    def gap(version: Version) -> float | None:
        return distance(language, version.code) if version.code else 0.5 if base else None

    fits = [version for version in group if gap(version) is not None]
    largest = max((version.size for version in fits), default=0)
    whole = (version for version in fits if 2 * version.size >= largest)
    return min(whole, key=lambda version: gap(version) or 0, default=None)
