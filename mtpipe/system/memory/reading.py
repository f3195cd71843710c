"""Glossaries and memories from users' files, as mt-import reads them."""

from collections.abc import Iterable, Iterator

from mtpipe.documents.registry import MEMORY_FORMATS, format_of
from mtpipe.documents.settings import ImportSettings
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.progress import log
from mtpipe.system.memory.store import Entry


def read_pairs(files: Iterable[TextFile], languages: tuple[str, str]) -> Iterator[tuple[str, str]]:
    return ((entry.source, entry.target) for entry in read_entries(files, languages))


def read_entries(files: Iterable[TextFile], languages: tuple[str, str]) -> Iterator[Entry]:
    """A name that tells no format of pairs is taken for a table's."""
    for file in files:
        try:  # an encoding that was named may be meant only for the documents
            yield from _entries(file._replace(encoding="utf-8"), languages)
        except UserError:
            if file.encoding == "utf-8":
                raise
            yield from _entries(file, languages)


def _entries(file: TextFile, languages: tuple[str, str]) -> list[Entry]:
    from mtpipe.documents.importing import Importer

    format = format_of(file.path)
    options = ImportSettings(format if format in MEMORY_FORMATS else "tsv", notes=True, memory=True)
    importer, entries = Importer(languages, options), []
    for row, unit in importer.units([file]):
        # Only a catalogue's white space is the translator's; in a table or XML it may be padding.
        spelled = tuple(variant.text for variant in unit.variants) if format in ("po", "mo") else ()
        entries.append(Entry(row[0], row[1], unit.usage, spelled))
    log.info("%s: %s", file, importer.summary())
    return entries
