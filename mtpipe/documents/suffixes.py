"""The format that a file's name promises."""

import os
import re

SUFFIXES = {
    "tmx": (".tmx",),
    "xliff": (".xliff", ".xlf", ".sdlxliff", ".mqxliff", ".mxliff"),
    "po": (".po", ".pot"),
    "mo": (".mo", ".gmo"),
    "tsv": (".tsv", ".tab"),
    "csv": (".csv",),
    "wmt-xml": (".xml",),
    "sgml": (".sgm", ".sgml"),
    "srt": (".srt",),
    "vtt": (".vtt",),
    "html": (".html", ".htm", ".xhtml"),
    "text": (".txt",),
}
MEMORY_FORMATS = ("tmx", "xliff", "po", "mo", "tsv", "csv", "wmt-xml")  # hold both languages
DOCUMENT_FORMATS = ("text", "html", "srt", "vtt")
TRANSLATED_FORMATS = (*DOCUMENT_FORMATS, "po", "xliff", "tsv", "csv")


def format_of(path: str | os.PathLike[str]) -> str | None:
    name = re.sub(r"\.(gz|bz2|xz|zst)$", "", os.fspath(path).lower())
    return next((format for format in SUFFIXES if name.endswith(SUFFIXES[format])), None)


def language_suffix(path: str | os.PathLike[str], languages: tuple[str, ...]) -> str | None:
    """de for corpus.de or corpus.de.gz."""
    suffixes = reversed(os.path.basename(path).split(".")[1:])
    return next((suffix for suffix in suffixes if suffix in languages), None)
