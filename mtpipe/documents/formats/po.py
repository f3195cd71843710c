"""gettext catalogues, through the Translate Toolkit. Entries that we fill are marked fuzzy."""

import gettext
import re
from collections.abc import Iterator
from typing import Any

from translate.lang import factory
from translate.storage import poheader, pypo

from mtpipe.documents.declared import Saved, read_saved
from mtpipe.documents.language_codes import warn_if_other
from mtpipe.documents.segments import Document, Segment, text_of
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import FUZZY, Unit, Variant
from mtpipe.files import TextFile
from mtpipe.progress import log

_CHARSET = re.compile(rb'(?m)^(?:msgstr )?"Content-Type:[^\n]*?charset=([\w-]+)')
# Zope and Plone use keys as ids, and give the English in a comment.
_DEFAULT = re.compile(r'(?ms)^Default: "(.*)"$')
# The Toolkit knows only \n, \r, \t, \" and \\. We read and write the rest of C's escapes round it.
_ESCAPE_RUN = re.compile(r"\\\\|((?:\\(?:[abfv]|[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{2}))+)")
_ESCAPES = {code: f"\\{code:03o}" for code in range(32) if chr(code) not in "\t\n\r"}
_ESCAPES |= str.maketrans({"\a": r"\a", "\b": r"\b", "\f": r"\f", "\v": r"\v"})
MAX_FORMS = 12
_RULE = re.compile(r"nplurals\s*=\s*(\d{1,9})\s*;\s*plural\s*=\s*([^;]+)")
_PRINTF = re.compile(
    r"%(?:\d+\$|\([^()]*\))?[-+#0 ']*[\d*]*(?:\.[\d*]+)?(?:(?:hh?|ll?|[zjtL])?[a-zA-Z@%]|<\w+>)"
)
_BRACES = re.compile(r"\{\{|\}\}|\{(?:[^{}]|\{[^{}]*\})*\}")
# By an entry's flag: its directives, and the characters that must be doubled outside them.
_FORMATS = {"python-brace": (_BRACES, "[{}]"), "csharp": (_BRACES, "[{}]")}
_FORMATS |= dict.fromkeys("c objc python php perl javascript ruby awk".split(), (_PRINTF, "%"))


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    return catalogue_units(_parse_po(file, read_saved(file, file.whole(), _CHARSET)))


def _parse_po(file: TextFile, saved: Saved) -> Any:
    text = _CHARSET.sub(_in_utf8, _unescaped(file, saved).encode(), count=1)
    try:
        return pypo.pofile.parsestring(text)
    except (ValueError, AttributeError) as error:  # the latter for a plural with no msgstr
        line = re.search(r"on line (\d+)", str(error))
        raise file.error("not valid PO; check it with msgfmt", line and int(line[1])) from None


def _unescaped(file: TextFile, saved: Saved) -> str:
    """The text with those escapes as characters. Numbers are bytes in the catalogue's encoding."""
    encoding = "utf-8" if saved.encoding.startswith("utf") else saved.encoding

    def characters(run: re.Match[str]) -> str:
        if not run[1]:
            return run[0]
        data = run[1].encode().decode("unicode_escape").encode("latin-1")
        return pypo.escapeforpo(data.decode(encoding))

    lines = saved.lines()
    for number, line in enumerate(lines):
        try:
            if "\\" in line and not line.startswith("#"):
                lines[number] = _ESCAPE_RUN.sub(characters, line)
        except UnicodeError:
            cause = f"its escapes are not valid {encoding}"
            raise file.error(f"{cause}; check the header's charset", number + 1) from None
    return "".join(line + "\n" for line in lines)


def _in_utf8(match: re.Match[bytes]) -> bytes:
    return match[0] if match[1].lower() == b"utf-8" else match[0].removesuffix(match[1]) + b"UTF-8"


def _header_of(catalogue: Any) -> dict[str, str]:
    first = next((e for e in catalogue.units if e.isheader() and not e.isobsolete()), None)
    return poheader.parseheaderstring(str(first.target)) if first is not None else {}


def _languages_of(header: dict[str, str]) -> tuple[str, str | None]:
    target = header.get("Language") or header.get("Language-Code") or None
    return header.get("X-Source-Language") or "en", target


def catalogue_units(catalogue: Any) -> Iterator[Unit]:
    entries = [entry for entry in catalogue.units if not entry.isobsolete()]
    languages = _languages_of(header := _header_of(catalogue))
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
    sources, targets = _sources_of(entry), _forms(entry.target)
    if len(sources) == 1:
        return [(sources[0], targets[0])]
    alone = len(targets) == 1  # the one form of Chinese or Japanese serves for any number
    pairs = ((sources[alone or form != singular], text) for form, text in enumerate(targets))
    return list(dict.fromkeys(pairs))


def _sources_of(entry: Any) -> list[str]:
    """The text to translate, and then its plural if it has one."""
    default = not entry.hasplural() and _DEFAULT.search(entry.getnotes("developer"))
    return [pypo.unescape(default[1])] if default else _forms(entry.source)


def _forms(text: Any) -> list[str]:
    return [str(form) for form in getattr(text, "strings", [text or ""])]


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    saved = read_saved(file, data, _CHARSET)
    catalogue = _parse_po(file, saved)
    if not (entries := [entry for entry in catalogue.units if _has_gaps(entry)]):
        return Document([], lambda _: data)
    warn_if_other(file, languages, _languages_of(_header_of(catalogue)))
    numbers = _complete_header(file, catalogue, languages[1])

    def render(segments: list[Segment]) -> bytes:
        texts = map(text_of, segments)
        for entry in entries:
            if not _fill(entry, [(text, next(texts)) for text in _sources_of(entry)], numbers):
                log.warning("%s: left %r empty, as its placeholders changed", file, entry.getid())
        lines = bytes(catalogue).decode().split("\n")
        text = "\n".join(line if line[:1] == "#" else line.translate(_ESCAPES) for line in lines)
        return saved._replace(encoding="utf-8", mark=b"").encode(text)  # as gettext asks

    return Document([[text] for entry in entries for text in _sources_of(entry)], render)


def _has_gaps(entry: Any) -> bool:
    source = _forms(entry.source)[0]
    wanted = source.strip() and source != "translator-credits" and not entry.isobsolete()
    return bool(wanted) and not all(_forms(entry.target))


def _complete_header(file: TextFile, catalogue: Any, language: str) -> list[list[int]]:
    """Fill in what a template leaves blank. Returns, for each plural form, some of its numbers."""
    header, known = _header_of(catalogue), factory.getlanguage(language.replace("-", "_"))
    blank = {"Content_Type": "text/plain; charset=UTF-8"} if "Content-Type" not in header else {}
    if not _languages_of(header)[1]:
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
        old = _forms(entry.target) + [""] * len(numbers)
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
