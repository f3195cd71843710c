"""HTML pages, in the encoding that a browser would take them to have."""

import re
from collections.abc import Iterator

import webencodings

from mtpipe.documents.declared import Saved, read_saved
from mtpipe.documents.prose.html_page import Page, option_values, runs_of
from mtpipe.documents.prose.html_tokens import (
    NOT_PROSE,
    Token,
    masked,
)
from mtpipe.documents.prose.stretches import spliced
from mtpipe.documents.segments import Document
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Paragraph
from mtpipe.files import TextFile
from mtpipe.text.whitespace import join_wrapped, one_line

_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^<>]*(?:charset|encoding)\s*=\s*["']?([\w-]+)""", re.I)
_XHTML = re.compile(r"""\s*<\?xml|.{0,999}xmlns=["']http://www.w3.org/1999/xhtml""", re.DOTALL)


def _codec(label: str) -> str:
    """To a browser, many names mean a later and larger character set."""
    known = webencodings.lookup(label)
    name = known.codec_info.name if known else label
    return "gb18030" if name == "gbk" else name


def _opened(file: TextFile, data: bytes, language: str = "") -> tuple[Saved, Page, list[Token]]:
    saved = read_saved(file, data, _CHARSET, _codec)
    xml = _XHTML.match(saved.text) is not None
    page = Page(saved.text, masked(saved.text, xml), xml)
    return saved, page, page.tokens(0, len(saved.text), language)


def read_paragraphs(file: TextFile, settings: ImportSettings) -> Iterator[Paragraph]:
    runs = runs_of(_opened(file, file.whole())[2], NOT_PROSE)
    texts = ("".join(token.text for token, *_ in run) for run in runs)
    return (Paragraph(line) for text in texts if (line := one_line(join_wrapped(text))))


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    saved, page, tokens = _opened(file, data, languages[0])
    # A browser may take a page that names no encoding for anything that extends ASCII.
    if data.isascii() and not _CHARSET.search(data) and saved.encoding == "utf-8":
        saved = saved._replace(encoding="ascii")
    stretches = [*page.stretches(tokens), *page.attribute_stretches(tokens)]
    return spliced(
        saved, data, stretches, [*page.labels(tokens, languages), *option_values(tokens)]
    )
