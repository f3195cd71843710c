"""gettext catalogues, PO and MO, through the Translate Toolkit."""

import gettext
import io
import re
import struct
from collections.abc import Iterator
from typing import Any

from translate.storage import base, mo, poheader, pypo

from mtpipe.documents.declared import Saved, read_saved
from mtpipe.documents.units import FUZZY, Unit, Variant
from mtpipe.files import TextFile

CHARSET = re.compile(rb'(?m)^"Content-Type:[^\n]*?charset=([\w-]+)')
# Zope and Plone use keys as ids, and give the English in a comment.
_DEFAULT = re.compile(r'(?ms)^Default: "(.*)"$')


def read_po(file: TextFile) -> Any:
    return parse_po(file, read_saved(file, file.whole(), CHARSET))


def parse_po(file: TextFile, saved: Saved) -> Any:
    text = CHARSET.sub(_in_utf8, saved.text.encode(), count=1)
    try:
        return pypo.pofile.parsestring(text)
    except (ValueError, AttributeError) as error:  # the latter for a plural with no msgstr
        line = re.search(r"on line (\d+)", str(error))
        raise file.error("not valid PO; check it with msgfmt", line and int(line[1])) from None


def _in_utf8(match: re.Match[bytes]) -> bytes:
    return match[0] if match[1].lower() == b"utf-8" else match[0].removesuffix(match[1]) + b"UTF-8"


def parse_mo(file: TextFile) -> Any:
    data = file.whole()
    try:
        gettext.GNUTranslations(io.BytesIO(data))  # notices a file that was cut short
        return mo.mofile.parsestring(data)
    except (OSError, ValueError, LookupError, struct.error, base.ParseError):
        raise file.error("not a whole MO file; compile it again, or import the PO") from None


def header_of(catalogue: Any) -> dict[str, str]:
    first = next((e for e in catalogue.units if e.isheader() and not e.isobsolete()), None)
    return poheader.parseheaderstring(str(first.target)) if first is not None else {}


def languages_of(header: dict[str, str]) -> tuple[str, str | None]:
    target = header.get("Language") or header.get("Language-Code") or None
    return header.get("X-Source-Language") or "en", target


def catalogue_units(catalogue: Any) -> Iterator[Unit]:
    entries = [entry for entry in catalogue.units if not entry.isobsolete()]
    languages = languages_of(header := header_of(catalogue))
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
    sources, targets = sources_of(entry), forms(entry.target)
    if len(sources) == 1:
        return [(sources[0], targets[0])]
    alone = len(targets) == 1  # the one form of Chinese or Japanese serves for any number
    pairs = ((sources[alone or form != singular], text) for form, text in enumerate(targets))
    return list(dict.fromkeys(pairs))


def sources_of(entry: Any) -> list[str]:
    """The text to translate, and then its plural if it has one."""
    default = not entry.hasplural() and _DEFAULT.search(entry.getnotes("developer"))
    return [pypo.unescape(default[1])] if default else forms(entry.source)


def forms(text: Any) -> list[str]:
    return [str(form) for form in getattr(text, "strings", [text or ""])]
