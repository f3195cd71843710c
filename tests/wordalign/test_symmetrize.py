import itertools
import random

import pytest

from mtpipe.errors import UserError
from mtpipe.wordalign.settings import HEURISTICS
from mtpipe.wordalign.symmetrize import symmetrize_files
from tests.support import FORMATS, SMALL, failure, needs_shared, run
from tests.wordalign.toy import read_links

SIZE = 7
STEPS = [(0, -1), (-1, 0), (0, 1), (1, 0), (-1, -1), (1, -1), (-1, 1), (1, 1)]
A3 = "# Sentence pair (1) source length 1 target length 2\nx y\nNULL ({ 1 }) a ({ 2 })\n"


def symmetrized(forward, reverse, method):
    return [
        set(row)
        for row in read_links(b"".join(symmetrize_files(forward, reverse, method)).decode())
    ]


def slowly(forward, reverse, method):
    links, union = forward & reverse, forward | reverse
    if not method.startswith("grow"):
        return union if method == "union" else links

    def free(i, j):
        return all(i != a for a, _ in links) + all(j != b for _, b in links)

    places = [(i, j) for j, i in itertools.product(range(SIZE), repeat=2)]
    for i, j in places * len(union):
        for down, across in STEPS[: 8 if "diag" in method else 4] * ((i, j) in links):
            if (i + down, j + across) in union and free(i + down, j + across):
                links.add((i + down, j + across))
    for direction, place in itertools.product((forward, reverse), places):
        if "final" in method and place in direction and free(*place) > method.endswith("and"):
            links.add(place)
    return links


@pytest.mark.parametrize("method", HEURISTICS)
def test_random_links(tmp_path, method):
    pick = random.Random(0)
    forward = [
        {(pick.randrange(SIZE), j) for j in range(pick.randint(0, SIZE))} for _ in range(300)
    ]
    reverse = [
        {(i, pick.randrange(SIZE)) for i in range(pick.randint(0, SIZE))} for _ in range(300)
    ]
    for name, rows in ("forward", forward), ("reverse", reverse):
        lines = (" ".join(f"{i}-{j}" for i, j in [*row, *row]) + "\n" for row in rows)
        (tmp_path / name).write_text("".join(lines))
    expected = [slowly(*pair, method) for pair in zip(forward, reverse)]
    assert symmetrized(tmp_path / "forward", tmp_path / "reverse", method) == expected


@needs_shared
@pytest.mark.parametrize("method", HEURISTICS)
def test_agrees_with_symal(method):
    expected = map(set, read_links((SMALL / "symmetrised/symal" / method).read_text()))
    assert symmetrized(SMALL / "forward.align", SMALL / "reverse.align", method) == list(expected)


@needs_shared
def test_agrees_with_moses_on_giza_files():
    files = (FORMATS / f"giza/{name}.A3.final.gz" for name in ("en-fr", "fr-en"))
    output = run("mt-symmetrize", "--method", "grow-diag-final", *files).stdout
    assert output == (FORMATS / "giza/aligned.grow-diag-final").read_text()


@pytest.mark.parametrize(
    "text, message",
    [
        (A3 + A3, r":4: expected '# Sentence pair \(2\)'"),
        (A3.replace("{ 2 }", "{ 3 }"), ":3: a link is outside"),
        (A3[:-4], ":3: expected words with their links"),
        (A3[:20], ":1: ends within a sentence pair"),
        ("\n0-0 1-99999\n", ":2: a sentence has over 10000 words"),
    ],
)
def test_bad_files(tmp_path, text, message):
    (tmp_path / "links").write_text(text)
    with pytest.raises(UserError, match=message):
        symmetrized(tmp_path / "links", tmp_path / "links", "union")


def test_command(tmp_path):
    (tmp_path / "a3").write_text(A3)
    (tmp_path / "empty").write_text("\n")
    assert run("mt-symmetrize", "-", tmp_path / "a3", stdin="0-0\n").stdout == "0-0\n"
    assert run("mt-symmetrize", "-", tmp_path / "empty", stdin="\n").stdout == "\n"
    assert "unequal line counts" in failure("mt-symmetrize", "-", tmp_path / "a3", stdin="\n\n")
