"""The rows and cells of a TSV or CSV file. Python's csv module is the one judge of quoting."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from mtpipe.documents.declared import saved_lines
from mtpipe.files import MAX_LINE_BYTES, TextFile

if TYPE_CHECKING:
    from _csv import Reader

SAMPLE_ROWS = 50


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


def read_rows(file: TextFile, format: str) -> Iterator[Row]:
    return parse_rows(file, saved_lines(file), format)[1]


def parse_rows(file: TextFile, rest: Iterator[str], format: str) -> tuple[Dialect, Iterator[Row]]:
    csv.field_size_limit(MAX_LINE_BYTES)
    sample = list(itertools.islice(rest, SAMPLE_ROWS))
    if sample and (hint := re.fullmatch(r'"?sep=([^"\r])"?\1*', sample[0])):  # Excel's
        delimiter, sample[0] = hint[1], ""
    else:
        delimiter = "\t" if format == "tsv" else max("\t;,", key=lambda mark: _fit(sample, mark))
    lines = itertools.chain(sample, rest)
    if format == "tsv" and delimiter == "\t" and not _quotes_cells(sample):
        cells = ([*map(_unquoted, text.split("\t"))] for text in lines)
        return Dialect("\t", False), itertools.starmap(Row, enumerate(cells, 1))
    return Dialect(delimiter, True), _quoted_rows(file, lines, delimiter)


def spelled_cells(record: str, cells: list[str], dialect: Dialect) -> list[str]:
    """The `cells` that were read from `record`, each with its own quotes and indent."""
    if not dialect.quoted or '"' not in record:
        return record.split(dialect.delimiter)
    spelled = []
    for cell in cells[:-1]:
        text = record.lstrip(" ")
        end = len(record) - len(text) + len(quoted(cell) if text.startswith('"') else cell)
        spelled.append(record[:end])
        record = record[end + len(dialect.delimiter) :]
    return [*spelled, record]


def quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"'


def _reader(lines: Iterable[str], delimiter: str, strict: bool = True) -> "Reader":
    ended = (line.replace("\r", " ") + "\n" for line in lines)
    return csv.reader(ended, delimiter=delimiter, strict=strict, skipinitialspace=True)


def _quoted_rows(file: TextFile, lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    rows, line = _reader(lines, delimiter), 1
    try:
        for cells in rows:
            yield Row(line, cells)
            line = rows.line_num + 1
    except csv.Error as error:
        remedy = 'put the cell in quotation marks, and write " inside it as ""'
        raise file.error(f"not valid CSV ({error}); {remedy}", line) from None


def _records(lines: list[str], delimiter: str, strict: bool = True) -> Iterator[list[str]]:
    """Those before the first fault, since a sample may end inside a cell."""
    with suppress(csv.Error):
        yield from _reader(lines, delimiter, strict)


def _fit(sample: list[str], delimiter: str) -> tuple[int, ...]:
    """How many rows it cuts into equally many cells: without parting two quotes, and in all."""
    cut = [cells for cells in _records(sample, delimiter, strict=False) if len(cells) > 1]
    clean = [cells for cells in cut if not any(cell.count('"') % 2 for cell in cells)]
    return tuple(max(Counter(map(len, rows)).values(), default=0) for rows in (clean, cut))


def _quotes_cells(sample: list[str]) -> bool:
    """Whether TSV is a spreadsheet's: all in quotes, or even only if quotes hide tabs and LFs."""
    lines = [line for line in sample if line]
    if all(line[0] == line[-1] == '"' and '"\t"' in line for line in lines):
        return True
    records = list(_records(lines, "\t"))
    hidden = any("\t" in cell or "\n" in cell for cells in records for cell in cells)
    uneven = len({line.count("\t") for line in lines}) > 1
    return hidden and uneven and len(set(map(len, records))) == 1


def _unquoted(cell: str) -> str:
    """A sentence may well be in quotation marks; only a spreadsheet doubles the ones inside."""
    if '""' in cell and cell.startswith('"'):
        return next(_records([cell], "\t"), [cell])[0]
    return cell
