"""Translating and importing the resource files that hold one language."""

import re
from collections.abc import Iterator

from mtpipe.documents.declared import Saved
from mtpipe.documents.edits import Edit
from mtpipe.documents.language_codes import warn_if_other
from mtpipe.documents.locale_paths import language_of
from mtpipe.documents.plurals import CATEGORIES, categories, source_forms
from mtpipe.documents.resources.icu import readings
from mtpipe.documents.resources.messages import showing_number
from mtpipe.documents.resources.records import Form, Plural, Resource, Text
from mtpipe.documents.resources.slots import Filling, Slot, spliced
from mtpipe.documents.segments import Document, Segment, shown_text
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Entries, Entry, Usage, Variant, is_stand_in
from mtpipe.files import TextFile

_GAP = re.compile(r"\s*")
_COMMA = re.compile(r"\s*,?\s*")


def document_of(
    file: TextFile,
    saved: Saved,
    resource: Resource,
    languages: tuple[str, str],
    settings: FillSettings,
) -> Document:
    edits, label = list[Filling](), resource.label
    found = label.language if label else language_of(file.path, languages)
    if found and languages[0] != languages[1]:
        warn_if_other(file, languages, (found, None))
    if label and languages[0] != languages[1]:
        edits.append(Edit(*label.span, [label.write(languages[1])]))
    for item in resource.items:
        if isinstance(item, Text):
            edits.append(Edit(*item.span, [_slot(saved.text, item, Usage(".".join(item.key)))]))
        else:
            edits += _plural_edits(saved.text, item, languages)
    if settings.translated:
        known = dict(zip(settings.translated.usages, settings.translated.segments))
        edits = [edit._replace(new=[_kept(p, known) for p in edit.new]) for edit in edits]
    return spliced(file, saved, edits, languages)


def _kept(piece: str | Slot, known: dict[Usage, Segment]) -> str | Slot:
    if isinstance(piece, str) or not (translation := known.get(piece.usage)):
        return piece
    return (
        piece
        if is_stand_in(shown_text(piece.segment), shown_text(translation))
        else piece.write(translation)
    )


def _slot(text: str, own: Text, usage: Usage) -> Slot:
    return Slot(own.segment, own.write, usage, text[own.span[0] : own.span[1]])


def forms_to_translate(
    given: dict[str, str], languages: tuple[str, str], ordinal: bool, own_zero: bool
) -> dict[str, str]:
    """For each category that the translation needs, the category of its source among `given`."""
    source, target = (categories(language, ordinal) for language in languages)
    if source.keys() == target.keys() or "other" not in given:
        return {name: name for name in given}
    forms = source_forms(languages, frozenset(given), showing_number(given), ordinal)
    # Latvian's zero also serves 10 and 20, so "No files" will not do for it.
    if own_zero and "zero" in given and target.get("zero", (0,)) == (0,):
        return forms | {"zero": "zero"}
    return forms


def _plural_edits(text: str, plural: Plural, languages: tuple[str, str]) -> Iterator[Filling]:
    """Entries that the target needs are added as copies of their sources, and others removed."""
    forms = plural.forms
    texts = {name: shown_text(form.text.segment) for name, form in forms.items()}
    needed = forms_to_translate(texts, languages, plural.ordinal, plural.own_zero)
    for name, source in needed.items():
        slot = _slot(text, forms[source].text, Usage(".".join(plural.key), name))
        if name == source:
            yield Edit(*forms[name].text.span, [slot])
        elif name in forms:
            yield Edit(*forms[name].entry, _copy(text, forms[source], name, slot))
        else:
            later = CATEGORIES[CATEGORIES.index(name) :]
            at = next(forms[own] for own in later if own in forms and own in needed).entry[0]
            joint = "," * plural.comma + _gap_before(text, at)
            yield Edit(at, at, [*_copy(text, forms[source], name, slot), joint])
    for name in forms.keys() - needed.keys():
        start, end = forms[name].entry
        if start < forms["other"].entry[0]:
            gap = (_COMMA if plural.comma else _GAP).match(text, end)
            yield Edit(start, gap.end() if gap else end, [])
        else:
            start = _skip_back(text, start)
            yield Edit(start - (plural.comma and text[start - 1] == ","), end, [])


def _copy(text: str, form: Form, category: str, slot: Slot) -> list[str | Slot]:
    (start, end), name, value = form.entry, form.category, form.text.span
    return [text[start : name[0]], category, text[name[1] : value[0]], slot, text[value[1] : end]]


def _gap_before(text: str, at: int) -> str:
    """The white space before an entry, without any blank lines."""
    gap = text[_skip_back(text, at) : at]
    return gap[len(gap.rstrip(" \t").removesuffix("\n").removesuffix("\r")) :] or gap


def _skip_back(text: str, at: int) -> int:
    while at and text[at - 1].isspace():
        at -= 1
    return at


def entries_of(
    file: TextFile, saved: Saved, resource: Resource, settings: ImportSettings
) -> Entries:
    """A plural gives an entry for each form, and an ICU message one for each selector."""
    language = (
        resource.label.language if resource.label else language_of(file.path, settings.languages)
    )
    entries: Entries = {}
    lines = saved.line_counter()
    for item in resource.items:
        first = item if isinstance(item, Text) else next(iter(item.forms.values())).text
        line = lines(first.span[0])
        if isinstance(item, Text):
            forms = readings(text := shown_text(item.segment)) or {"": text}
        else:
            forms = {name: shown_text(form.text.segment) for name, form in item.forms.items()}
        for name, text in forms.items():
            entries[*item.key, name] = Entry(Variant(language, text), line)
    return entries
