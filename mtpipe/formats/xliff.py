"""XLIFF 1.2 and 2."""

from collections.abc import Iterator

from mtpipe.files import TextFile
from mtpipe.formats.units import FUZZY, UNTRANSLATED, Unit, Variant
from mtpipe.formats.xml_files import Element, elements, entity_flaw, name, segment_text


def read_xliff(file: TextFile) -> Iterator[Unit]:
    for unit in elements(file, "xliff", "trans-unit", "unit"):
        languages = (
            _inherited(unit, "source-language", "srcLang"),
            _inherited(unit, "target-language", "trgLang"),
        )
        for holder in [unit] if name(unit) == "trans-unit" else unit.iterchildren("{*}segment"):
            flaw = _flaw(holder) or entity_flaw(holder)
            for sides in _segments(holder):
                variants = list(map(Variant, languages, map(segment_text, sides)))
                yield Unit(variants, holder.sourceline, flaw)


def _inherited(element: Element, *attributes: str) -> str | None:
    holders = [element, *element.iterancestors()]
    return next(filter(None, (holder.get(key) for holder in holders for key in attributes)), None)


def _segments(holder: Element) -> list[tuple[Element | None, Element | None]]:
    """Source and target: sentence by sentence, if a tool has marked the sentences on both."""
    target = holder.find("{*}target")
    sources, targets = _marked(holder.find("{*}seg-source")), _marked(target)
    if sources and targets:
        return [(source, targets.get(key)) for key, source in sources.items()]
    return [(holder.find("{*}source"), target)]


def _marked(side: Element | None) -> dict[str, Element]:
    marks = () if side is None else side.iter("{*}mrk")
    return {mark.get("mid"): mark for mark in marks if mark.get("mtype") == "seg"}


def _flaw(holder: Element) -> str | None:
    if _inherited(holder, "translate") == "no":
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
