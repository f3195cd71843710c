"""A TSV or CSV file with a column translated. Other cells keep their spelling, quotes and all."""

import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from mtpipe.documents.declared import read_saved
from mtpipe.documents.segments import Document, Segment, text_of
from mtpipe.documents.spreadsheets import SAMPLE_ROWS, Dialect, Row, named, parse_rows, usual_width
from mtpipe.files import TextFile
from mtpipe.progress import log


class Gap(NamedTuple):
    row: int
    column: int
    text: str


def open_table(
    file: TextFile, data: bytes, format: str, columns: Sequence[str], into: str | None
) -> Document:
    """The translations go in the place of `columns`, or in the empty cells of `into`."""
    if not columns:
        raise file.error("is a table; name the column to translate with --column")
    saved = read_saved(file, data).in_unicode()
    lines = saved.lines()
    dialect, found = parse_rows(file, iter(lines), format)
    rows = list(found)
    ends = [row.line - 1 for row in rows[1:]] + [len(lines)]
    records = [_spelled("\n".join(lines[r.line - 1 : end]), dialect) for r, end in zip(rows, ends)]
    if not (sample := list(islice(filter(Row.is_filled, rows), SAMPLE_ROWS))):
        return Document([], lambda _: data)
    header, chosen = named(file, sample, list(columns), "--column")
    width = len(header.cells) if header else usual_width(sample)
    target = None
    if into and (target := _index(into, header, width)) is None:
        target = max(len(row.cells) for row in rows)
        if header:
            _put(records[rows.index(header)], target, into, dialect, format)
    gaps = []
    for number, row in enumerate(rows):
        if row.is_heading(header):
            continue
        line, cells = row
        if any(map(str.strip, cells[width:])):  # a stray separator shifts the cells
            log.warning("%s:%d: left as it is, since it has too many cells", file, line)
            continue
        padded = cells + [""] * (width + 1)
        if target is None or not "".join(padded[target : target + 1]).strip():
            texts = {i: "" if padded[i][:1] == "=" else padded[i] for i, _ in chosen if cells}
            gaps += [Gap(number, i if target is None else target, texts[i]) for i in texts]
    gaps = [gap for gap in gaps if into or gap.text.strip()]

    def render(segments: list[Segment]) -> bytes:
        for gap, segment in zip(gaps, segments):
            _put(records[gap.row], gap.column, text_of(segment), dialect, format)
        return saved.encode("".join(dialect.delimiter.join(cells) + "\n" for cells in records))

    return Document([[gap.text] for gap in gaps], render)


def _index(column: str, header: Row | None, width: int) -> int | None:
    if column.isdecimal() and 1 <= int(column) <= width:
        return int(column) - 1
    names = [cell.strip().lower() for cell in header.cells] if header else []
    return names.index(column.lower()) if column.lower() in names else None


def _spelled(record: str, dialect: Dialect) -> list[str]:
    """The cells as the file has them."""
    if not dialect.quoted or '"' not in record:
        return record.split(dialect.delimiter)
    mark = re.escape(dialect.delimiter)
    return re.findall(rf'( *"(?:[^"]|"")*+"|[^{mark}]*){mark}', record + dialect.delimiter)


def _put(cells: list[str], column: int, text: str, dialect: Dialect, format: str) -> None:
    cells += [""] * (column + 1 - len(cells))
    old = cells[column]
    if dialect.quoted:
        # With one column, the separator that other programs will assume is not known.
        marks = dialect.delimiter + '"\n' + (",;" if format == "csv" and len(cells) == 1 else "")
        quote = old.lstrip(" ").startswith('"') or any(mark in text for mark in marks)
    else:
        quote = '""' in old and old[0] == old[-1] == '"'
    indent = old.removesuffix(old.lstrip(" ")) if dialect.quoted else ""
    cells[column] = indent + ('"' + text.replace('"', '""') + '"' if quote else text)
