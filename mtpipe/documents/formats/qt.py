"""Qt Linguist's .ts files. What we fill in is marked as unfinished."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from mtpipe.documents.edits import Edit
from mtpipe.documents.language_codes import distance, warn_if_other
from mtpipe.documents.plurals import categories
from mtpipe.documents.resources.comments import is_marked
from mtpipe.documents.resources.keyed import forms_to_translate
from mtpipe.documents.resources.slots import Filling, Slot, spliced
from mtpipe.documents.segments import Document, Segment, written
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import FUZZY, Unit, Usage, Variant
from mtpipe.documents.xml_files import Element, escaped
from mtpipe.documents.xml_spelling import Spelling, read_spelling, with_attributes
from mtpipe.files import TextFile
from mtpipe.text.language import base_language

_CONTROL = re.compile("([\0-\x08\x0b-\x1f])")
_UNUSUAL = re.compile("[\0-\x1f'\"&<>\ufffe\uffff]")
_QUOTES = str.maketrans({'"': "&quot;", "'": "&apos;"})
_ENDING = re.compile(r"(?<=[^\W\d])\((e?[sn]|e)\)")
_BYTE = re.compile(r"x([0-9a-fA-F]{1,2})|(\d{1,3})")
_OWN_RULES = {  # the languages for which Qt has other forms than CLDR
    "other": "bi fa fj gn hu na om tr tt vi za",
    "one other": "br he km kw lo to wo",
    "one two other": "dv ga gv ik mi mk sa sm",
    "one other zero": "lv",
    "one few many other": "mt",
    "zero one few many other": "cy",
}


class Message(NamedTuple):
    element: Element
    translation: Element | None
    context: str
    source: str
    texts: list[str]  # of the translation; several for a plural

    @property
    def plural(self) -> bool:
        return self.element.get("numerus") == "yes"


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    root = read_spelling(file, file.whole(), "TS").root
    languages = root.get("sourcelanguage") or "en", root.get("language") or None
    for message in _messages(root):
        names = _categories(languages[1] or "en") if message.plural else [""]
        unfinished = any(message.texts) and message.translation.get("type") == "unfinished"  # type: ignore[union-attr]
        for name, text in zip(names, message.texts or [""]):
            variants = list(map(Variant, languages, (message.source, text)))
            usage = Usage(message.context, name)
            yield Unit(variants, message.element.sourceline, FUZZY if unfinished else None, usage)


def _messages(root: Element) -> Iterator[Message]:
    for element in root.iter("message"):
        parts = {child.tag: child for child in element}
        translation, comment = parts.get("translation"), _text(parts.get("comment"))
        if translation is not None and translation.get("type") in ("obsolete", "vanished"):
            continue
        if not is_marked(f"{comment}\n{_text(parts.get('extracomment'))}"):
            forms = [] if translation is None else list(translation.iterchildren("numerusform"))
            texts = list(map(_text, forms or [translation]))
            context = element.get("id") or comment
            yield Message(element, translation, context, _text(parts.get("source")), texts)


def _text(element: Element | None) -> str:
    """Of several lengths, the first. A control character is written as <byte value="x1b"/>."""
    if element is None:
        return ""
    if len(element) == 0:
        return element.text or ""
    parts = [element.text or ""]
    for child in element:
        if child.tag == "lengthvariant":
            return _text(child)
        if child.tag == "byte" and (code := _BYTE.fullmatch(child.get("value", ""))):
            parts.append(chr(int(code[1], 16) if code[1] else int(code[2])))
        parts.append(child.tail or "")
    return "".join(parts)


@cache
def _categories(language: str) -> list[str]:
    """Qt has rules of its own, which are older than CLDR's and count only whole numbers."""
    own = (names for names, codes in _OWN_RULES.items() if base_language(language) in codes.split())
    whole = [name for name, numbers in categories(language).items() if numbers[0] in range(1000)]
    return next(own, " ".join(whole)).split()


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    """A file in the source language is a template: its translations are better sources."""
    tree = read_spelling(file, data, "TS")
    label = tree.root.get("language") or None
    template = label is not None and [distance(own, label) is None for own in languages] == [0, 1]
    found = (label, None) if template else (tree.root.get("sourcelanguage") or None, label)
    warn_if_other(file, languages, found)
    edits = [
        edit
        for message in _messages(tree.root)
        if (message.source or template) and (template or not all(t.strip() for t in message.texts))
        for edit in _edits(tree, message, _slots(message, languages, template))
    ]
    if template or not label:
        tag = with_attributes(tree.tags(tree.root)[0], {"language": languages[1].replace("-", "_")})
        edits.append(Edit(*tree.places[tree.root][:2], [tag]))
    return spliced(file, tree.saved, edits, languages)


def _slots(message: Message, languages: tuple[str, str], template: bool) -> list[str | Slot]:
    """For each form, its translation as it stands, or a place for one."""
    if not message.plural:
        text = message.texts[0] if message.texts[0].strip() else message.source
        return [Slot([text], _written, Usage(message.context))]
    source, target = map(_categories, languages)
    given = dict(zip(source if template else target, message.texts))
    given = {name: text for name, text in given.items() if text.strip()}
    texts = _inflected(message.source)
    if template:
        texts |= given | {"other": given.get(source[-1], texts["other"])}
    forms = forms_to_translate(texts, languages, False, False)
    return [
        _written([given[name]])
        if name in given and not template
        else Slot([texts[forms.get(name, "other")]], _written, Usage(message.context, name))
        for name in target
    ]


def _inflected(source: str) -> dict[str, str]:
    """Programmers write one text for all numbers, such as "%n file(s)"."""
    return {"one": _ENDING.sub("", source), "other": _ENDING.sub(r"\1", source)}


def _edits(tree: Spelling, message: Message, slots: list[str | Slot]) -> Iterator[Filling]:
    text, newline, added = tree.text, tree.saved.newline, message.translation is None
    last = message.element.findall("*")[-1:] if added else [message.translation]
    for start, *_, end in map(tree.places.__getitem__, last):
        indent = text[max(0, start - 80) : start].rpartition(newline[-1])[2]
        gap = "" if indent.strip() else newline + indent
        pieces: list[str | Slot] = [gap * added, '<translation type="unfinished">']
        for slot in slots:
            form = gap and gap + "    ", "<numerusform>", slot, "</numerusform>"
            pieces += form if message.plural else [slot]
        yield Edit(end if added else start, end, [*pieces, gap * message.plural, "</translation>"])


def _written(segment: Segment) -> str:
    """With quotation marks escaped, as lupdate writes them."""
    if not _UNUSUAL.search(text := written(segment)):
        return text
    pieces = []
    for n, part in enumerate(_CONTROL.split(text)):
        pieces.append(
            f'<byte value="x{ord(part):x}"/>' if n % 2 else escaped(part).translate(_QUOTES)
        )
    return "".join(pieces)
