"""From files in any format to rows of text: the wanted languages of each unit that is fit."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from mtpipe.documents.language_codes import Codes, assign
from mtpipe.documents.registry import (
    FORMATS,
    MEMORY_FORMATS,
    Holds,
    format_of,
    language_suffix,
    read_entries,
    read_paragraphs,
    read_units,
)
from mtpipe.documents.settings import ImportSettings
from mtpipe.documents.units import UNTRANSLATED, Entries, Unit, Variant
from mtpipe.errors import UserError
from mtpipe.files import TextFile, parallel_lines
from mtpipe.text.whitespace import one_line

Row = tuple[str, ...]
Align = Callable[[list[TextFile], Row], Iterator[Unit]]  # from two documents and their languages
_OTHER_LANGUAGES = "in other languages"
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
        self._kept = 0
        self._skipped: Counter[str] = Counter()
        self._first_skipped: dict[str, str] = {}
        self._seen: set[Codes] = set()

    def rows(self, files: list[TextFile]) -> Iterator[Row]:
        return (row for row, _ in self.units(files))

    def units(self, files: list[TextFile]) -> Iterator[tuple[Row, Unit]]:
        """Each row with its unit, which has only the row's variants, as the file spells them."""
        formats = [self._format(file) for file in files]
        self._sides = self._sides or (2 if set(formats) & set(MEMORY_FORMATS) else 1)
        inputs = zip(files, formats)
        for file, format in inputs:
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

    def _format(self, file: TextFile) -> str:
        if format := self._settings.format or format_of(file.path):
            return format
        if language_suffix(file.path, self.languages):
            return "text"
        raise file.error("its name does not tell its format; give --format")

    def _paired(self, files: list[TextFile], format: str) -> Iterator[Unit]:
        match FORMATS[format].holds:
            case Holds.LINES:
                return _paired_by_line(files, self.languages)
            case Holds.KEYED:
                return _paired_by_key([read_entries(f, format, self._settings) for f in files])
        if self._align is None or any(format_of(file.path) != format for file in files):
            raise files[0].error(f"only files named *.{format} can be aligned; rename it")
        return self._align(files, self.languages)

    def _select(self, file: TextFile, units: Iterable[Unit]) -> Iterator[tuple[Row, Unit]]:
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
        if set(self._skipped) == {_OTHER_LANGUAGES}:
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


def _paired_by_key(sides: list[Entries]) -> Iterator[Unit]:
    """In the order of the first file; the other may list its entries differently."""
    for key in {key: None for side in sides for key in side}:
        found = [side[key] for side in sides if key in side]
        flaw = "in one file only" if len(found) < len(sides) else None
        yield Unit([entry.variant for entry in found], found[0].line, flaw)
