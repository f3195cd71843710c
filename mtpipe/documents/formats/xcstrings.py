"""Xcode's string catalogues, which hold every language. What we add is marked for review."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from mtpipe.documents.declared import Saved, read_exact
from mtpipe.documents.edits import Edit, Span
from mtpipe.documents.language_codes import assign
from mtpipe.documents.resources import json_text
from mtpipe.documents.resources.json_text import Member, members, quoted
from mtpipe.documents.resources.keyed import forms_to_translate
from mtpipe.documents.resources.records import Key
from mtpipe.documents.resources.slots import Slot, spliced
from mtpipe.documents.resources.trees import MAX_DEPTH, TOO_DEEP
from mtpipe.documents.segments import Document, Segment, written
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import FUZZY, Unit, Usage, Variant, counterpart
from mtpipe.errors import UserError
from mtpipe.files import TextFile

Json = dict[str, Any]
_TEXT = "\ud800"  # half of a character, and so like no real value
_LAYOUT = re.compile(r'\{(\r\n?|\n)?([ \t]*)\s*"[^"]*"(\s*:\s*)')


class Catalogue:
    def __init__(self, file: TextFile, saved: Saved) -> None:
        self._file = file
        self.text, root = json_text.parse(file, saved)
        self.language = self.object(root.value).get("sourceLanguage")
        strings = [own for own in members(self.text, root) if own.name == "strings"]
        if not isinstance(self.language, str) or not strings:
            raise self.malformed()
        self.object(strings[-1].value)
        self.entries = [
            entry
            for entry in members(self.text, strings[-1])
            if self.object(entry.value).get("shouldTranslate") is not False
            and entry.value.get("extractionState") != "stale"
        ]

    def malformed(self) -> UserError:
        return self._file.error("is not a string catalogue as Xcode writes them; repair it")

    def object(self, value: Any) -> Json:
        if not isinstance(value, dict):
            raise self.malformed()
        return value

    def versions(self, entry: Member) -> dict[str, Json]:
        """By language, the source first. If that has no version, the key is its text."""
        key = {"stringUnit": {"state": "translated", "value": entry.name}}
        return {str(self.language): key} | self.object(entry.value.get("localizations", {}))

    def units(self, version: Any, path: Key = ()) -> Iterator[tuple[Key, str, str]]:
        """Each text with its state, under a path that ends in its plural category, or in ""."""
        if len(path) > MAX_DEPTH:
            raise self._file.error(TOO_DEEP)
        for name, value in self.object(version).items():
            if name in ("stringUnit", "stringSet"):
                texts = self.object(value).get("values", [value.get("value", "")])
                if not isinstance(texts, list) or not all(isinstance(t, str) for t in texts):
                    raise self.malformed()
                own = path if path[-2:-1] == ("plural",) else (*path, "")
                yield from ((own, text, value.get("state")) for text in texts[:1])
            elif isinstance(value, dict):
                yield from self.units(value, (*path, name))


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    catalogue = Catalogue(file, saved := read_exact(file, file.whole()))
    lines = saved.line_counter()
    for entry in catalogue.entries:
        versions, line = catalogue.versions(entry), lines(entry.key[0])
        codes = tuple(versions)
        if (chosen := assign(tuple(settings.languages), codes)) is None:
            yield Unit([Variant(catalogue.language, entry.name or "")], line)
            continue
        codes = tuple(codes[n] for n in sorted(chosen)) or codes
        sides = [{p: own for p, *own in catalogue.units(versions[code])} for code in codes]
        for path in {path: None for side in sides for path in side}:
            found = [counterpart(side, path) or ("", "") for side in sides]
            drafts = any(text and state == "needs_review" for text, state in found)
            variants = [Variant(code, text) for code, (text, _) in zip(codes, found)]
            yield Unit(variants, line, FUZZY if drafts else None, Usage(entry.name or "", path[-1]))


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    catalogue = Catalogue(file, saved := read_exact(file, data).in_unicode())
    layout = (
        Layout(*match.groups(""))
        if (match := _LAYOUT.search(catalogue.text))
        else Layout("", "", ":")
    )
    target = _code(languages[1])
    edits, sources = [], 0
    for entry in catalogue.entries:
        versions = catalogue.versions(entry)
        if not (found := assign(languages[:1], codes := tuple(versions))):
            continue
        sources, source = sources + 1, versions[codes[found[0]]]
        if _has_text(catalogue, source) and not (
            target in versions and _has_text(catalogue, versions[target])
        ):
            slots: list[Slot] = []
            version = _emptied(source, Usage(entry.name or ""), languages, slots)
            span, text = layout.with_value(
                catalogue.text, entry, ("localizations", target), version
            )
            edits.append(Edit(*span, _with_slots(text, slots)))
    if catalogue.entries and not sources:
        raise file.error(f"has no text in {languages[0]}; its source is {catalogue.language}")
    return spliced(file, saved, edits, languages)


def _has_text(catalogue: Catalogue, version: Json) -> bool:
    return any([text for _, text, _ in catalogue.units(version)])


def _code(language: str) -> str:
    code = language.replace("_", "-")
    return {"zh": "zh-Hans", "zh-CN": "zh-Hans", "zh-TW": "zh-Hant"}.get(code, code)


def _emptied(source: Json, usage: Usage, languages: tuple[str, str], slots: list[Slot]) -> Json:
    """A copy with _TEXT in the place of each text, which is added to the `slots`."""
    copy: Json = {}
    for name, value in source.items():
        if name in ("stringUnit", "stringSet"):
            texts = value.get("values", [value.get("value", "")])
            slots += [Slot([text], _written, usage) for text in texts]
            own = {"values": [_TEXT] * len(texts)} if "values" in value else {"value": _TEXT}
            value = {"state": "needs_review", **own}
        elif name == "plural" and isinstance(value, dict) and "other" in value:
            given = {form: json.dumps(own) for form, own in value.items() if isinstance(own, dict)}
            forms = sorted(forms_to_translate(given, languages, False, True).items())
            value = {
                own: _emptied(value[form], usage._replace(plural=own), languages, slots)
                for own, form in forms
            }
        elif isinstance(value, dict):
            value = _emptied(value, usage, languages, slots)
        copy[name] = value
    return copy


def _with_slots(text: str, slots: list[Slot]) -> list[str | Slot]:
    first, *others = text.split(f'"{_TEXT}"')
    pieces: list[str | Slot] = [first]
    for pair in zip(slots, others):
        pieces += pair
    return pieces


def _written(segment: Segment) -> str:
    return quoted(written(segment))


class Layout(NamedTuple):
    """Writes members as the file does, and in the order of their names, as Xcode does."""

    newline: str
    indent: str
    colon: str

    def with_value(self, text: str, parent: Member, path: Key, value: Json) -> tuple[Span, str]:
        """What to replace, and with what, to set `value` at `path` below a string's entry."""
        name, own, depth = path[0], list(members(text, parent)), 5 - len(path)
        if found := next((member for member in own[::-1] if member.name == name), None):
            if path[1:]:
                return self.with_value(text, found, path[1:], value)
            return found.span, _laid_out(self, json.dumps(value), depth)
        value = {path[1]: value} if path[1:] else value
        if not own:
            return parent.span, _laid_out(self, json.dumps({name: value}), depth - 1)
        new = quoted(name) + self.colon + _laid_out(self, json.dumps(value), depth)
        joint = "," + self.line(depth)
        if later := next((member for member in own if (member.name or "") > name), None):
            return (later.key[0], later.key[0]), new + joint
        return (own[-1].span[1], own[-1].span[1]), joint + new

    def line(self, depth: int) -> str:
        return self.newline and self.newline + self.indent * depth


@lru_cache(256)  # nearly all entries have one of a few shapes
def _laid_out(layout: Layout, value: str, depth: int) -> str:
    separators = ",", layout.colon
    text = json.dumps(json.loads(value), ensure_ascii=False, indent="\t", separators=separators)
    return re.sub(r"\n(\t*)", lambda tabs: layout.line(depth + len(tabs[1])), text)
