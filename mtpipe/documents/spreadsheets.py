"""Translations in the columns of a TSV or CSV file."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from translate.lang.data import languages

from mtpipe.documents.declared import saved_lines
from mtpipe.documents.units import Unit, Variant
from mtpipe.files import MAX_LINE_BYTES, TextFile

SAMPLE_ROWS = 50
_TITLE_ROWS = 5  # that may stand above a header
_CODES = {name.lower(): code for code in languages for name in languages[code][0].split("; ")}
_SIDES = {"source": 0, "src": 0, "original": 0, "term": 0}
_SIDES |= {"target": 1, "tgt": 1, "trg": 1, "translation": 1}
_CODE = re.compile(r"([a-z]{2,3})(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3}))*")
_NUMBER = re.compile(r"[-+.,\d]*(?:e[-+]?\d+)?")
_QUOTED_CELL = re.compile(r'(?<![^\t\n])"(?:[^"]|"")*+"(?![^\t\n])')


class Row(NamedTuple):
    line: int
    cells: list[str]

    def is_filled(self) -> bool:
        return any(map(str.strip, self.cells))

    def is_heading(self, header: "Row | None") -> bool:
        """The header, a title above it, or the header again, as in tables that were joined."""
        return header is not None and (self.line <= header.line or self.cells == header.cells)


class Dialect(NamedTuple):
    delimiter: str
    quoted: bool  # whether quotation marks round a cell are no part of it


class Layout(NamedTuple):
    header: Row | None
    columns: list[tuple[int, str | None]]  # each with its language, if the header gives one


def read_table(file: TextFile, format: str, columns: list[str], notes: bool) -> Iterator[Unit]:
    """`columns` are names in the header or numbers from 1; with none, the table must be plain.

    With `notes`, further columns may follow the two, as in a glossary.
    """
    rows = filter(Row.is_filled, read_rows(file, format))
    if not (sample := list(itertools.islice(rows, SAMPLE_ROWS))):
        return
    header, chosen = named(file, sample, columns) if columns else _evident(file, sample, notes)
    width = len(header.cells) if header else usual_width(sample)
    for row in itertools.chain(sample, rows):
        if row.is_heading(header):
            continue
        line, cells = row
        padded = cells + [""] * width
        # A stray separator shifts the cells, and would pair the wrong texts.
        stray = any(map(str.strip, cells[width:])) and not (notes and format == "tsv")
        flaw = "with too many columns" if stray else None
        yield Unit([Variant(language, padded[index]) for index, language in chosen], line, flaw)


def read_rows(file: TextFile, format: str) -> Iterator[Row]:
    return parse_rows(file, saved_lines(file), format)[1]


def parse_rows(file: TextFile, rest: Iterator[str], format: str) -> tuple[Dialect, Iterator[Row]]:
    sample = list(itertools.islice(rest, SAMPLE_ROWS))
    lines = itertools.chain(sample, rest)
    if sample and (hint := re.fullmatch(r'"?sep=([^"\r])"?\1*', sample[0])):  # Excel's
        delimiter, sample[0] = hint[1], ""
    else:
        marks = "\t" if format == "tsv" else "\t;,"
        delimiter = max(marks, key=lambda mark: max(_cuts(sample, mark).values(), default=0))
    if format == "tsv" and delimiter == "\t" and not _quotes_cells(sample):
        cells = ([*map(_unquoted, text.split("\t"))] for text in lines)
        return Dialect("\t", False), itertools.starmap(Row, enumerate(cells, 1))
    return Dialect(delimiter, True), _csv_rows(file, lines, delimiter)


def _quotes_cells(sample: list[str]) -> bool:
    """Whether TSV is a spreadsheet's: all in quotes, or even only if quotes hide tabs and LFs."""
    lines = [line for line in sample if line]
    if all(line[0] == line[-1] == '"' and '"\t"' in line for line in lines):
        return True
    raw = {line.count("\t") for line in lines}
    records = _QUOTED_CELL.sub("", "\n".join(lines)).split("\n")
    return len(raw) > 1 and len({record.count("\t") for record in records}) == 1


def _unquoted(cell: str) -> str:
    # A sentence may well be in quotation marks; only a spreadsheet doubles the ones inside.
    return cell[1:-1].replace('""', '"') if '""' in cell and _QUOTED_CELL.fullmatch(cell) else cell


def _csv_rows(file: TextFile, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(MAX_LINE_BYTES)
    ended = (line.replace("\r", " ") + "\n" for line in lines)
    rows = csv.reader(ended, delimiter=delimiter, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in rows:
            yield Row(line, cells)
            line = rows.line_num + 1
    except csv.Error as error:
        remedy = 'put the cell in quotation marks, and write " inside it as ""'
        raise file.error(f"not valid CSV ({error}); {remedy}", line) from None


def _cuts(lines: list[str], delimiter: str) -> Counter[int]:
    """How many rows hold this delimiter once, twice and so on."""
    unquoted = re.sub(r'"[^"]*"', "", "\n".join(lines)).split("\n")
    return Counter(line.count(delimiter) for line in unquoted if delimiter in line)


def usual_width(sample: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1)
    return max(sorted(widths), key=widths.__getitem__, default=1)


def _names(cells: Iterable[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def named(
    file: TextFile, sample: list[Row], columns: list[str], option: str = "--columns"
) -> Layout:
    if all(column.isdecimal() for column in columns):
        width = usual_width(sample)
        if not all(1 <= int(column) <= width for column in columns):
            raise file.error(f"has columns 1 to {width}; check {option}")
        known = _known_header(sample)
        return Layout(known and known.header, [(int(column) - 1, None) for column in columns])
    wanted = _names(columns)
    for row in sample[: _TITLE_ROWS + 1]:
        if set(wanted) <= set(names := _names(row.cells)):
            return Layout(row, [(names.index(name), None) for name in wanted])
    raise file.error(f"has no header with {' and '.join(columns)}; check {option}")


def _evident(file: TextFile, sample: list[Row], notes: bool) -> Layout:
    if known := _known_header(sample):
        return known
    width = usual_width(sample)
    if width == 1:
        raise file.error("has only one column; has it another separator, or another --format?")
    rows = [row.cells for row in sample if len(row.cells) == width]
    # Columns of numbers are ids or scores.
    worded = [n for n in range(width) if not all(_NUMBER.fullmatch(row[n]) for row in rows)]
    if width > 2 and len(worded) != 2 and not (notes and len(worded) > 2):
        raise file.error(f"has {width} columns; choose two, as in --columns 2,3")
    return Layout(None, [(index, None) for index in (worded[:2] if width > 2 else (0, 1))])


def _known_header(sample: list[Row]) -> Layout | None:
    """The first full row, if it names two languages, or a source and a target."""
    full = (row for row in sample[: _TITLE_ROWS + 1] if sum(map(bool, _names(row.cells))) > 1)
    if (row := next(full, None)) is None:
        return None
    names = [re.sub(r"[ _](text|segment|sentence)$", "", name) for name in _names(row.cells)]
    codes = [(index, code) for index, name in enumerate(names) if (code := _language(name))]
    if len(codes) > 2:  # then `id` is hardly Indonesian
        codes = [(index, code) for index, code in codes if (index, code) != (0, "id")]
    if len({code for _, code in codes}) > 1:
        return Layout(row, [*codes])
    sides = {_SIDES[name]: index for index, name in enumerate(names) if name in _SIDES}
    return Layout(row, [(sides[0], None), (sides[1], None)]) if len(sides) == 2 else None


def _language(name: str) -> str | None:
    code = _CODE.fullmatch(name)
    return name if code and code[1] in languages else _CODES.get(name)
