"""What mt-translate wrote in a folder and from what, so that a rerun knows what to leave alone."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from mtpipe.files import join_lines, write_chunks

JOURNAL = ".mt-translate.jsonl"


class Entry(NamedTuple):
    file: str  # within the folder
    made_from: str  # a digest of the input, the system and the options
    written: str  # a digest of the output, before any compression
    unknown: dict[str, int]


class Journal:
    """Each line is an entry, and the last for a file counts. A damaged line is ignored."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / JOURNAL
        self.entries: dict[str, Entry] = {}
        self._tidy = False
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            try:
                entry = Entry(**json.loads(line))
                self.entries[entry.file] = entry
            except (ValueError, TypeError):
                pass

    def add(self, entry: Entry) -> None:
        if not self._tidy:  # drops the entries of earlier runs that were since replaced
            write_chunks([_lines(self.entries.values())], self._path)
            self._tidy = True
        self.entries[entry.file] = entry
        with open(self._path, "ab", buffering=0) as stream:
            stream.write(_lines([entry]))


def _lines(entries: Iterable[Entry]) -> bytes:
    return join_lines(json.dumps(entry._asdict()) for entry in entries)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
