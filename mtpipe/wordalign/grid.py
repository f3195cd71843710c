"""Pictures of links, with a row for each source word and a column for each target word."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple
from unicodedata import east_asian_width

from mtpipe.wordalign.linked import LinkedCorpus
from mtpipe.wordalign.settings import MAX_WORDS

_CELL = 20  # pixels
_LETTER = 8  # the width of a narrow one, at our font size


class Grid(NamedTuple):
    source: Sequence[str]
    target: Sequence[str]
    links: Sequence[tuple[int, int]]
    title: str = ""


def read_grids(corpus: LinkedCorpus, spans: Sequence[range]) -> Iterator[Grid]:
    """The grids of the lines in these spans, in the corpus's order."""
    last, end = max(span[-1] for span in spans), 1
    for part in corpus:
        end = part.first_line + part.links.rows
        for row, line in enumerate(range(part.first_line, end)):
            if any(line in span for span in spans):
                source, target = (
                    [words.spellings.row(word).tobytes().decode() for word in side.row(row)]
                    for words, side in zip(corpus.vocabularies, (part.source, part.target))
                )
                if max(len(source), len(target)) > MAX_WORDS:
                    raise corpus.files[2].error(f"over {MAX_WORDS} words; too long to draw", line)
                links = [(i, j) for i, j in part.links.row(row).tolist()]
                yield Grid(source, target, links, f"line {line}")
        if end > last:
            return
    raise corpus.files[2].error(f"has no line {last}, only {end - 1} lines")


def text_grid(grid: Grid) -> str:
    """Words come last on their lines, so that their widths do not matter."""
    links, columns = set(grid.links), range(len(grid.target))
    lines = [grid.title] if grid.title else []
    lines += ["│ " * j + "┌ " + _printable(word) for j, word in enumerate(grid.target)]
    for i, word in enumerate(grid.source):
        lines.append("".join("■ " if (i, j) in links else "· " for j in columns) + _printable(word))
    return "".join(line + "\n" for line in lines)


def svg_grids(grids: Iterable[Grid]) -> str:
    """One picture, with the grids one below another."""
    shapes, width, top = [], 0, 0
    for grid in grids:
        left = _CELL + max(map(_width, grid.source), default=0)
        shapes.append(f'<text x="4" y="{top + 16}" font-weight="bold">{_xml(grid.title)}</text>')
        top += 2 * _CELL + max(map(_width, grid.target), default=0)
        shapes += [f'<g transform="translate({left} {top})">', *_shapes(grid), "</g>"]
        width = max(width, left + _CELL * (len(grid.target) + 1), _width(grid.title) + _CELL)
        top += _CELL * (len(grid.source) + 1)
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{top}" '
        'font-family="monospace" font-size="13"><rect width="100%" height="100%" fill="white"/>'
    )
    return "\n".join([opening, *shapes, "</svg>\n"])


def _shapes(grid: Grid) -> Iterator[str]:
    rows, columns = len(grid.source), len(grid.target)
    for i, word in enumerate(grid.source):
        yield f'<text x="-6" y="{_CELL * i + 14}" text-anchor="end">{_xml(word)}</text>'
    for j, word in enumerate(grid.target):
        yield f'<text transform="rotate(-90)" x="6" y="{_CELL * j + 14}">{_xml(word)}</text>'
    for i, j in grid.links:
        yield f'<rect x="{_CELL * j}" y="{_CELL * i}" width="{_CELL}" height="{_CELL}"/>'
    rules = [f"M0 {_CELL * i}h{_CELL * columns}" for i in range(rows + 1)]
    rules += [f"M{_CELL * j} 0v{_CELL * rows}" for j in range(columns + 1)]
    yield f'<path d="{"".join(rules)}" stroke="#ccc"/>'


def _width(word: str) -> int:
    return _LETTER * sum(1 + (east_asian_width(letter) in "WF") for letter in word)


def _printable(word: str) -> str:
    """Control characters would drive a terminal, and XML forbids them."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ufffe\uffff]", "\ufffd", word)


def _xml(word: str) -> str:
    return html.escape(_printable(word))
