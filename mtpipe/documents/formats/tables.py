"""Text in the columns of a TSV or CSV file. Cells that we do not fill keep their spelling."""

import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mtpipe.documents.declared import read_saved
from mtpipe.documents.headers import read_heading
from mtpipe.documents.language_codes import distance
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
_NUMBER = re.compile(r"[-+.,\d]*(?:e[-+]?\d+)?|[A-Za-z]{1,5}[-_]?\d+")  # or an id, as T-17 is
_DATA = re.compile(r"^\s*[-+.,\d]*\d$|[.?!。？！]$")  # a number or a sentence is no heading
_ERROR = re.compile(r"#(?:N/[ABD]|NV|[¡¿]?[^\W_a-z][^\sa-z]*[!?])|Err:\d{3}")  # #N/A, #REF!


class Layout(NamedTuple):
    header: Row | None
    columns: list[tuple[int, str | None]]  # each with its language, if the header gives one


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    """Columns are names in the header or numbers from 1; with none, the table must be plain."""
    format, columns, notes = settings.format or "tsv", list(settings.columns), settings.notes
    runs = enumerate(itertools.groupby(read_rows(file, format), Row.is_filled))
    rows = ((number, row) for number, (filled, run) in runs if filled for row in run)
    first = list(itertools.islice(rows, SAMPLE_ROWS))
    if not (sample := [row for _, row in first]):
        return
    if columns:
        header, chosen = _named(file, sample, columns, tuple(settings.languages))
    else:
        header, chosen = _evident(file, sample, settings)
    width = len(header.cells) if header else _usual_width(sample)
    for document, row in itertools.chain(first, rows):
        if row.is_heading(header):
            continue
        line, cells = row
        padded = cells + [""] * width
        # A stray separator shifts the cells, and would pair the wrong texts.
        stray = any(map(str.strip, cells[width:])) and not (notes and format == "tsv")
        variants = [Variant(language, padded[index]) for index, language in chosen]
        failed = any(_ERROR.fullmatch(text.strip()) for _, text in variants)
        flaw = "with too many columns" if stray else "with an error value" if failed else None
        yield Unit(variants, line, flaw, document=document)


def _usual_width(sample: list[Row]) -> int:
    widths = Counter(len(row.cells) for row in sample if len(row.cells) > 1)
    return max(sorted(widths), key=widths.__getitem__, default=1)


def _names(cells: Iterable[str]) -> list[str]:
    return [cell.strip().lower() for cell in cells]


def _named(
    file: TextFile,
    sample: list[Row],
    columns: list[str],
    languages: tuple[str, ...],
    option: str = "--columns",
) -> Layout:
    if all(column.isdecimal() for column in columns):
        width = _usual_width(sample)
        if not all(1 <= int(column) <= width for column in columns):
            raise file.error(f"has columns 1 to {width}; check {option}")
        known = _known_header(sample, languages)
        return Layout(known and known.header, [(int(column) - 1, None) for column in columns])
    wanted = _names(columns)
    for row in sample[: _TITLE_ROWS + 1]:
        if set(wanted) <= set(names := _names(row.cells)):
            return Layout(row, [(names.index(name), None) for name in wanted])
    raise file.error(f"has no header with {' and '.join(columns)}; check {option}")


def _evident(file: TextFile, sample: list[Row], settings: ImportSettings) -> Layout:
    if known := _known_header(sample, languages := tuple(settings.languages)):
        return known
    width = _usual_width(sample)
    if width == 1:
        raise file.error("has only one column; has it another separator, or another --format?")
    rows = [row.cells for row in sample if len(row.cells) == width]
    # Columns of numbers are ids or scores.
    worded = [n for n in range(width) if not all(_NUMBER.fullmatch(row[n]) for row in rows)]
    if width > 2 and len(worded) != 2 and not (settings.notes and len(worded) > 2):
        raise file.error(f"has {width} columns; choose two, as in --columns 2,3")
    chosen = worded[:2] if width > 2 else [0, 1]
    remedy = f"head the two columns with their languages, as in {','.join(languages) or 'de,en'}"
    named = [_language_named(rows[0][index], languages) for index in chosen]
    for side, language in enumerate(named):
        if language is not None and language != side and named[1 - side] is None:
            cause = f"{rows[0][chosen[side]]!r} may be a heading, which would swap the columns"
            raise file.error(f"{cause}; {remedy}", sample[0].line)
    if len(worded) > 2:
        taken = "took columns {} and {} of {}".format(*(index + 1 for index in chosen), width)
        log.warning("%s: %s; if that is wrong, %s", file, taken, remedy)
    return Layout(None, [(index, None) for index in chosen])


def _language_named(cell: str, languages: tuple[str, ...]) -> int | None:
    """Which of the languages the cell has the name of. A code alone may well be a word."""
    code = read_heading(cell, languages).language if len(cell.strip()) > 3 else None
    fits = (n for n, own in enumerate(languages) if code and distance(own, code) is not None)
    return next(fits, None)


def _first_full(sample: list[Row]) -> Row | None:
    """Rows with one cell may be titles."""
    full = (row for row in sample[: _TITLE_ROWS + 1] if sum(map(bool, _names(row.cells))) > 1)
    return next(full, None)


def _known_header(sample: list[Row], languages: tuple[str, ...]) -> Layout | None:
    """The first full row, if it names two languages, a source and a target, or one of each."""
    if (row := _first_full(sample)) is None:
        return None
    headings = [read_heading(cell, languages) for cell in row.cells]
    codes = [(index, own.language) for index, own in enumerate(headings) if own.language]
    if len(row.cells) > 2:  # then these are hardly Indonesian and Norwegian
        others = [own for own in codes if own not in ((0, "id"), (0, "no"))]
        codes = codes if len(others) == 1 and codes[0][1] in languages else others
    if len({code for _, code in codes}) > 1:
        return Layout(row, [*codes])
    sides = {own.side: n for n, own in reversed([*enumerate(headings)]) if own.side is not None}
    if len(sides) == 2:
        return Layout(row, [(sides[side], headings[sides[side]].language) for side in (0, 1)])
    labelled = [index for index in sides.values() if not headings[index].language]
    if len(codes) == len(labelled) == 1:
        columns = [(labelled[0], None), codes[0]]
        return Layout(row, columns if 0 in sides else columns[::-1])
    return None


class Gap(NamedTuple):
    row: int
    column: int
    text: str
    above: str  # the source in the row before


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
    if _is_one_column(file, sample, records, dialect, languages, columns):
        for number, (row, record) in enumerate(zip(rows, records)):
            if len(row.cells) > 1:
                rows[number] = Row(row.line, [whole := dialect.delimiter.join(record)])
                record[:] = [quoted(whole) if into else whole]
        sample = list(itertools.islice(filter(Row.is_filled, rows), SAMPLE_ROWS))
    header, chosen = _named(file, sample, list(columns), languages, "--column")
    if into and not into.isdecimal() and not header:  # only a header can give a column a name
        first = _first_full(sample) or sample[0]
        header = None if any(map(_DATA.search, first.cells)) else first
    width = len(header.cells) if header else _usual_width(sample)
    target = None
    if into and (target := _index(into, header, width)) is None:
        target = max(len(row.cells) for row in rows)
        if header:
            _put(records[rows.index(header)], target, into, dialect, format)
    gaps, above = [], dict[int, str]()
    for number, row in enumerate(rows):
        if row.is_heading(header):
            continue
        line, cells = row
        if any(map(str.strip, cells[width:])):  # a stray separator shifts the cells
            log.warning("%s:%d: left as it is, since it has too many cells", file, line)
            continue
        padded = cells + [""] * (width + 1)
        texts = {i: padded[i] * _is_text(padded[i]) for i, _ in chosen if cells}
        if target is None or not "".join(padded[target : target + 1]).strip():
            places = {i: i if target is None else target for i in texts}
            gaps += [Gap(number, places[i], texts[i], above.get(i, "")) for i in texts]
        above = texts
    gaps = [gap for gap in gaps if into or gap.text.strip()]

    def render(segments: list[Segment]) -> bytes:
        for gap, segment in zip(gaps, segments):
            if into or text_of(segment) != gap.text:
                _put(records[gap.row], gap.column, text_of(segment), dialect, format)
        return saved.encode("".join(dialect.delimiter.join(cells) + "\n" for cells in records))

    before: dict[int, Segment] = {number: [gap.above] for number, gap in enumerate(gaps)}
    return Document([[gap.text] for gap in gaps], render, before=before)


def _is_text(cell: str) -> bool:
    return cell[:1] != "=" and not _ERROR.fullmatch(cell.strip())


def _is_one_column(
    file: TextFile,
    sample: list[Row],
    records: list[list[str]],
    dialect: Dialect,
    languages: tuple[str, str],
    columns: Sequence[str],
) -> bool:
    """Whether the separators are only the commas of sentences that nobody put in quotes."""
    later = [cell for record in records for cell in record[1:]]
    spaced = sum(cell[:1] == " " for cell in later)
    if dialect.delimiter not in ",;" or 2 * spaced <= len(later) or len(columns) > 1:
        return False
    full = _first_full(sample)
    if _known_header(sample, languages) or (full and _names(columns)[0] in _names(full.cells)):
        return False
    if not columns[0].isdecimal() or any(len(row.cells) == 1 for row in sample[1:]):
        return columns[0] == "1" or not columns[0].isdecimal()
    if len(sample[0].cells) == 1 and columns[0] == "1":
        cause = f"its first row has one cell, so {dialect.delimiter!r} may be part of the text"
        raise file.error(f"{cause}; name the column as its header does, or give --format tsv")
    return False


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
