"""From files in any format to rows of text: the wanted languages of each unit that is fit."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from mtpipe.documents.documents import paragraphs
from mtpipe.documents.language_codes import Codes, assign
from mtpipe.documents.plain_text import one_line
from mtpipe.documents.suffixes import MEMORY_FORMATS, format_of, language_suffix
from mtpipe.documents.units import UNTRANSLATED, Unit, Variant
from mtpipe.errors import UserError
from mtpipe.files import TextFile, parallel_lines

Row = tuple[str, ...]
_OTHER_LANGUAGES = "in other languages"
_NOT_TEXT = re.compile("[\0-\x08\x0e-\x1b\ufffe\uffff]")  # which XML could not hold either


class Options(NamedTuple):
    format: str | None = None
    columns: Sequence[str] = ()
    translator: str | None = None
    assume: Sequence[str] = ()  # languages in place of those that the files name
    align: Callable[[list[TextFile], Row], Iterator[Unit]] | None = None  # for two documents
    notes: bool = False  # whether a table may have further columns after the two
    spaces: bool = False  # whether the white space inside a text stays as it is


class Importer:
    """Rows have one text for each of `languages`. With none given, the first unit decides."""

    def __init__(self, languages: tuple[str, ...], options: Options) -> None:
        self.languages, self._options = languages, options
        self._sides = len(languages)
        self._kept = 0
        self._skipped: Counter[str] = Counter()
        self._first_skipped: dict[str, str] = {}
        self._seen: set[Codes] = set()

    def rows(self, files: list[TextFile]) -> Iterator[Row]:
        formats = [self._format(file) for file in files]
        self._sides = self._sides or (2 if set(formats) & set(MEMORY_FORMATS) else 1)
        inputs = zip(files, formats)
        for file, format in inputs:
            if format in MEMORY_FORMATS:
                yield from self._select(file, _memory_units(file, format, self._options))
            elif self._sides == 1:
                for text in _texts(file, format, self._options):  # empty lines hold their place
                    self._kept += 1
                    yield (_tidy(text),)
            else:
                partner, its_format = next(inputs, (file, None))
                if its_format != format:
                    raise file.error("holds one language; follow it with its translation")
                units = _paired_units([file, partner], format, self.languages, self._options)
                yield from self._select(file, units)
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
        if format := self._options.format or format_of(file.path):
            return format
        if language_suffix(file.path, self.languages):
            return "text"
        raise file.error("its name does not tell its format; give --format")

    def _select(self, file: TextFile, units: Iterable[Unit]) -> Iterator[Row]:
        for unit in units:
            codes = tuple(variant.language for variant in unit.variants)
            if self._options.assume:
                codes = tuple(self._options.assume)[: len(codes)]
            self._seen.add(codes)
            indices = self._indices(file, codes)
            row = tuple(_tidy(unit.variants[i].text, self._options.spaces) for i in indices or ())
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
                yield row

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


def _memory_units(file: TextFile, format: str, options: Options) -> Iterator[Unit]:
    """Each format's library is loaded only if it is needed."""
    if format in ("po", "mo"):
        from mtpipe.documents.catalogues import catalogue_units, parse_mo, read_po

        return catalogue_units(read_po(file) if format == "po" else parse_mo(file))
    if format in ("tsv", "csv"):
        from mtpipe.documents.spreadsheets import read_table

        return read_table(file, format, list(options.columns), options.notes)
    from mtpipe.documents import tmx, wmt, xliff

    if format == "wmt-xml":
        return wmt.read_wmt_xml(file, options.translator)
    return tmx.read_tmx(file) if format == "tmx" else xliff.read_xliff(file)


def _texts(file: TextFile, format: str, options: Options) -> Iterator[str]:
    if format == "sgml":
        from mtpipe.documents.wmt import read_sgml

        return (segment.variant.text for segment in read_sgml(file, options.translator).values())
    return file.lines() if format == "text" else (p.text for p in paragraphs(file, format))


def _paired_units(
    files: list[TextFile], format: str, languages: Row, options: Options
) -> Iterator[Unit]:
    if format == "sgml":
        from mtpipe.documents.wmt import read_sgml, sgml_units

        return sgml_units([read_sgml(file, options.translator) for file in files])
    if format != "text":
        if options.align is None or any(format_of(file.path) != format for file in files):
            raise files[0].error(f"only files named *.{format} can be aligned; rename it")
        return options.align(files, languages)
    codes = [language_suffix(file.path, languages) for file in files]
    lines = enumerate(parallel_lines(*files), 1)
    return (Unit(list(map(Variant, codes, pair)), line) for line, pair in lines)
