"""TermBase eXchange: TBX 2 (`martif`) and TBX 3 (`tbx`), with data as attributes or as tags.

A concept has terms in each language. Every term of one is paired with the best of the other.
"""

import re
from collections.abc import Iterator

from mtpipe.documents.language_codes import Codes, assign
from mtpipe.documents.settings import ImportSettings
from mtpipe.documents.units import Unit, Variant
from mtpipe.documents.xml_files import Element, elements, entity_flaw, name, segment_text
from mtpipe.files import TextFile

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_STATUS = ("administrativeStatus", "normativeAuthorization", "termStatus", "usageStatus", "status")
_PREFERRED = re.compile("preferred|standardized|legal|regulated", re.IGNORECASE)
_UNWANTED = re.compile("deprecated|superseded|obsolete|forbidden|not.?recommended", re.IGNORECASE)
UNWANTED = "with only deprecated translations"


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    for concept in elements(file, "martif tbx", "termEntry", "conceptEntry"):
        sections: dict[str | None, list[Element]] = {}
        for section in concept.iterchildren("{*}langSet", "{*}langSec"):
            terms = [term for term in section.iter("{*}term") if segment_text(term).strip()]
            sections.setdefault(section.get(_LANG) or section.get("lang"), []).extend(terms)
        ranked = {code: sorted(terms, key=_rank) for code, terms in sections.items() if terms}
        codes: Codes = tuple(settings.assume)[: len(ranked)] or tuple(ranked)
        chosen = assign(tuple(settings.languages), codes) or range(len(ranked))
        sides = [list(ranked.items())[index] for index in chosen]
        flaw = UNWANTED if any(_rank(terms[0]) > 1 for _, terms in sides[1:]) else None
        # A deprecated term still occurs in texts, and so is a source like any other.
        for source in sides[0][1] if sides else ():
            texts = {code: segment_text(terms[0]) for code, terms in ranked.items()}
            texts[sides[0][0]] = segment_text(source)
            variants = [Variant(*own) for own in texts.items()]
            yield Unit(variants, concept.sourceline, flaw or entity_flaw(source))


def _rank(term: Element) -> int:
    """0 if it is preferred, and 2 if it should not be used."""
    notes = (note for note in term.getparent().iter() if name(note))
    status = " ".join(n.text or "" for n in notes if n.get("type", name(n)) in _STATUS)
    return 2 if _UNWANTED.search(status) else 0 if _PREFERRED.search(status) else 1
