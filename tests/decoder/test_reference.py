"""Agreement with the outputs of Moses itself."""

import re

import pytest

from tests.support import FORMATS, SMALL, needs_shared, run

pytestmark = needs_shared
MOSES = FORMATS / "moses"


def entries(text):
    lists = {}
    for line in text.splitlines():
        number, words, values, total = (column.strip() for column in line.split("|||"))
        values = [value if value.endswith("=") else float(value) for value in values.split()]
        lists.setdefault(int(number), []).append((words, values, float(total)))
    return lists


@pytest.mark.parametrize(
    "name, ini, limit",
    [
        ("dl6", "moses.ini", 6),
        ("monotone", "moses.ini", 0),
        ("monotone-no-table-limit", "moses.no-table-limit.ini", 0),
    ],
)
def test_ten_best_lists(tmp_path, name, ini, limit):
    flags = f"-stack 5000 -beam-threshold 0 -distortion-limit {limit} -t -n-best-factor 1000"
    n_best = ["-n-best-list", tmp_path / "list", 10, "distinct"]
    best = run("mt-decode", "-f", SMALL / ini, "-i", SMALL / "input.de", *flags.split(), *n_best)
    ours = entries((tmp_path / "list").read_text())
    theirs = entries((SMALL / "decode" / f"{name}.10best").read_text())
    assert len(ours) == len(theirs) == 100
    assert best.stdout.splitlines() == [found[0][0] for found in ours.values()]
    for number, expected in theirs.items():
        totals = [total for *_, total in expected]
        assert [total for *_, total in ours[number]] == pytest.approx(totals, rel=1e-5, abs=2e-3)
        words, values, _ = expected[0]  # found by its words, since unknown words tie
        [found] = [entry for entry in ours[number] if entry[0] == words]
        assert found[1] == pytest.approx(values, abs=2e-3)


def filled_in(tmp_path, name):
    text = (MOSES / name / "moses.ini").read_text().replace("${MODEL_PATH}", str(MOSES))
    (tmp_path / "moses.ini").write_text(text.replace("nbest.txt", str(tmp_path / "nbest.txt")))
    return tmp_path / "moses.ini"


def test_regression_model(tmp_path):
    folder = MOSES / "lexicalized-reordering"
    ini = filled_in(tmp_path, folder.name)
    result = run("mt-decode", "-f", ini, "-i", folder / "to-translate.txt", "-output-hypo-score")
    scores, texts = zip(*(line.split(" ", 1) for line in result.stdout.splitlines()))
    expected = (folder / "results.txt").read_text()
    assert list(texts) == re.findall(r"TRANSLATION_\d=(.*?) *\n", expected)
    wanted = [float(score) for score in re.findall(r"SCORE_\d = (.*)", expected)]
    assert list(map(float, scores)) == pytest.approx(wanted, abs=0.01)


def test_sample_model_with_paths_from_the_working_directory(tmp_path):
    ini = filled_in(tmp_path, "phrase-model")
    result = run("mt-decode", "-f", ini, "-i", "phrase-model/in", cwd=MOSES)
    assert result.stdout == "this is a small house\n" * 2
    totals = [total for *_, total in entries((tmp_path / "nbest.txt").read_text())[0]]
    lines = (MOSES / "phrase-model" / "nbest.txt").read_text().splitlines()
    expected = [float(line.split()[-1]) for line in lines[:100]]
    assert totals[:30] == pytest.approx(expected[:30], abs=1e-3)
    assert len(totals) == 100 and totals[-1] >= expected[-1]  # Moses's list misses a few


def test_an_arpa_file_loads_under_irstlm(tmp_path):
    ini = filled_in(tmp_path, "ptable-with-alignment")
    line = "beide|PIAT|2|NK Versäumnisse|NN|3|SB\n"
    result = run("mt-decode", "-f", ini, "-n-best-list", "-", "1", stdin=line)
    assert result.stdout.startswith("0 ||| beide Versäumnisse  ||| IRSTLM0= ")
