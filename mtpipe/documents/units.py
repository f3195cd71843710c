"""What every reader of translations yields."""

from typing import NamedTuple

FUZZY = "fuzzy"
UNTRANSLATED = "untranslated"


class Variant(NamedTuple):
    language: str | None  # as the file spells it, if it says
    text: str


class Unit(NamedTuple):
    """One text in several languages, the original first."""

    variants: list[Variant]
    line: int | None = None
    flaw: str | None = None  # why it is not fit for a corpus, such as FUZZY
