"""Translation Memory eXchange, versions 1.1 to 1.4."""

from collections.abc import Iterable, Iterator
from html import escape

from mtpipe import __version__
from mtpipe.documents.settings import ImportSettings
from mtpipe.documents.units import Unit, Variant
from mtpipe.documents.xml_files import elements, entity_flaw, segment_text
from mtpipe.files import TextFile

_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    original = ""
    for element in elements(file, "tmx", "header", "tu"):
        if element.tag.endswith("header"):
            original = element.get("srclang", "").lower()
            continue
        variants = [
            Variant(tuv.get(_LANG) or tuv.get("lang"), segment_text(segment))
            for tuv in element.iterchildren("{*}tuv")
            for segment in tuv.iterchildren("{*}seg")
        ]
        variants.sort(key=lambda variant: (variant.language or "").lower() != original)
        yield Unit(variants, element.sourceline, entity_flaw(element))


def tmx_lines(pairs: Iterable[tuple[str, ...]], languages: tuple[str, ...]) -> Iterator[str]:
    """TMX 1.4, with no dates, so that the same corpus gives the same bytes."""
    codes = [escape(language.replace("_", "-")) for language in languages]
    yield '<?xml version="1.0" encoding="UTF-8"?>'
    yield '<tmx version="1.4">'
    yield (
        f'  <header creationtool="mtpipe" creationtoolversion="{__version__}" segtype="sentence"'
        f' o-tmf="plain text" adminlang="en" srclang="{codes[0]}" datatype="plaintext"/>'
    )
    yield "  <body>"
    for pair in pairs:
        yield "    <tu>"
        for code, text in zip(codes, pair):
            yield f'      <tuv xml:lang="{code}"><seg>{escape(text, quote=False)}</seg></tuv>'
        yield "    </tu>"
    yield "  </body>"
    yield "</tmx>"
