"""XLIFF 1.2 and 2."""

from collections.abc import Iterator

from mtpipe.documents.units import FUZZY, UNTRANSLATED, Unit, Variant
from mtpipe.documents.xml_files import Element, elements, entity_flaw, name, segment_text
from mtpipe.files import TextFile


def read_xliff(file: TextFile) -> Iterator[Unit]:
    for unit in elements(file, "xliff", "trans-unit", "unit"):
        languages = languages_of(unit)
        for holder in holders(unit):
            flaw = _flaw(holder) or entity_flaw(holder)
            for sides in _segments(holder):
                variants = list(map(Variant, languages, map(segment_text, sides)))
                yield Unit(variants, holder.sourceline, flaw)


def holders(unit: Element) -> list[Element]:
    """The elements that hold a source and its target."""
    return [unit] if name(unit) == "trans-unit" else list(unit.iterchildren("{*}segment"))


def languages_of(unit: Element) -> tuple[str | None, str | None]:
    source = inherited(unit, "source-language", "srcLang")
    return source, inherited(unit, "target-language", "trgLang")


def inherited(element: Element, *attributes: str) -> str | None:
    lineage = [element, *element.iterancestors()]
    return next(filter(None, (one.get(key) for one in lineage for key in attributes)), None)


def _segments(holder: Element) -> list[tuple[Element | None, Element | None]]:
    """Source and target: sentence by sentence, if a tool has marked the sentences on both."""
    target = holder.find("{*}target")
    sources, targets = marked_segments(holder.find("{*}seg-source")), marked_segments(target)
    if sources and targets:
        return [(source, targets.get(key)) for key, source in sources.items()]
    return [(holder.find("{*}source"), target)]


def marked_segments(side: Element | None) -> dict[str, Element]:
    marks = () if side is None else side.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _flaw(holder: Element) -> str | None:
    if inherited(holder, "translate") == "no":
        return "not for translation"
    target = holder.find("{*}target")
    if target is None:
        return None  # which leaves the source usable alone
    state = target.get("state") or holder.get("state") or ""
    if state in ("new", "needs-translation"):
        return UNTRANSLATED
    suggested = target.get("state-qualifier") in ("fuzzy-match", "mt-suggestion")
    unchecked = state == "initial" or state.startswith("needs-") or (suggested and not state)
    return FUZZY if unchecked and holder.get("approved") != "yes" else None
