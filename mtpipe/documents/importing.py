"""From files in any format to rows of text: the wanted languages of each unit that is fit."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

from mtpipe.documents.folders import pairs_between, pairs_within
from mtpipe.documents.language_codes import Codes, assign
from mtpipe.documents.registry import (
    FORMATS,
    MEMORY_FORMATS,
    Holds,
    format_in,
    format_of,
    is_plain,
    language_suffix,
    read_entries,
    read_paragraphs,
    read_units,
    unknown_format,
    warn_if_structured,
)
from mtpipe.documents.settings import ImportSettings
from mtpipe.documents.units import UNTRANSLATED, Entries, Unit, Variant, counterpart, is_stand_in
from mtpipe.errors import UserError
from mtpipe.files import TextFile, parallel_lines
from mtpipe.text.whitespace import one_line

Row = tuple[str, ...]
Align = Callable[[list[TextFile], Row], Iterator[Unit]]  # from two documents and their languages
_OTHER_LANGUAGES, _UNPAIRED = "in other languages", "in one file only"
# A terminal's colours, and the characters that XML could not hold either.
_NOT_TEXT = re.compile(r"\x1b\[[\d;]*m|[\0-\x08\x0e-\x1b\ufffe\uffff]")


class Importer:
    """Rows have one text for each of `languages`. With none given, the first unit decides."""

    def __init__(
        self, languages: tuple[str, ...], settings: ImportSettings, align: Align | None = None
    ) -> None:
        self.languages, self._align = languages, align
        self._settings = settings._replace(languages=languages)
        self._sides = len(languages)
        self._kept = self._breaks = 0
        self._skipped: Counter[str] = Counter()
        self._first_skipped: dict[str, str] = {}
        self._seen: set[Codes] = set()

    def rows(self, files: list[TextFile]) -> Iterator[Row]:
        return (row for row, _ in self.units(files))

    def documents(self, files: list[TextFile]) -> Iterator[Row]:
        """The rows, with an empty one after each run that stood together in one document."""
        for _, run in groupby(self.rows(files), lambda _: self._breaks):
            yield from run
            yield ("",) * self._sides

    def units(self, files: list[TextFile]) -> Iterator[tuple[Row, Unit]]:
        """Each row with its unit, which has only the row's variants, as the file spells them."""
        files = list(self._without_folders(files))
        formats = [self._format(file) for file in files]
        self._sides = self._sides or (2 if set(formats) & set(MEMORY_FORMATS) else 1)
        inputs = zip(files, formats)
        for file, format in inputs:
            self._breaks += 1
            if format in MEMORY_FORMATS:
                yield from self._select(file, read_units(file, format, self._settings))
            elif self._sides == 1:
                for text in _texts(file, format, self._settings):  # empty lines hold their place
                    self._kept += 1
                    yield (_tidy(text),), Unit([Variant(None, text)])
            else:
                partner, its_format = next(inputs, (file, None))
                if its_format != format:
                    raise file.error("holds one language; follow it with its translation")
                yield from self._select(file, self._paired([file, partner], format))
        if not self._kept and (self._sides == 2 or self._skipped):
            raise UserError(self._why_nothing(), files[0].path if len(files) == 1 else None)

    def summary(self) -> str:
        noun = "pairs" if self._sides == 2 else "lines"
        merged = [
            f"; took {', '.join(codes)} as {language}"
            for side, language in enumerate(self.languages)
            if len(codes := self._taken_as(side)) > 1
        ]
        return f"imported {self._kept} {noun}; skipped {self._skips() or 'none'}{''.join(merged)}"

    def _without_folders(self, files: list[TextFile]) -> Iterator[TextFile]:
        """A folder holds both languages, or else the next one holds its translations."""
        given = iter(files)
        for file in given:
            if not os.path.isdir(file.path):
                yield file
                continue
            if len(self.languages) != 2:
                raise file.error("is a folder; give -s and -t to pair the files in it")
            pairs = list(pairs_within(Path(file.path), self.languages))
            if not pairs and (partner := next(given, None)) and os.path.isdir(partner.path):
                pairs = list(pairs_between([Path(file.path), Path(partner.path)], self.languages))
            if not pairs:
                remedy = "follow it with a folder whose files have the same names"
                raise file.error(f"holds no files in both {' and '.join(self.languages)}; {remedy}")
            yield from (file._replace(path=path) for pair in pairs for path in pair)

    def _format(self, file: TextFile) -> str:
        if format := self._settings.format or format_in(file.path):
            if format == "text":
                warn_if_structured(file)
            return format
        if is_plain(file.path, self.languages):
            return "text"
        raise unknown_format(str(file), "imported")

    def _paired(self, files: list[TextFile], format: str) -> Iterator[Unit]:
        match FORMATS[format].holds:
            case Holds.LINES:
                return _paired_by_line(files, self.languages)
            case Holds.KEYED:
                sides = [read_entries(file, format, self._settings) for file in files]
                return _paired_by_key(sides, FORMATS[format].resource)
        if self._align is None or any(format_of(file.path) != format for file in files):
            raise files[0].error(f"only files named *.{format} can be aligned; rename it")
        return self._align(files, self.languages)

    def _select(self, file: TextFile, units: Iterable[Unit]) -> Iterator[tuple[Row, Unit]]:
        document = None
        for unit in units:
            codes = tuple(variant.language for variant in unit.variants)
            if self._settings.assume:
                codes = tuple(self._settings.assume)[: len(codes)]
            self._seen.add(codes)
            indices = self._indices(file, codes)
            variants = [unit.variants[index] for index in indices or ()]
            row = tuple(_tidy(variant.text, self._settings.memory) for variant in variants)
            if indices is None:
                flaw = _OTHER_LANGUAGES if len(codes) >= self._sides else unit.flaw or UNTRANSLATED
            else:
                flaw = unit.flaw or ("" if all(row) else UNTRANSLATED)
            self._breaks += bool(flaw) or unit.document != document
            document = unit.document
            if flaw:
                self._skipped[flaw] += 1
                place = f"{file}:{unit.line}" if unit.line else str(file)
                self._first_skipped.setdefault(flaw, place)
            else:
                self._kept += 1
                yield row, Unit(variants, unit.line, None, unit.usage)

    def _indices(self, file: TextFile, codes: Codes) -> tuple[int, ...] | None:
        if not self.languages:
            if len(codes) > 2:
                raise file.error(f"holds {_listed([codes])}; choose two with -s and -t")
            if len(codes) < 2 or None in codes:
                return (0, 1) if len(codes) == 2 else None
            self.languages = tuple(map(str, codes))
        return assign(self.languages, codes)

    def _taken_as(self, side: int) -> list[str]:
        matches = ((codes, assign(self.languages, codes)) for codes in self._seen)
        return sorted({codes[indices[side]] or "" for codes, indices in matches if indices} - {""})

    def _skips(self) -> str:
        return ", ".join(
            f"{count} {flaw} (first in {self._first_skipped[flaw]})"
            for flaw, count in self._skipped.most_common()
        )

    def _why_nothing(self) -> str:
        if set(self._skipped) - {_UNPAIRED} == {_OTHER_LANGUAGES}:
            return (
                f"nothing in {' and '.join(self.languages)}, only {_listed(self._seen)}; "
                "ask for those, or overrule wrong labels with --assume"
            )
        return f"no translations found; skipped {self._skips() or 'nothing'}"


def _listed(seen: Iterable[Codes]) -> str:
    return ", ".join(sorted({code or "unlabelled" for codes in seen for code in codes}))


def _tidy(text: str, spaces: bool = False) -> str:
    text = text if text.isprintable() else _NOT_TEXT.sub("", text)
    return text.strip() if spaces else one_line(text)


def _texts(file: TextFile, format: str, settings: ImportSettings) -> Iterator[str]:
    """From a file that holds one language."""
    match FORMATS[format].holds:
        case Holds.LINES:
            return file.lines()
        case Holds.KEYED:
            return (entry.variant.text for entry in read_entries(file, format, settings).values())
        case _:
            return (
                paragraph.text for paragraph in read_paragraphs(file, format, settings.paragraphs)
            )


def _paired_by_line(files: list[TextFile], languages: Row) -> Iterator[Unit]:
    codes = [language_suffix(file.path, languages) for file in files]
    lines = enumerate(parallel_lines(*files), 1)
    return (Unit(list(map(Variant, codes, pair)), line) for line, pair in lines)


def _paired_by_key(sides: list[Entries], resource: bool) -> Iterator[Unit]:
    """In the order of the first file; the other may list its entries differently."""
    for key in {key: None for side in sides for key in side}:
        found = list(filter(None, (counterpart(side, key) for side in sides)))
        variants = [entry.variant for entry in found]
        flaw = _UNPAIRED if len(found) < len(sides) else None
        if resource and not flaw and is_stand_in(variants[0].text, variants[1].text):
            flaw = UNTRANSLATED
        yield Unit(variants, found[0].line, flaw, document=None if resource else key[0])
