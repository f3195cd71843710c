"""Xcode's string catalogues, which hold every language. What we add is marked for review."""

import json
import re
from collections.abc import Iterator
from typing import Any

from mtpipe.documents.language_codes import assign
from mtpipe.documents.resources import json_text
from mtpipe.documents.resources.json_text import Member, members, quoted
from mtpipe.documents.resources.keyed import forms_to_translate
from mtpipe.documents.resources.records import Key
from mtpipe.documents.resources.source import Exact, read_exact
from mtpipe.documents.resources.splicing import Edit, Slot, spliced
from mtpipe.documents.resources.trees import MAX_DEPTH, TOO_DEEP
from mtpipe.documents.segments import Document, Segment, written
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import FUZZY, Unit, Usage, Variant, counterpart
from mtpipe.errors import UserError
from mtpipe.files import TextFile

Json = dict[str, Any]
_LAYOUT = re.compile(r'\{(\r\n?|\n)?([ \t]*)\s*"[^"]*"(\s*:\s*)')


class Catalogue:
    def __init__(self, file: TextFile, exact: Exact) -> None:
        self._file = file
        self.text, root = json_text.parse(file, exact)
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
    catalogue = Catalogue(file, exact := read_exact(file, file.whole()))
    lines = exact.line_counter()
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
    catalogue = Catalogue(file, exact := read_exact(file, data).in_unicode())
    layout, target = Layout(catalogue.text), _code(languages[1])
    edits, sources = [], 0
    for entry in catalogue.entries:
        versions = catalogue.versions(entry)
        if not (found := assign(languages[:1], codes := tuple(versions))):
            continue
        sources, source = sources + 1, versions[codes[found[0]]]
        if _has_text(catalogue, source) and not _has_text(catalogue, versions.get(target, {})):
            version = _translated(source, Usage(entry.name or ""), languages)
            edits.append(layout.with_value(entry, ("localizations", target), version, 2))
    if catalogue.entries and not sources:
        raise file.error(f"has no text in {languages[0]}; its source is {catalogue.language}")
    return spliced(file, exact, edits, languages)


def _has_text(catalogue: Catalogue, version: Json) -> bool:
    return any([text for _, text, _ in catalogue.units(version)])


def _code(language: str) -> str:
    code = language.replace("_", "-")
    return {"zh": "zh-Hans", "zh-CN": "zh-Hans", "zh-TW": "zh-Hant"}.get(code, code)


def _translated(source: Json, usage: Usage, languages: tuple[str, str]) -> Json:
    """A copy with a slot for each text."""
    copy: Json = {}
    for name, value in source.items():
        if name == "stringUnit":
            value = {"state": "needs_review", "value": _slot(value.get("value", ""), usage)}
        elif name == "stringSet":
            slots = [_slot(text, usage) for text in value.get("values", [])]
            value = {"state": "needs_review", "values": slots}
        elif name == "plural" and isinstance(value, dict) and "other" in value:
            texts = {form: json.dumps(own) for form, own in value.items() if isinstance(own, dict)}
            forms = sorted(forms_to_translate(texts, languages, False, True).items())
            value = {
                own: _translated(value[form], usage._replace(plural=own), languages)
                for own, form in forms
            }
        elif isinstance(value, dict):
            value = _translated(value, usage, languages)
        copy[name] = value
    return copy


def _slot(text: str, usage: Usage) -> Slot:
    return Slot([text], _written, usage)


def _written(segment: Segment) -> str:
    return quoted(written(segment))


class Layout:
    """Writes members as the file does, and in the order of their names, as Xcode does."""

    def __init__(self, text: str) -> None:
        match = _LAYOUT.search(text)
        self._text = text
        self._newline, self._indent, self._colon = match.groups("") if match else ("", "", ":")

    def with_value(self, parent: Member, path: Key, value: Any, depth: int) -> Edit:
        """Sets what lies at `path` below an object."""
        name, own = path[0], list(members(self._text, parent))
        if found := next((member for member in own[::-1] if member.name == name), None):
            if path[1:]:
                return self.with_value(found, path[1:], value, depth + 1)
            return Edit(*found.span, self._pieces(value, depth + 1))
        value = {path[1]: value} if path[1:] else value
        if not own:
            return Edit(*parent.span, self._pieces({name: value}, depth))
        new, joint = self._member(name, value, depth + 1), "," + self._break(depth + 1)
        if later := next((member for member in own if (member.name or "") > name), None):
            return Edit(later.key[0], later.key[0], [*new, joint])
        return Edit(own[-1].span[1], own[-1].span[1], [joint, *new])

    def _pieces(self, value: Any, depth: int) -> list[str | Slot]:
        if isinstance(value, Slot):
            return [value]
        if not value or not isinstance(value, (dict, list)):
            return [json.dumps(value, ensure_ascii=False)]
        if isinstance(value, dict):
            brackets, inner = "{}", [self._member(*own, depth + 1) for own in value.items()]
        else:
            brackets, inner = "[]", [self._pieces(own, depth + 1) for own in value]
        pieces: list[str | Slot] = []
        for own in inner:
            pieces += ("," if pieces else brackets[0]) + self._break(depth + 1), *own
        return [*pieces, self._break(depth) + brackets[1]]

    def _member(self, name: str, value: Any, depth: int) -> list[str | Slot]:
        return [quoted(name) + self._colon, *self._pieces(value, depth)]

    def _break(self, depth: int) -> str:
        return self._newline and self._newline + self._indent * depth
