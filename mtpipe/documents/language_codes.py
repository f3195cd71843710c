"""Matching the language that a user asks for with the codes in a file."""

import re
from functools import lru_cache

from langcodes import Language

from mtpipe.files import TextFile
from mtpipe.progress import log

Codes = tuple[str | None, ...]
_UNLABELLED = 1000  # further than any labelled text that fits


@lru_cache(4096)
def distance(wanted: str, found: str | None) -> int | None:
    """None if they clash. `de` fits `deu` and `de-AT`, but `de-DE` does not fit `de-AT`."""
    if found is None:
        return _UNLABELLED
    if wanted.lower().replace("_", "-") == found.lower().replace("_", "-"):
        return 0
    try:
        one, other = _parse(wanted), _parse(found)
    except ValueError:
        return None
    if Language.make(one.language).distance(Language.make(other.language)) > 1:  # 1: no and nb
        return None
    if one.territory and other.territory and one.territory != other.territory:
        return None
    specific = other.script or other.territory
    if specific and one.maximize().script != other.maximize().script:  # zh and zh-TW
        return None
    return 1 + one.distance(other)


def _parse(code: str) -> Language:
    """A language tag, or a locale's name such as de_DE.UTF-8 or sr@latin."""
    language = Language.get(re.split("[.@]", code)[0])
    return language.update_dict({"script": "Latn"}) if code.endswith("@latin") else language


@lru_cache(4096)
def assign(wanted: tuple[str, ...], found: Codes) -> tuple[int, ...] | None:
    """For each wanted language, a different index into `found`. The closest match goes first."""
    fits = [
        (gap, side, index)
        for side, language in enumerate(wanted)
        for index, code in enumerate(found)
        if (gap := distance(language, code)) is not None
    ]
    chosen: dict[int, int] = {}
    for _, side, index in sorted(fits):
        if side not in chosen and index not in chosen.values():
            chosen[side] = index
    return tuple(map(chosen.__getitem__, sorted(chosen))) if len(chosen) == len(wanted) else None


def warn_if_other(file: TextFile, wanted: tuple[str, str], found: Codes) -> None:
    """Only a warning, since the labels are as likely to be wrong as the choice of system."""
    if any(distance(*pair) is None for pair in zip(wanted, found)):
        labels = " to ".join(code or "?" for code in found)
        log.warning("%s: is labelled %s, but the system translates %s to %s", file, labels, *wanted)
