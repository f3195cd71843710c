import functools
import random

import numpy as np
import pytest

from mtpipe.characters import aligner, edits
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.ragged import from_rows


def cheapest(source, target, cost):
    @functools.cache
    def rest(i, j):
        ways = [0] if (i, j) == (len(source), len(target)) else []
        if i < len(source):
            ways.append(cost(source[i], 0) + rest(i + 1, j))
        if j < len(target):
            ways.append(cost(0, target[j]) + rest(i, j + 1))
        if i < len(source) and j < len(target):
            ways.append(cost(source[i], target[j]) + rest(i + 1, j + 1))
        return min(ways)

    return rest(0, 0)


def test_links_are_the_cheapest_edits():
    rng = random.Random(1)
    costs = edits.Costs(np.random.default_rng(1).uniform(0.1, 3, 32), 5)
    sides = [[rng.choices(range(1, 5), k=rng.randint(0, 8)) for _ in range(200)] for _ in "fe"]
    found = aligner._links(costs, aligner._Batch(*map(from_rows, sides)))

    def cost(f, e):
        return costs.cells[5 * f + e]

    for row, (source, target) in enumerate(zip(*sides)):
        links = found.row(row)
        assert (np.diff(links, axis=0) > 0).all()
        total = sum(cost(source[i], target[j]) for i, j in links)
        total += sum(cost(f, 0) for i, f in enumerate(source) if i not in links[:, 0])
        total += sum(cost(0, e) for j, e in enumerate(target) if j not in links[:, 1])
        assert total == pytest.approx(cheapest(source, target, cost))


def align(pairs, folder, threads=1):
    for name, lines in zip("fe", zip(*pairs)):
        (folder / name).write_text("".join(" ".join(line) + "\n" for line in lines), "utf-8")
    batches = aligner.align(TextFile(folder / "f"), TextFile(folder / "e"), threads)
    return [links.row(row).tolist() for links in batches for row in range(links.rows)]


def test_learns_another_script_and_follows_a_long_line(tmp_path):
    rng = random.Random(1)
    latin = dict(zip("абвгдокмшщь", [*"abvgdokm", "sh", "shch", ""]))
    lengths = [rng.randint(0, 30) for _ in range(300)] + [16_000]
    sources = ["".join(rng.choices(list(latin), k=length)) for length in lengths]
    pairs = [(source, "".join(map(latin.get, source))) for source in sources]
    found = align(pairs, tmp_path)
    assert found == align(pairs, tmp_path, threads=2)
    for part in slice(-1), slice(-1, None):
        links = [(f[i], e[j]) for (f, e), row in zip(pairs[part], found[part]) for i, j in row]
        assert len(links) > 0.85 * sum(lengths[part])
        assert sum(e in latin[f] for f, e in links) > 0.97 * len(links)


def test_lopsided_empty_and_overlong_lines(tmp_path, monkeypatch):
    pairs = [("a", "a" * 3000), ("a" * 3000, "aa"), ("", "a"), *[("a" * 9, "a" * 9)] * 2000]
    assert list(map(len, align(pairs, tmp_path)[:4])) == [1, 2, 0, 9]
    assert align([("", "")], tmp_path) == [[]]
    monkeypatch.setattr(aligner, "MAX_SYMBOLS", 100)
    with pytest.raises(UserError, match="f:2: has over"):
        align(pairs, tmp_path)
