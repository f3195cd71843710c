"""People's scores for systems or for their sentences, as WMT publishes them or as a plain table."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean

from mtpipe.documents.rows import Row, read_rows
from mtpipe.files import TextFile
from mtpipe.metrics.agreement import HumanScores
from mtpipe.progress import log

# What a header may call each column, in order of preference.
_SYSTEM, _LINE = ("system", "sys"), ("line", "sid", "segment", "sentence")
_SCORE = ("z.scr", "score", "raw.scr")
_UNRATED = ("", "na", "n/a", "nan", "none")


def read_human_scores(
    files: Sequence[TextFile], names: Sequence[str], paths: Sequence[str], sentences: int
) -> HumanScores:
    """Repeated ratings are averaged. A system with no score of its own gets its sentences' mean."""
    ratings: dict[tuple[int, int | None], list[float]] = defaultdict(list)
    for file in files:
        rows = list(_ratings(file, sentences))
        systems = _matched({label for label, _, _ in rows}, names, paths)
        if not systems:
            raise file.error(f"names none of {', '.join(names)}; give each system its --name")
        for label, sentence, score in rows:
            if label in systems:
                ratings[systems[label], sentence].append(score)
    human, by_system = HumanScores({}, {}), defaultdict(list)
    for (system, sentence), scores in ratings.items():
        if sentence is not None:
            human.sentences[system, sentence] = fmean(scores)
            by_system[system].append(human.sentences[system, sentence])
    for system, name in enumerate(names):
        if scores := ratings.get((system, None)) or by_system[system]:
            human.systems[system] = fmean(scores)
        else:
            log.warning("%s has no human score, so the agreement leaves it out", name)
    return human


def _matched(labels: set[str], names: Sequence[str], paths: Sequence[str]) -> dict[str, int]:
    """A label is a system's name or a part of its path. WMT adds a number, as in Online-A.8."""
    found = {}
    for label in sorted(labels):
        for spelling in (label, re.sub(r"\.\d+$", "", label)):
            part = re.compile(rf"(?<![^/.]){re.escape(spelling)}(?![^/.])")
            fits = [n for n, name in enumerate(names) if name == spelling]
            fits = fits or [n for n, path in enumerate(paths) if part.search(path)]
            if len(fits) == 1 and (names[fits[0]] == label or names[fits[0]] not in labels):
                found[label] = fits[0]
                break
    return found


def _ratings(file: TextFile, sentences: int) -> Iterator[tuple[str, int | None, float]]:
    rows = [row for row in map(_cells, read_rows(file, "csv")) if any(row.cells)]
    header = next((row for row in rows if _column(row, _SYSTEM) is not None), None)
    system, line, score = _columns(file, header, rows)
    width = len((header or rows[0]).cells)
    for row in rows:
        if row.is_heading(header):
            continue
        number, cells = row
        if any(cells[width:]):
            raise file.error(f"has more than {width} columns; write numbers as in 0.5", number)
        cells += [""] * width
        if cells[score].lower() not in _UNRATED:
            sentence = None if line is None else _sentence(file, number, cells[line], sentences)
            yield cells[system], sentence, _score(file, number, cells[score])


def _cells(row: Row) -> Row:
    cells = row.cells[0].split() if len(row.cells) == 1 else row.cells  # WMT separates by spaces
    return Row(row.line, [cell.strip() for cell in cells])


def _column(row: Row, titles: Sequence[str]) -> int | None:
    cells = [cell.lower() for cell in row.cells]
    return next((cells.index(title) for title in titles if title in cells), None)


def _columns(file: TextFile, header: Row | None, rows: list[Row]) -> tuple[int, int | None, int]:
    if header:
        system, line, score = (_column(header, titles) for titles in (_SYSTEM, _LINE, _SCORE))
        if system is not None and score is not None:
            return system, line, score
    elif rows and len(rows[0].cells) in (2, 3):
        return (0, None, 1) if len(rows[0].cells) == 2 else (0, 1, 2)
    raise file.error("holds no scores; give the columns system and score, or system, line, score")


def _sentence(file: TextFile, line: int, cell: str, sentences: int) -> int:
    whole = re.fullmatch(r"([0-9]{1,9})(\.0*)?", cell)
    if not (whole and 1 <= int(whole[1]) <= sentences):
        raise file.error(f"{cell!r} is not a line from 1 to {sentences}; count from 1", line)
    return int(whole[1]) - 1


def _score(file: TextFile, line: int, cell: str) -> float:
    try:
        if math.isfinite(score := float(cell)):
            return score
    except ValueError:
        pass
    raise file.error(f"{cell!r} is not a score; write numbers as in 0.5", line)
