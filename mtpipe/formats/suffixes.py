"""The format that a file's name promises."""

import re

from mtpipe.files import TextFile

FORMATS = {
    "tmx": ("tmx",),
    "xliff": ("xliff", "xlf", "sdlxliff", "mqxliff", "mxliff"),
    "po": ("po", "pot"),
    "mo": ("mo", "gmo"),
    "tsv": ("tsv", "tab"),
    "csv": ("csv",),
    "sgml": ("sgm", "sgml"),
    "wmt-xml": ("xml",),
    "srt": ("srt",),
    "vtt": ("vtt",),
    "html": ("html", "htm", "xhtml"),
    "text": ("txt",),
}


def format_of(file: TextFile) -> str | None:
    name = re.sub(r"\.(gz|bz2|xz|zst)$", "", str(file).lower())
    suffixes = ((format, "." + suffix) for format in FORMATS for suffix in FORMATS[format])
    return next((format for format, suffix in suffixes if name.endswith(suffix)), None)
