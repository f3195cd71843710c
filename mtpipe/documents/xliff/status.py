"""How far a translation has come, by the standard and by the attributes of translators' tools."""

from lxml import etree

from mtpipe.documents.matches import EXACT, Match
from mtpipe.documents.units import FUZZY, UNTRANSLATED
from mtpipe.documents.xml_files import Element, child

NEW, FINISHED = ("new", "needs-translation", "initial"), ("final", "signed-off", "reviewed")
_TRADOS = "{http://sdl.com/FileTypes/SdlXliff/1.0}"
_TRADOS_CONFIRMED = ("Translated", "ApprovedTranslation", "ApprovedSignOff")
_MEMOQ_CONFIRMED = ("ManuallyConfirmed", "Reviewer1Confirmed", "Proofread")
_LOCKED = ("true", "locked")


def inherited(element: Element, *attributes: str) -> str | None:
    while element is not None:
        for key in attributes:
            if value := element.get(key):
                return value
        element = element.getparent()
    return None


def state_of(holder: Element) -> str:
    target = child(holder, "target")
    return "" if target is None else target.get("state") or holder.get("state") or ""


def trados_records(holder: Element) -> dict[str, Element]:
    """Trados keeps each sentence's status apart from it. By the `mid` of the sentence."""
    records = holder.iterfind(f"{_TRADOS}seg-defs/{_TRADOS}seg")
    return {record.get("id", "").replace(" ", "_x0020_"): record for record in records}


def flaw_of(holder: Element, record: Element | None) -> str | None:
    if inherited(holder, "translate") == "no":
        return "not for translation"
    if (target := child(holder, "target")) is None:
        return None  # which leaves the source usable alone
    if record is not None:
        status = record.get("conf")
        return None if status in _TRADOS_CONFIRMED else FUZZY if status else UNTRANSLATED
    if status := holder.get("{MQXliff}status"):
        return None if status in _MEMOQ_CONFIRMED else FUZZY
    if (state := state_of(holder)) in ("new", "needs-translation"):
        return UNTRANSLATED
    suggested = target.get("state-qualifier") in ("fuzzy-match", "mt-suggestion")
    unchecked = state == "initial" or state.startswith("needs-") or (suggested and not state)
    unchecked |= _own_attributes(holder).get("confirmed") == "0"  # Phrase's
    return FUZZY if unchecked and holder.get("approved") != "yes" else None


def is_closed(holder: Element) -> bool:
    """Whether nothing in it may be filled."""
    if inherited(holder, "translate") == "no" or holder.get("approved") == "yes":
        return True
    return state_of(holder) in FINISHED or _own_attributes(holder).get("locked") in _LOCKED


def is_locked(record: Element | None) -> bool:
    return record is not None and record.get("locked") in _LOCKED


def _own_attributes(holder: Element) -> dict[str, str]:
    """Those in a tool's namespace."""
    return {etree.QName(key).localname: value for key, value in holder.items() if key[0] == "{"}


def target_marks(match: Match | None) -> dict[str, str]:
    """For a target of XLIFF 1.2."""
    if match and match.percent == EXACT:
        return {"state": "translated", "state-qualifier": "exact-match"}
    qualifier = "fuzzy-match" if match else "mt-suggestion"
    return {"state": "needs-review-translation", "state-qualifier": qualifier}


def segment_marks(match: Match | None) -> dict[str, str]:
    """For a segment of XLIFF 2, where any state after the first passes for a finished one."""
    if match and match.percent == EXACT:
        return {"state": "translated", "subState": "mtpipe:exact-match"}
    kind = f"fuzzy-match-{match.percent}" if match else "needs-review"
    return {"state": "initial", "subState": f"mtpipe:{kind}"}


def trados_marks(match: Match | None) -> dict[str, str]:
    if match is None:
        return {"conf": "Draft", "origin": "mt", "origin-system": "mtpipe"}
    status = "Translated" if match.percent == EXACT else "Draft"
    return {
        "conf": status,
        "origin": "tm",
        "origin-system": "mtpipe",
        "percent": str(match.percent),
    }
