"""The test sets of the WMT shared tasks: SGML until 2020, XML since."""

import html
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from mtpipe.documents.settings import ImportSettings
from mtpipe.documents.units import Entries, Entry, Unit, Variant
from mtpipe.documents.xml_files import Element, elements, entity_flaw, name
from mtpipe.files import TextFile
from mtpipe.progress import log

# These files hold bare & and < in their text, which an XML or HTML parser would lose.
_SGML_TAG = re.compile(r"<(/?(?:srcset|refset|tstset|doc|seg))(\s[^<>]*)?>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*("[^"]*"|'[^']*'|\S+)""")
_ESCAPE = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[\da-fA-F]{1,6});")


def read_entries(file: TextFile, settings: ImportSettings) -> Entries:
    """One side of a test set in SGML, by document and segment id.

    Of several translations, this takes the named one or else the first.
    """
    text = "\n".join(file.lines())
    versions: dict[str, Entries] = {}
    known: dict[str, str] = {}  # the attributes of the enclosing tags
    line, position = 1, 0
    tags = _SGML_TAG.finditer(text)
    for tag in tags:
        line, position = line + text.count("\n", position, tag.start()), tag.start()
        kind = tag[1].lower()
        known |= {
            key.lower(): value.strip("\"'") for key, value in _ATTRIBUTE.findall(tag[2] or "")
        }
        if kind.endswith("set"):
            known["language"] = known.get("srclang" if kind == "srcset" else "trglang", "")
        if kind != "seg":
            continue
        if (end := next(tags, None)) is None or end[1].lower() != "/seg":
            raise file.error("<seg> is not closed; is the file cut short?", line)
        segments = versions.setdefault(known.get("sysid") or known.get("refid", ""), {})
        key = (known.get("docid", ""), known.pop("id", str(len(segments))))
        if key in segments:
            raise file.error(f"segment {key[1]} of {key[0]} comes twice; renumber it", line)
        words = _ESCAPE.sub(lambda escape: html.unescape(escape[0]), text[tag.end() : end.start()])
        language = known.get("language", "").replace("any", "") or None
        segments[key] = Entry(Variant(language, words), line)
    if not versions:
        raise file.error("holds no <seg>; is it WMT's SGML?")
    return versions[_choose(file, versions, settings.translator if len(versions) > 1 else None)]


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    """From XML: sources with the named translation, or else each document's first reference."""
    translator = settings.translator
    documents = [
        [_version(side) for side in document if name(side) in ("src", "ref", "hyp")]
        for document in elements(file, "dataset", "doc")
    ]
    versions = [version for document in documents for version in document]
    kinds = {version.author: version.kind for version in versions if version.kind != "src"}
    if translator or (kinds and "ref" not in kinds.values()):
        translator = _choose(file, kinds, translator)
        log.info("%s: taking the translation by %s", file, translator)
    for number, document in enumerate(documents):
        sources = [version for version in document if version.kind == "src"]
        targets = [
            version
            for version in document
            if (version.author == translator if translator else version.kind == "ref")
        ]
        for key, unit in sources[0].units.items() if sources else ():
            units = [unit, *(target.units[key] for target in targets if key in target.units)]
            variants = {unit.variants[0].language: unit.variants[0] for unit in reversed(units)}
            flaw = next(filter(None, (unit.flaw for unit in units)), None)
            yield Unit([*reversed(variants.values())], unit.line, flaw, document=number)


class Version(NamedTuple):
    kind: str
    author: str
    units: dict[str, Unit]  # by segment id


def _version(side: Element) -> Version:
    language = side.get("lang") or side.get("language")
    units = {
        segment.get("id", str(number)): Unit(
            [Variant(language, "".join(segment.itertext()))],
            segment.sourceline,
            entity_flaw(segment),
        )
        for number, segment in enumerate(side.iter("seg"))
    }
    return Version(name(side), side.get("translator") or side.get("system") or "", units)


def _choose(file: TextFile, authors: Collection[str], translator: str | None) -> str:
    if translator and translator not in authors:
        known = ", ".join(authors) or "none"
        raise file.error(f"has no translation by {translator}; --translator can be: {known}")
    return translator or next(iter(authors))
