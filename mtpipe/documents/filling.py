"""Opening a file of any format so that its text can be replaced."""

from collections.abc import Sequence
from typing import NamedTuple

from mtpipe.documents.segments import Document
from mtpipe.files import TextFile


class Options(NamedTuple):
    format: str | None = None  # in place of what the suffix says
    paragraphs: str | None = None  # the layout of plain text, if it is not a sentence a line
    columns: Sequence[str] = ()
    into: str | None = None
    encoding: str = "utf-8"


def open_document(
    file: TextFile, data: bytes, format: str, languages: tuple[str, str], options: Options
) -> Document:
    """Each format's library is loaded only if it is needed."""
    if format == "html":
        from mtpipe.documents.html_pages import open_page

        return open_page(file, data)
    if format in ("srt", "vtt"):
        from mtpipe.documents.subtitles import open_subtitles

        return open_subtitles(file, data, webvtt=format == "vtt")
    if format == "po":
        from mtpipe.documents.catalogue_filling import open_catalogue

        return open_catalogue(file, data, languages)
    if format == "xliff":
        from mtpipe.documents.xliff_filling import open_xliff

        return open_xliff(file, data, languages)
    if format in ("tsv", "csv"):
        from mtpipe.documents.table_filling import open_table

        return open_table(file, data, format, options.columns, options.into)
    from mtpipe.documents.text_files import open_text

    return open_text(file, data, options.paragraphs or "line")
