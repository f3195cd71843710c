import random

import pytest

from mtpipe.documents.rows import parse_rows, quoted, spelled_cells
from mtpipe.files import TextFile


def parse(text, format="csv"):
    dialect, rows = parse_rows(TextFile("table"), iter(text.split("\n")), format)
    return dialect, [row.cells for row in rows]


def test_cells_are_found_as_they_were_spelled():
    chance = random.Random(1)
    for _ in range(500):
        cells = ["".join(chance.choices('a ,;"\n', k=chance.randrange(5))) for _ in range(3)]
        plain = [not set(cell) & set(",\n") and cell[:1] not in (" ", '"') for cell in cells]
        spelled = [
            " " * chance.randrange(2) + (cell if bare else quoted(cell))
            for cell, bare in zip(cells, plain)
        ]
        record = ",".join(spelled)
        dialect, rows = parse("sep=,\n" + record)
        assert rows[1:] == [cells]
        assert spelled_cells(record, cells, dialect) == spelled


@pytest.mark.parametrize(
    "text, cells",
    [
        ('a,"b; c"', ["a", "b; c"]),
        ('"a, b";"c, d"', ["a, b", "c, d"]),
        ('a 5" disk,eine Diskette', ['a 5" disk', "eine Diskette"]),
    ],
)
def test_the_separator_is_not_sought_inside_quotes(text, cells):
    assert parse(text)[1] == [cells]
