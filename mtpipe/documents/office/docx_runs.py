"""How the runs of a Word document look, and writing a translated paragraph as runs."""

import re
from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml.etree import Element as new_element
from lxml.etree import SubElement

from mtpipe.documents.locales import Locale
from mtpipe.documents.office.parts import with_ranges_in_order
from mtpipe.documents.segments import Code, Kind, Segment
from mtpipe.documents.xml_files import Element, name

# Properties that follow from the language, or that only nudge letters, as text from a PDF has.
_UNSEEN = frozenset("bCs cs iCs kern lang noProof rPrChange rtl spacing szCs w webHidden".split())
_CODE_STYLES = frozenset("HTMLCode HTMLKeyboard HTMLTypewriter SourceText VerbatimChar".split())
_OFF = frozenset(["0", "false", "off", "baseline"])
_NUDGES = frozenset(map(str, range(-3, 4)))  # in half points
# Word insists on the schema's order of properties. This is the end of that order.
_RUN_ORDER = "rtl cs em lang eastAsianLayout specVanish oMath".split()
_PARAGRAPH_ORDER = (
    "bidi adjustRightInd snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc "
    "textDirection textAlignment textboxTightWrap outlineLvl divId cnfStyle rPr sectPr pPrChange"
).split()
_LANGUAGE_ATTRIBUTES = "val", "eastAsia", "bidi"  # by the class of the script
_RANGE = re.compile("(.+)(Start|End)")
_LATIN = re.compile(r"([A-Za-z](?:[ -~]*[A-Za-z\d])?)")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


@dataclass(unsafe_hash=True, slots=True)
class Look:
    """Runs that look alike are equal."""

    key: Hashable
    properties: Element | None = field(compare=False)
    hidden: bool = False
    code: bool = False
    raised: bool = False  # or lowered
    shifted: bool = False  # by a distance, as are both indexes and whole lines of a PDF

    def keeps(self, text: str) -> bool:
        """Whether text that looks so is not to be translated, as in H₂O or 1ˢᵗ."""
        word = text.strip()
        return self.code or (self.raised and " " not in word) or (self.shifted and len(word) < 4)


_PLAIN = Look((), None)


def look_of(properties: Element | None) -> Look:
    if properties is None:
        return _PLAIN
    look, key = Look((), properties), []
    for own in properties:
        if (kind := name(own)) in _UNSEEN or not kind:
            continue
        values = own.values()
        if kind == "rFonts":
            if not (values := [pair for pair in own.items() if not pair[0].endswith("hint")]):
                continue
        elif kind == "rStyle":
            look.code = not _CODE_STYLES.isdisjoint(values)
        elif kind == "vanish":
            look.hidden = _OFF.isdisjoint(values)
        elif kind == "vertAlign":
            look.raised = _OFF.isdisjoint(values)
        elif kind == "position":
            look.shifted = _NUDGES.isdisjoint(values)
        key.append((kind, *values))
    look.key = tuple(key)
    return look


class Piece(NamedTuple):
    element: Element
    kind: str
    look: Look | None  # of its run, if it is in one


class Markup(NamedTuple):
    pieces: Sequence[Piece] = ()
    look: Look = _PLAIN  # of the text that an OPEN begins
    inner: Element | None = None  # what holds that text, if not the same element as before


class Writer:
    def __init__(self, namespace: str, target: Locale) -> None:
        self._w, self._target = namespace, target
        self._runs: dict[tuple[Look, bool], Element] = {}

    def write(self, paragraph: Element, look: Look, segment: Segment) -> None:
        stack = [(self._emptied(paragraph), look)]
        for piece in with_ranges_in_order(segment, _range_of):
            if isinstance(piece, str):
                self._add_text(*stack[-1], piece)
                continue
            if piece.kind is Kind.CLOSE:
                stack.pop()
            parent, (pieces, look, inner) = stack[-1][0], piece.markup
            parent.extend(map(self._in_run, pieces))
            if piece.kind is Kind.OPEN:
                stack.append((parent if inner is None else self._emptied(inner), look))

    def _emptied(self, parent: Element) -> Element:
        """A control that is bound to the file's data would get its old text back from there."""
        for control in parent.iterancestors(self._w + "sdt"):
            for binding in control.findall("{*}sdtPr/{*}dataBinding"):
                binding.getparent().remove(binding)
        for child in [child for child in parent if not name(child).endswith("Pr")]:
            parent.remove(child)
        return parent

    def _in_run(self, piece: Piece) -> Element:
        if piece.look is None:
            return piece.element
        run = new_element(self._w + "r")
        if piece.look.properties is not None:
            run.append(copy(piece.look.properties))
        run.append(piece.element)
        return run

    def _add_text(self, parent: Element, look: Look, text: str) -> None:
        """In a run that is marked right-to-left, Word would reverse the order of Latin words."""
        leftwards = self._target.right_to_left
        for n, own in enumerate(_LATIN.split(text) if leftwards else [text]):
            if (key := (look, leftwards and not n % 2)) not in self._runs:
                self._runs[key] = self._empty_run(*key)
            if own:
                parent.append(run := copy(self._runs[key]))
                run[-1].text = own

    def _empty_run(self, look: Look, leftwards: bool) -> Element:
        """It is labelled with the target language, or every word would be taken for misspelt."""
        w, target = self._w, self._target
        run = new_element(w + "r")
        properties = SubElement(run, w + "rPr")
        for own in () if look.properties is None else look.properties:
            if name(own) and name(own) not in _UNSEEN:
                properties.append(copy(own))
                if name(own) in ("b", "i", "sz"):  # complex scripts have their own
                    SubElement(properties, own.tag + "Cs", own.attrib)
        if leftwards:
            self._insert(properties, "rtl", _RUN_ORDER)
        if target.territory:
            attribute = w + _LANGUAGE_ATTRIBUTES[target.script_class]
            label = self._insert(properties, "lang", _RUN_ORDER)
            label.set(attribute, f"{target.language}-{target.territory}")
        SubElement(run, w + "t", {_SPACE: "preserve"})
        return run

    def turn(self, paragraph: Element) -> None:
        """Give it the target language's direction."""
        if (properties := paragraph.find(self._w + "pPr")) is None:
            paragraph.insert(0, properties := new_element(self._w + "pPr"))
        if (direction := properties.find(self._w + "bidi")) is None:
            direction = self._insert(properties, "bidi", _PARAGRAPH_ORDER)
        direction.set(self._w + "val", str(int(self._target.right_to_left)))

    def _insert(self, properties: Element, kind: str, order: list[str]) -> Element:
        """Before those that follow it in the schema, and before any of Word's later additions."""
        later = order[order.index(kind) :]
        place = sum(
            name(own) not in later and str(own.tag).startswith(self._w) for own in properties
        )
        properties.insert(place, element := new_element(self._w + kind))
        return element


def _range_of(code: Code) -> tuple[Hashable, bool] | None:
    if code.kind is not Kind.POINT or not (match := _RANGE.fullmatch(code.markup.pieces[0].kind)):
        return None
    element = code.markup.pieces[0].element
    return (match[1], element.get(element.tag.removesuffix(match[0]) + "id")), match[2] == "Start"
