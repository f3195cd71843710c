"""Files that name their own encoding, as HTML pages and gettext catalogues do."""

import re

from mtpipe.files import TextFile


def declared_text(file: TextFile, declaration: re.Pattern[bytes]) -> bytes:
    """The whole file as UTF-8. The declaration counts if the user named no other encoding.

    Bytes that are valid UTF-8 are taken as such: people convert files and leave the old name in.
    """
    data = b"".join(file.chunks())
    if file.encoding == "utf-8" and (match := declaration.search(data)):
        try:
            data.decode()
        except UnicodeError:
            file = file._replace(encoding=_codec(match[1].decode()))
    return b"".join(block.data for block in file._replace(cr_ends_lines=True).split([data]))


def _codec(name: str) -> str:
    try:
        "".encode(name)
    except (LookupError, UnicodeError):
        return "utf-8"  # which fails, and asks for --encoding
    # What calls itself Latin-1 often holds Windows's quotation marks; browsers read it so too.
    return "cp1252" if name.lower() in ("iso-8859-1", "latin1") else name
