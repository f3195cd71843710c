"""Telling a program's texts from the settings and data that are kept in the same formats."""

import os
import re
from collections.abc import Iterable

from mtpipe.documents.locale_paths import names_texts
from mtpipe.documents.registry import FORMATS
from mtpipe.documents.segments import LETTER
from mtpipe.documents.settings import FillSettings, NoTexts
from mtpipe.files import TextFile

# A path, a version or a name in a program; or a command line.
_CODE = re.compile(
    r"\S*(?:[\w.][./:_@=*-][\w*/]|\d|[a-z][A-Z])\S*$|true$|false$|.*(?: --?[a-z]|&&)"
)
_SETTINGS = re.compile(  # the names that build tools and frameworks give theirs
    r"(?i)(?:^|[._-])(?:package|manifest|composer|compose|\w*config|lock|schema|pubspec|mkdocs"
    r"|application|gradle|wrapper|log4j2?|logging|openapi|swagger)[._-]"
)


def is_in_doubt(file: TextFile, languages: tuple[str, str], settings: FillSettings) -> bool:
    """Whether neither the user nor the file's path says that it holds texts."""
    general = FORMATS[settings.format or ""].general
    return general and not (settings.insist or names_texts(file.path, languages))


def refuse_data(
    file: TextFile, values: Iterable[str | None], settings: FillSettings, records: bool = False
) -> None:
    """`values` has None for each that is not a string."""
    worded = [bool(v and LETTER.search(v) and not _CODE.match(v)) for v in values if v != ""]
    if records or 2 * sum(worded) < len(worded) or _SETTINGS.search(os.path.basename(file.path)):
        remedy = f"to translate every string in it, give --format {settings.format}"
        raise NoTexts(f"seems to hold data or settings, not a program's texts; {remedy}", str(file))
