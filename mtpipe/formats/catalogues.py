"""gettext catalogues, PO and MO, through the Translate Toolkit."""

import gettext
import io
import re
import struct
from collections.abc import Iterator
from typing import Any

from translate.storage import base, mo, poheader, pypo

from mtpipe.files import TextFile
from mtpipe.formats.declared import declared_text
from mtpipe.formats.units import FUZZY, Unit, Variant

_CHARSET = re.compile(rb'(?m)^"Content-Type:[^\n]*?charset=([\w-]+)')
# Zope and Plone use keys as ids, and give the English in a comment.
_DEFAULT = re.compile(r'(?ms)^Default: "(.*)"$')


def parse_po(file: TextFile) -> Any:
    text = declared_text(file, _CHARSET)
    text = _CHARSET.sub(b'"Content-Type: text/plain; charset=UTF-8', text, count=1)
    try:
        return pypo.pofile.parsestring(text)
    except ValueError as error:
        line = re.search(r"on line (\d+)", str(error))
        raise file.error("not valid PO; check it with msgfmt", line and int(line[1])) from None


def parse_mo(file: TextFile) -> Any:
    data = b"".join(file.chunks())
    try:
        gettext.GNUTranslations(io.BytesIO(data))  # notices a file that was cut short
        return mo.mofile.parsestring(data)
    except (OSError, ValueError, LookupError, struct.error, base.ParseError):
        raise file.error("not a whole MO file; compile it again, or import the PO") from None


def catalogue_units(catalogue: Any) -> Iterator[Unit]:
    entries = [entry for entry in catalogue.units if not entry.isobsolete()]
    first = next((entry for entry in entries if entry.isheader()), None)
    header = poheader.parseheaderstring(str(first.target)) if first is not None else {}
    languages = (
        header.get("X-Source-Language") or "en",
        header.get("Language") or header.get("Language-Code") or None,
    )
    singular = _singular_form(header.get("Plural-Forms", ""))
    for entry in entries:
        if not entry.isheader():
            flaw = FUZZY if entry.isfuzzy() else None
            for pair in _pairs(entry, singular):
                yield Unit(list(map(Variant, languages, pair)), None, flaw)


def _singular_form(plural_forms: str) -> int:
    """Which form is used for one thing. In Arabic it is the second."""
    try:
        return gettext.c2py(plural_forms.partition("plural=")[2].partition(";")[0])(1)
    except (ValueError, ZeroDivisionError):  # no rule, or a template's blank
        return 0


def _pairs(entry: Any, singular: int) -> list[tuple[str, str]]:
    """The singular with its form, and the plural with each different other form."""
    sources, targets = _forms(entry.source), _forms(entry.target)
    if len(sources) == 1:
        default = _DEFAULT.search(entry.getnotes("developer"))
        return [(pypo.unescape(default[1]) if default else sources[0], targets[0])]
    alone = len(targets) == 1  # the one form of Chinese or Japanese serves for any number
    pairs = ((sources[alone or form != singular], text) for form, text in enumerate(targets))
    return list(dict.fromkeys(pairs))


def _forms(text: Any) -> list[str]:
    return [str(form) for form in getattr(text, "strings", [text or ""])]
