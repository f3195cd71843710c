import random

import numpy as np
import pytest

from mtpipe.errors import UserError
from mtpipe.files import Block, TextFile
from mtpipe.formats.links import check_range, format_links, parse_gold, parse_links

FILE = TextFile("links")


def test_random_links_survive_reading_and_writing():
    pick = random.Random(1).randrange
    rows = [[[pick(10 ** pick(9)), pick(200)] for _ in range(pick(6))] for _ in range(300)]
    text = "".join(" ".join(f"{i}-{j}" for i, j in row) + "\n" for row in rows).encode()
    links = parse_links(FILE, Block(text, 1))
    assert [links.row(n).tolist() for n in range(links.rows)] == rows
    assert format_links(links) == text


def test_blanks_are_free():
    assert format_links(parse_links(FILE, Block(b" 0-1\t 2-3 \n  \n", 1))) == b"0-1 2-3\n\n"


@pytest.mark.parametrize("word", ["1", "1-", "-1", "1-2-3", "1?2", "a-b", "1-2x", "1-9999999999"])
def test_bad_link_is_named(word):
    with pytest.raises(UserError) as error:
        parse_links(FILE, Block(f"0-0\n1-1 {word} 2-2\n".encode(), 7))
    assert str(error.value).startswith(f"links:8: '{word}' is not a link")


def test_gold_marks_possible_links():
    links, sure = parse_gold(FILE, Block(b"0-1 2?3 4p5\n", 1))
    assert links.values.tolist() == [[0, 1], [2, 3], [4, 5]]
    assert sure.tolist() == [True, False, False]


def test_range_check_names_the_line():
    block = Block(b"0-0\n\n1-2 0-0\n", 5)
    links = parse_links(FILE, block)
    check_range(FILE, block, links, np.array([1, 0, 2]), np.array([1, 0, 3]))
    with pytest.raises(UserError, match="links:7: link 1-2 is outside a pair of 2 and 2 words"):
        check_range(FILE, block, links, np.array([1, 0, 2]), np.array([1, 0, 2]))


def test_probabilities():
    links = parse_links(FILE, Block(b"0-0 1-2\n", 1))
    assert format_links(links, np.array([1, 0.5126], np.float32)) == b"0-0:1 1-2:0.513\n"
