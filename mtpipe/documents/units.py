"""What the readers of every format yield."""

from collections.abc import Mapping
from typing import NamedTuple, TypeVar

T = TypeVar("T")

FUZZY = "fuzzy"
UNTRANSLATED = "untranslated"


class Variant(NamedTuple):
    language: str | None  # as the file spells it, if it says
    text: str


class Usage(NamedTuple):
    """What tells apart the translations of one text."""

    context: str = ""  # such as gettext's msgctxt, or a resource's key
    plural: str = ""  # the target language's CLDR category, such as few
    original: str = ""  # the text as its file and a memory have it, if plural branches were added


class Unit(NamedTuple):
    """One text in several languages, the original first."""

    variants: list[Variant]
    line: int | None = None
    flaw: str | None = None  # why it is not fit for a corpus, such as FUZZY
    usage: Usage = Usage()
    document: object = None  # in a file of several, what tells its own from the one before


class Entry(NamedTuple):
    """A text in a file that holds one language."""

    variant: Variant
    line: int


Entries = dict[tuple[str, ...], Entry]  # by whatever key the file's translation shares


def counterpart(texts: Mapping[tuple[str, ...], T], key: tuple[str, ...]) -> T | None:
    """The text under a key. A language with no form for `few` says the same with its `other`."""
    general = (*key[:-1], "other") if key[-1] in ("two", "few", "many") else key
    return texts.get(key) or texts.get(general)


def is_stand_in(source: str, target: str) -> bool:
    """Where nobody has translated a program's text yet, its file often repeats the source."""
    return source == target and " " in source.strip()


class Paragraph(NamedTuple):
    text: str  # never empty; on one line, with single spaces
    start: float | None = None  # seconds, for a subtitle
    end: float | None = None
