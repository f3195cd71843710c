"""What is to be translated, as documents, and translated files until they are fetched.

Both stay in memory, so a server that is killed leaves nothing behind.
"""

import asyncio
import os
import re
import secrets
from typing import NamedTuple

from mtpipe.documents.registry import FORMATS, TRANSLATED_FORMATS, open_document
from mtpipe.documents.segments import Document
from mtpipe.documents.settings import FillSettings
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.serving.access import Refusal
from mtpipe.serving.fields import check_size
from mtpipe.serving.settings import KEPT_BYTES, KEPT_FILES, KEPT_SECONDS, MAX_FILE_LINES

SUFFIXES = {own: name for name in TRANSLATED_FORMATS for own in FORMATS[name].suffixes.split()}
_LONGEST_NAME = 200


class _Unsaved(TextFile):
    """Its path lies below the null device, so that no name from a client leads to a real file."""

    def __str__(self) -> str:
        return os.path.basename(self.path)


class Upload(NamedTuple):
    name: str
    data: bytes
    settings: FillSettings

    @classmethod
    def of_file(cls, path: str, data: bytes) -> "Upload":
        name = "".join(filter(str.isprintable, re.split(r"[/\\]", path)[-1]))[-_LONGEST_NAME:]
        if not (format := SUFFIXES.get(os.path.splitext(name)[1].lower())):
            cause = "its name tells no format that can be translated"
            raise UserError(f"{cause}; send one of {' '.join(SUFFIXES)}", name)
        check_size(name, data.count(b"\n"), MAX_FILE_LINES, "lines")
        return cls(name, data, FillSettings(format, "auto" if format == "text" else None))

    def opened(self, languages: tuple[str, str]) -> Document:
        file, format = _Unsaved(os.path.join(os.devnull, self.name)), self.settings.format or "text"
        return open_document(file, self.data, format, languages, self.settings)


class Download(NamedTuple):
    name: str
    data: bytes
    expiry: asyncio.TimerHandle


class Downloads:
    """The oldest go early if room runs out."""

    def __init__(self) -> None:
        self._kept: dict[str, Download] = {}

    def keep(self, name: str, data: bytes) -> str:
        """Returns what to ask for. Nobody can guess it, since clients fetch it with no key."""
        room = KEPT_BYTES - len(data) - sum(len(own.data) for own in self._kept.values())
        while self._kept and (room < 0 or len(self._kept) >= KEPT_FILES):
            oldest = self._kept.pop(next(iter(self._kept)))
            oldest.expiry.cancel()
            room += len(oldest.data)
        token = f"{secrets.token_hex(16)}.{name}"
        expiry = asyncio.get_running_loop().call_later(KEPT_SECONDS, self._kept.pop, token)
        self._kept[token] = Download(name, data, expiry)
        return token

    def get(self, token: str) -> Download:
        if token not in self._kept:
            raise Refusal(404, f"no such file; a translation is kept for {KEPT_SECONDS} seconds")
        return self._kept[token]
