"""gettext catalogues. Only the lines of the entries that we fill are written anew."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from mtpipe.documents.catalogues.directives import FormatString
from mtpipe.documents.catalogues.entries import Entry, field_lines, parse_entries, without_bytes
from mtpipe.documents.catalogues.messages import catalogue_units, header_of, languages_of, originals
from mtpipe.documents.catalogues.plural_forms import RULE, Form, forms_of, rule_for
from mtpipe.documents.declared import Saved, read_saved
from mtpipe.documents.edits import Edit, edited
from mtpipe.documents.language_codes import warn_if_other
from mtpipe.documents.matches import EXACT, Match, Matches, worst
from mtpipe.documents.resources.icu import for_target
from mtpipe.documents.segments import Document, Segment, text_of
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Unit, Usage
from mtpipe.files import TextFile
from mtpipe.progress import log

_CHARSET = re.compile(rb'(?m)^(?:msgstr )?"Content-Type:[^\n]*?charset=([\w-]+)')
Lines = Edit[list[str]]


class Gap(NamedTuple):
    entry: Entry
    size: int  # how many forms it should have
    wanted: dict[int, tuple[str, Usage]]  # by the index of each empty form


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    saved = read_saved(file, file.whole(), _CHARSET)
    return catalogue_units(parse_entries(file, saved.lines(), _encoding(saved)), settings)


def _encoding(saved: Saved) -> str:
    """That of escaped bytes."""
    return "utf-8" if saved.encoding.startswith("utf") else saved.encoding


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    saved = read_saved(file, data, _CHARSET)
    entries = parse_entries(file, lines := saved.lines(), encoding := _encoding(saved))
    if not (unfinished := list(filter(_has_gaps, entries))):
        return Document([], lambda _: data)
    if encoding != "utf-8":
        lines = [without_bytes(line, encoding) for line in lines]
    header = header_of(entries)
    warn_if_other(file, languages, labels := languages_of(header))
    fields = _blank_fields(header, entries, languages[1])
    rule = (header | fields).get("Plural-Forms") or rule_for(languages[1])
    if not (forms := forms_of(rule, labels[1] or languages[1])):
        raise file.error("its Plural-Forms is not a valid rule; check it with msgfmt -c")
    gaps = [_gap(entry, forms) for entry in unfinished]

    def render(segments: list[Segment], matches: Matches = ()) -> bytes:
        edits = [_header_edit(lines, entries, fields)] if fields else []
        results = zip(map(text_of, segments), matches or [None] * len(segments))
        for gap in gaps:
            edits += _edits(file, gap, [next(results) for _ in gap.wanted])
        text = "".join(line + "\n" for own in edited(lines, edits) for line in own)
        return saved._replace(encoding="utf-8", mark=b"").encode(text)  # as gettext asks

    wanted = [
        for_target([FormatString(gap.entry.flags).plain(text)], usage, languages)
        for gap in gaps
        for text, usage in gap.wanted.values()
    ]
    usages, before = [usage for _, usage in wanted], dict(enumerate(_texts_before(entries, gaps)))
    return Document([own for own, _ in wanted], render, usages, render, before)


def _texts_before(entries: list[Entry], gaps: list[Gap]) -> Iterator[Segment]:
    """For each empty form, the entry before its own, whether that is translated or not."""
    before = {id(entry): previous for previous, entry in pairwise(entries)}
    for gap in gaps:
        own = before.get(id(gap.entry))
        text = FormatString(own.flags).plain(own.ids[-1]) if own else ""
        segment: Segment = [text]
        yield from [segment] * len(gap.wanted)


def _has_gaps(entry: Entry) -> bool:
    return entry.ids[0].strip() not in ("", "translator-credits") and not all(entry.forms)


def _gap(entry: Entry, forms: list[Form]) -> Gap:
    texts = originals(entry, forms)
    empty = {n: text for n, text in enumerate(texts) if not "".join(entry.forms[n : n + 1])}
    return Gap(entry, len(texts), empty)


def _blank_fields(header: dict[str, str], entries: list[Entry], language: str) -> dict[str, str]:
    """What a template leaves blank, and the encoding that we write."""
    fields = {}
    if not re.search(r"(?i)charset=utf-8", header.get("Content-Type", "")):
        fields["Content-Type"] = "text/plain; charset=UTF-8"
    if not languages_of(header)[1]:
        fields["Language"] = language.replace("-", "_")
    if not RULE.search(header.get("Plural-Forms", "")):
        if "Plural-Forms" in header or any(len(entry.ids) > 1 for entry in entries):
            fields["Plural-Forms"] = rule_for(language)
    return fields


def _header_edit(lines: list[str], entries: list[Entry], fields: dict[str, str]) -> Lines:
    if (header := next(filter(Entry.is_header, entries), None)) is None:
        added = [f'"{name}: {value}\\n"' for name, value in fields.items()]
        return Edit(0, 0, ['msgid ""', 'msgstr ""', *added, ""])
    place = header.places[0]
    text = "\n".join(lines[place.start : place.stop])
    text += '\n"\\n"' * (header.forms[0][-1:] not in ("", "\n"))
    for name, value in fields.items():
        own = rf'(?:(?<=")|(?<=\\n)){name}:(?:[^\\"\n]|"\s*+")*+'  # which may run over lines
        text, found = re.subn(own, f"{name}: {value}", text, count=1)
        text += "" if found else f'\n"{name}: {value}\\n"'
    return Edit(place.start, place.stop, text.split("\n"))


def _edits(file: TextFile, gap: Gap, results: list[tuple[str, Match | None]]) -> Iterator[Lines]:
    entry, plural = gap.entry, len(gap.entry.ids) > 1
    syntax, texts, matches = FormatString(entry.flags), {}, []
    for (form, (source, _)), (target, match) in zip(gap.wanted.items(), results):
        # A translator may leave the number out of a plural form, or use it in the singular.
        exact = match is not None and match.percent == EXACT
        free = exact and plural
        text = syntax.written(source, target, not free)
        if free and not text:
            text = syntax.written(entry.ids[-1], target, False)
        if not text:
            if not (match and exact):
                log.warning("%s: left %r empty, as its placeholders changed", file, entry.ids[0])
                return
            text, match = target, match._replace(percent=EXACT - 1)
        texts[form] = _with_line_ends(text, entry.ids[0])
        matches.append(match)
    if matches and ((match := worst(matches)) is None or match.percent < EXACT):
        yield Edit(entry.start, entry.start + len(entry.comments), _marked(entry, match))
    end = range(entry.places[-1].stop, entry.places[-1].stop)
    for form, text in texts.items():
        lines = field_lines(
            f"msgstr[{form}]" if plural else "msgstr", text, "no-wrap" not in entry.flags
        )
        place = entry.places[form] if form < len(entry.places) else end
        yield Edit(place.start, place.stop, lines)
    if not any(entry.forms[gap.size :]):  # a template has two forms, and Chinese needs one
        yield from (Edit(place.start, place.stop, []) for place in entry.places[gap.size :])


def _with_line_ends(text: str, id: str) -> str:
    """msgfmt wants a line feed at each end where the id has one, and only there."""
    if text.startswith("\n") != id.startswith("\n"):
        text = "\n" * id.startswith("\n") + text.lstrip("\n")
    if text.endswith("\n") != id.endswith("\n"):
        text = text.rstrip("\n") + "\n" * id.endswith("\n")
    return text


def _marked(entry: Entry, match: Match | None) -> list[str]:
    """Its comments, with the fuzzy flag. Editors show how a previous id differs from the new."""
    comments = [line for line in entry.comments if not line.startswith(("#,", "#|"))]
    flags = "#, " + ", ".join(["fuzzy", *(own for own in entry.noted("#,") if own != "fuzzy")])
    if "fuzzy" in entry.flags:
        flags = "\n".join(line for line in entry.comments if line.startswith("#,"))
    if match is None:
        return [*comments, flags, *(line for line in entry.comments if line.startswith("#|"))]
    previous = ("#| " + line for line in field_lines("msgid", match.source))
    return [f"# mtpipe: {match.percent}% match", *comments, flags, *previous]
