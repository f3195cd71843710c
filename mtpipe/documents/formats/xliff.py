"""XLIFF 1.2 and 2. Only the targets that we fill change, with the marks of their status."""

import codecs
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

from mtpipe.documents.declared import Saved, read_exact
from mtpipe.documents.language_codes import warn_if_other
from mtpipe.documents.matches import EXACT, Match, Matches, worst
from mtpipe.documents.segments import Document, Segment, written
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Unit, Variant
from mtpipe.documents.xliff import status
from mtpipe.documents.xliff.codes import Annotations, segment_of, with_plurals
from mtpipe.documents.xml_edits import Edits
from mtpipe.documents.xml_files import (
    Element,
    child,
    elements,
    entity_flaw,
    escaped,
    name,
    segment_text,
)
from mtpipe.documents.xml_spelling import ENCODING, Spelling, with_attributes
from mtpipe.files import TextFile

_DECLARATION = re.compile(r"\s*<\?xml\s[^<>]*>")


class Sentence(NamedTuple):
    source: Element
    target: Element | None
    record: Element | None = None  # of its status, in a file from Trados


class Gaps(NamedTuple):
    holder: Element  # a trans-unit, or a segment of XLIFF 2
    sentences: list[Sentence]
    segments: list[Segment]


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    for unit in elements(file, "xliff", "trans-unit", "unit"):
        languages = _languages_of(unit)
        document = next(unit.iterancestors("{*}file"), None)
        for holder in _holders(unit):
            for source, target, record in _sentences(holder):
                flaw = status.flaw_of(holder, record) or entity_flaw(holder)
                variants = list(map(Variant, languages, map(segment_text, (source, target))))
                yield Unit(variants, holder.sourceline, flaw, document=document)


def _holders(unit: Element) -> list[Element]:
    """The elements that hold a source and its target."""
    return [unit] if name(unit) == "trans-unit" else list(unit.iterchildren("{*}segment"))


def _languages_of(unit: Element) -> tuple[str | None, str | None]:
    source = status.inherited(unit, "source-language", "srcLang")
    return source, status.inherited(unit, "target-language", "trgLang")


def _sentences(holder: Element, whole_target: bool = True) -> list[Sentence]:
    """One by one if a tool has marked them, unless a `whole_target` lacks such marks."""
    source, target = child(holder, "source"), child(holder, "target")
    sources, targets = _marked(child(holder, "seg-source")), _marked(target)
    if sources and (targets or not whole_target):
        records = status.trados_records(holder)
        return [Sentence(own, targets.get(key), records.get(key)) for key, own in sources.items()]
    return [] if source is None else [Sentence(source, target)]


def _marked(side: Element | None) -> dict[str, Element]:
    if side is None or not len(side):
        return {}
    marks = side.iter("{*}mrk")
    outer = (own for own in marks if not any(map(_is_sentence, own.iterancestors())))
    return {mark.get("mid", ""): mark for mark in outer if _is_sentence(mark)}


def _is_sentence(element: Element) -> bool:
    return element.get("mtype") == "seg"


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    saved = _rightly_named(read_exact(file, data, ENCODING))
    spelling = Spelling(file, saved, "xliff")
    units = spelling.root.iter("{*}trans-unit", "{*}unit")
    if not (found := [gaps for unit in units for gaps in _gaps(unit, spelling)]):
        return Document([], lambda _: data)
    groups = {gaps.holder.getparent(): gaps.holder for gaps in found}.values()  # one of each
    for labels in dict.fromkeys(map(_languages_of, groups)):
        warn_if_other(file, languages, labels)

    def render(segments: list[Segment], matches: Matches = ()) -> bytes:
        edits = Edits(spelling, saved.newline)
        results = zip(segments, matches or [None] * len(segments))
        for gaps in found:
            _fill(edits, spelling, gaps, [next(results) for _ in gaps.segments])
        for holder in groups:
            _label(edits, holder, languages[1].replace("_", "-"))
        return saved.encode(edits.text())

    wanted = [
        with_plurals(own, languages, unique_ids=name(gaps.holder) == "segment")
        for gaps in found
        for own in gaps.segments
    ]
    usages, before = [usage for _, usage in wanted], dict(_texts_before(spelling.root, found))
    return Document([own for own, _ in wanted], render, usages, render, before)


def _texts_before(root: Element, found: list[Gaps]) -> Iterator[tuple[int, Segment]]:
    """For the segments that start a <file>, or follow a sentence that needs no translation."""
    wanted = (sentence.source for gaps in found for sentence in gaps.sentences)
    numbers = {source: number for number, source in enumerate(wanted)}
    for file in root.iter("{*}file"):
        holders = (own for unit in file.iter("{*}trans-unit", "{*}unit") for own in _holders(unit))
        sources = (own.source for holder in holders for own in _sentences(holder, False))
        for previous, source in pairwise(chain([None], sources)):
            if source in numbers and previous not in numbers:
                yield numbers[source], [segment_text(previous)]


def _rightly_named(saved: Saved) -> Saved:
    """A file that was converted, or is mislabelled, becomes UTF-8 and says so."""
    declaration = found[0] if (found := _DECLARATION.match(saved.text)) else ""
    if _is_named(saved.encoding, declaration):
        return saved
    renamed = re.sub(r"""(?<=encoding=["'])[\w-]+""", "UTF-8", declaration)
    return saved._replace(text=renamed + saved.text[len(declaration) :], encoding="utf-8", mark=b"")


def _is_named(encoding: str, declaration: str) -> bool:
    if not (named := ENCODING.search(declaration.encode())):
        return encoding.startswith("utf")
    try:
        return codecs.lookup(named[1].decode()).name == re.sub("-[lb]e$", "", encoding)
    except LookupError:
        return False


def _gaps(unit: Element, spelling: Spelling) -> Iterator[Gaps]:
    annotations: Annotations = {}
    for holder in [unit] if name(unit) == "trans-unit" else unit.iterchildren("{*}*"):
        state, whole = status.state_of(holder), _sentences(holder)
        sentences = [own for own in whole if _is_unmade(own, state)]
        if _marked(child(holder, "target")):
            sentences = [own for own in sentences if own.target is not None]
        elif sentences and child(holder, "seg-source") is not None:
            sentences = _sentences(holder, whole_target=False)
        sentences = [own for own in sentences if not status.is_locked(own.record)]
        if sentences and name(holder) != "ignorable" and not status.is_closed(holder):
            segments = [segment_of(own.source, spelling, annotations) for own in sentences]
            yield Gaps(holder, sentences, segments)
        elif holder is not unit and whole:  # for the annotations that start or end there
            segment_of(whole[0].source, spelling, annotations)


def _is_unmade(sentence: Sentence, state: str) -> bool:
    """Tools often start a new target as a copy of its source."""
    source, target, record = sentence
    text = segment_text(source).strip()
    is_new = state in status.NEW or (record is not None and not record.get("conf"))
    if target is not None and len(target) and not text and not is_new:  # it has only tags
        return False
    return bool(text or len(source)) and segment_text(target).strip() in ("", text * is_new)


def _fill(
    edits: Edits, spelling: Spelling, gaps: Gaps, results: list[tuple[Segment, Match | None]]
) -> None:
    holder, sentences, _ = gaps
    texts, match = [written(own, escaped) for own, _ in results], worst([m for _, m in results])
    for sentence, (_, own) in zip(sentences, results):
        if sentence.record is not None:
            edits.set(sentence.record, status.trados_marks(own))
    marks = {} if name(holder) == "segment" else status.target_marks(match)
    if not marks:
        edits.set(holder, status.segment_marks(match))
    if _marked(target := child(holder, "target")):
        for sentence, text in zip(sentences, texts):
            edits.fill(sentence.target, text)
        others = len(sentences) < len(_marked(target))  # which an exact match must not vouch for
        edits.set(target, {} if others and match and match.percent == EXACT else marks)
        return
    source = sentences[0].source
    source = next(source.iterancestors("{*}seg-source"), source)
    text = _as_marked(spelling, source, sentences, texts) if _marked(source) else texts[0]
    if "<" in text:  # its codes may use a prefix that only the source declares
        declared = (None, *(holder if target is None else target).nsmap)
        marks |= {f"xmlns:{key}": uri for key, uri in source.nsmap.items() if key not in declared}
    if target is None:
        last = next(holder.iterchildren("{*}seg-source"), source)
        edits.add_after(last, _element(holder, "target", marks, text))
    else:
        edits.set(last := target, marks)
        edits.fill(target, text)
    if match and match.percent < EXACT and name(holder) != "segment" and len(texts) == 1:
        if sentences[0].record is None:
            edits.add_after(last, _alternative(holder, match))


def _as_marked(spelling: Spelling, source: Element, own: list[Sentence], texts: list[str]) -> str:
    """The content of a seg-source, with translations in its marks. A locked one is left empty."""
    edits, given = Edits(spelling), dict(zip((sentence.source for sentence in own), texts))
    for mark in _marked(source).values():
        edits.fill(mark, given.get(mark, ""))
    return edits.text(inside=source)


def _alternative(holder: Element, match: Match) -> str:
    """The entry of the memory, for an editor to show beside its repair."""
    sides = zip(("source", "target"), match[:2])
    content = "".join(_element(holder, tag, {}, escaped(text.strip())) for tag, text in sides)
    return _element(holder, "alt-trans", {"match-quality": f"{match.percent}%"}, content)


def _element(holder: Element, tag: str, attributes: dict[str, str], content: str) -> str:
    tag = f"{holder.prefix}:{tag}" if holder.prefix else tag
    return f"{_start_tag(tag, *attributes.items())}{content}</{tag}>"


@lru_cache(256)
def _start_tag(tag: str, *attributes: tuple[str, str]) -> str:
    return with_attributes(f"<{tag}>", dict(attributes))


def _label(edits: Edits, holder: Element, language: str) -> None:
    if name(holder) == "segment":
        labelled, key = holder.getroottree().getroot(), "trgLang"
    else:
        labelled, key = next(holder.iterancestors("{*}file"), holder), "target-language"
    if not labelled.get(key):
        edits.set(labelled, {key: language})
