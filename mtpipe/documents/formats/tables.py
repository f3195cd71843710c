"""Text in the columns of a TSV or CSV file. Cells that we do not fill keep their spelling."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from translate.lang.data import languages

from mtpipe.documents.declared import read_saved
from mtpipe.documents.rows import (
    SAMPLE_ROWS,
    Dialect,
    Row,
    parse_rows,
    quoted,
    read_rows,
    spelled_cells,
)
from mtpipe.documents.segments import Document, Segment, text_of
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Unit, Variant
from mtpipe.files import TextFile
from mtpipe.progress import log

_TITLE_ROWS = 5  # that may stand above a header
_CODES = {name.lower(): code for code in languages for name in languages[code][0].split("; ")}
_SIDES = {"source": 0, "src": 0, "original": 0, "term": 0}
_SIDES |= {"target": 1, "tgt": 1, "trg": 1, "translation": 1}
_CODE = re.compile(r"([a-z]{2,3})(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3}))*")
_NUMBER = re.compile(r"[-+.,\d]*(?:e[-+]?\d+)?")


class Layout(NamedTuple):
    header: Row | None
    columns: list[tuple[int, str | None]]  # each with its language, if the header gives one


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    """Columns are names in the header or numbers from 1; with none, the table must be plain."""
    format, columns, notes = settings.format or "tsv", list(settings.columns), settings.notes
    rows = filter(Row.is_filled, read_rows(file, format))
    if not (sample := list(itertools.islice(rows, SAMPLE_ROWS))):
        return
    header, chosen = _named(file, sample, columns) if columns else _evident(file, sample, notes)
    width = len(header.cells) if header else _usual_width(sample)
    for row in itertools.chain(sample, rows):
        if row.is_heading(header):
            continue
        line, cells = row
        padded = cells + [""] * width
        # A stray separator shifts the cells, and would pair the wrong texts.
        stray = any(map(str.strip, cells[width:])) and not (notes and format == "tsv")
        flaw = "with too many columns" if stray else None
        yield Unit([Variant(language, padded[index]) for index, language in chosen], line, flaw)


def _usual_width(sample: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1)
    return max(sorted(widths), key=widths.__getitem__, default=1)


def _names(cells: Iterable[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _named(
    file: TextFile, sample: list[Row], columns: list[str], option: str = "--columns"
) -> Layout:
    if all(column.isdecimal() for column in columns):
        width = _usual_width(sample)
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
    width = _usual_width(sample)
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


class Gap(NamedTuple):
    row: int
    column: int
    text: str


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    """The translations go in the place of the columns, or in the empty cells of `into`."""
    format, columns, into = settings.format or "tsv", settings.columns, settings.into
    if not columns:
        raise file.error("is a table; name the column to translate with --column")
    saved = read_saved(file, data).in_unicode()
    lines = saved.lines()
    dialect, found = parse_rows(file, iter(lines), format)
    rows = list(found)
    ends = [row.line - 1 for row in rows[1:]] + [len(lines)]
    records = [
        spelled_cells("\n".join(lines[row.line - 1 : end]), row.cells, dialect)
        for row, end in zip(rows, ends)
    ]
    if not (sample := list(itertools.islice(filter(Row.is_filled, rows), SAMPLE_ROWS))):
        return Document([], lambda _: data)
    header, chosen = _named(file, sample, list(columns), "--column")
    width = len(header.cells) if header else _usual_width(sample)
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
    cells[column] = indent + (quoted(text) if quote else text)
