"""A gettext catalogue with its empty entries filled in, and marked fuzzy."""

import gettext
import re
from collections.abc import Iterator
from typing import Any

from translate.lang import factory

from mtpipe.documents.catalogues import (
    CHARSET,
    forms,
    header_of,
    languages_of,
    parse_po,
    sources_of,
)
from mtpipe.documents.declared import read_saved
from mtpipe.documents.language_codes import warn_if_other
from mtpipe.documents.segments import Document, Segment, text_of
from mtpipe.files import TextFile
from mtpipe.progress import log

MAX_FORMS = 12
_RULE = re.compile(r"nplurals\s*=\s*(\d{1,9})\s*;\s*plural\s*=\s*([^;]+)")
_PRINTF = re.compile(
    r"%(?:\d+\$|\([^()]*\))?[-+#0 ']*[\d*]*(?:\.[\d*]+)?(?:(?:hh?|ll?|[zjtL])?[a-zA-Z@%]|<\w+>)"
)
_BRACES = re.compile(r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}")
# By an entry's flag: its directives, and the characters that must be doubled outside them.
_FORMATS = {"python-brace": (_BRACES, "[{}]"), "csharp": (_BRACES, "[{}]")}
_FORMATS |= dict.fromkeys("c objc python php perl javascript ruby awk".split(), (_PRINTF, "%"))


def open_catalogue(file: TextFile, data: bytes, languages: tuple[str, str]) -> Document:
    saved = read_saved(file, data, CHARSET)._replace(encoding="utf-8", mark=b"")  # as gettext asks
    catalogue = parse_po(file, saved)
    if not (entries := [entry for entry in catalogue.units if _has_gaps(entry)]):
        return Document([], lambda _: data)
    warn_if_other(file, languages, languages_of(header_of(catalogue)))
    numbers = _complete_header(file, catalogue, languages[1])

    def render(segments: list[Segment]) -> bytes:
        texts = map(text_of, segments)
        for entry in entries:
            if not _fill(entry, [(text, next(texts)) for text in sources_of(entry)], numbers):
                log.warning("%s: left %r empty, as its placeholders changed", file, entry.getid())
        return saved.encode(bytes(catalogue).decode())

    return Document([[text] for entry in entries for text in sources_of(entry)], render)


def _has_gaps(entry: Any) -> bool:
    source = forms(entry.source)[0]
    wanted = source.strip() and source != "translator-credits" and not entry.isobsolete()
    return bool(wanted) and not all(forms(entry.target))


def _complete_header(file: TextFile, catalogue: Any, language: str) -> list[list[int]]:
    """Fill in what a template leaves blank. Returns, for each plural form, some of its numbers."""
    header, known = header_of(catalogue), factory.getlanguage(language.replace("-", "_"))
    blank = {"Content_Type": "text/plain; charset=UTF-8"} if "Content-Type" not in header else {}
    if not languages_of(header)[1]:
        blank["Language"] = language.replace("-", "_")
    if not (rule := _RULE.search(header.get("Plural-Forms", ""))):
        count, plural = (known.nplurals, known.pluralequation) if known.nplurals else (2, "n != 1")
        if "Plural-Forms" in header or any(entry.hasplural() for entry in catalogue.units):
            blank["Plural_Forms"] = f"nplurals={count}; plural={plural};"
    else:
        count, plural = int(rule[1]), rule[2]
    if blank:
        catalogue.updateheader(add=True, **blank)
    try:
        chosen = list(map(gettext.c2py(plural), range(200)))
        if not 0 <= max(chosen) < count <= MAX_FORMS:
            raise ValueError
    except (ValueError, ZeroDivisionError):
        raise file.error("its Plural-Forms is not a valid rule; check it with msgfmt -c") from None
    return [[n for n, own in enumerate(chosen) if own == form] for form in range(count)]


def _fill(entry: Any, pairs: list[tuple[str, str]], numbers: list[list[int]]) -> bool:
    """`pairs` has the singular with its translation, and then any plural."""
    texts = [text for source, target in pairs for text in _checked(entry, source, target)]
    if len(texts) < len(pairs):
        return False
    if entry.hasplural():
        # "One file" will not do for a form that also serves 21, as Russian's first does.
        same = all(rule.findall(texts[0]) == rule.findall(texts[1]) for rule in (_PRINTF, _BRACES))
        singular = [1 in own and (own == [1] or (same and len(numbers) > 1)) for own in numbers]
        old = forms(entry.target) + [""] * len(numbers)
        entry.target = [text or texts[not one] for text, one in zip(old, singular)]
    else:
        # The text may have come from a comment, but msgfmt compares its line ends with the id's.
        entry.target = texts[0] if pairs[0][0] == entry.source else texts[0].strip("\n")
    entry.markfuzzy()
    return True


def _checked(entry: Any, source: str, target: str) -> Iterator[str]:
    """The translation as a format string, if it has the directives of the source."""
    for flag, (directive, special) in _FORMATS.items():
        if re.search(rf"(?<![\w-]){flag}-format", "".join(entry.typecomments)):
            wanted = directive.findall(source)
            either = "|".join([*map(re.escape, sorted(wanted, key=len)[::-1]), f"({special})"])
            target = re.sub(either, lambda match: match[0] * (2 if match[1] else 1), target)
            if _arguments(directive.findall(target)) != _arguments(wanted):
                return
    yield target


def _arguments(directives: list[str]) -> list[str]:
    """In order, if they have neither names nor numbers."""
    found = [directive for directive in directives if directive not in ("%%", "{{", "}}")]
    return sorted(found) if re.search(r"%\(|\d\$|\{\w", "".join(found)) else found
