import csv
import itertools
import json
import math
import random

import pytest
from sacrebleu import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest

from mtpipe.metrics.agreement import kendall_tau, pairwise_accuracy
from mtpipe.metrics.names import system_names
from mtpipe.metrics.scores import scorers_for
from mtpipe.metrics.settings import Resampling, ScoreSettings
from mtpipe.metrics.significance import compare
from tests.support import SHARED, failure, needs_shared, run

WMT = SHARED / "data/wmt22-systems"


def noisy(lines, rate, seed):
    chance = random.Random(seed)
    return [" ".join(w if chance.random() > rate else "xy" for w in s.split()) for s in lines]


REFERENCE = [" ".join(random.Random(n).choices("abcdefghij", k=4 + n % 9)) for n in range(67)]
SYSTEMS = {"a": noisy(REFERENCE, 0.3, 1), "b": noisy(REFERENCE, 0.28, 2)}
SYSTEMS["c"] = noisy(REFERENCE, 0.05, 3)


@pytest.fixture
def score(tmp_path):
    for name, lines in {"ref": REFERENCE, **{f"hyp.{n}.en": s for n, s in SYSTEMS.items()}}.items():
        (tmp_path / name).write_text("".join(line + "\n" for line in lines))
    call = ["mt-score", "ref", "-i", "hyp.a.en", "hyp.b.en", "hyp.c.en"]
    return lambda *flags, runner=run: runner(*call, *flags, cwd=tmp_path)


@pytest.mark.parametrize("test", ["bs", "ar"])
@pytest.mark.parametrize("name, metric", [("bleu", BLEU), ("chrf", CHRF), ("ter", TER)])
def test_results_are_sacrebleus(test, name, metric):
    paired = PairedTest(list(SYSTEMS.items()), {name: metric()}, [REFERENCE], test, 300, 0)
    signatures, expected = paired()
    (scorer,) = scorers_for(ScoreSettings([name]), list(SYSTEMS.values()), [REFERENCE])
    results = compare(scorer, Resampling(test == "ar", 300))
    assert results[0].signature.count(f"|{test}:300|") == 1
    assert test == "bs" or results[0].signature == str(signatures[scorer.name])
    for ours, theirs in zip(results, expected[scorer.name], strict=True):
        assert ours.score.score == pytest.approx(theirs.score)
        # TER's whole numbers of edits tie often, and we count ties.
        assert ours.p_value == pytest.approx(theirs.p_value, abs=0.06 if name == "ter" else 0)
        if test == "bs":
            assert (ours.mean, ours.margin) == pytest.approx((theirs.mean, theirs.ci), abs=1e-3)


@pytest.mark.parametrize("test", ["bs", "ar"])
def test_a_system_does_not_differ_from_itself_or_by_one_sentence(test):
    system = SYSTEMS["a"]
    (scorer,) = scorers_for(
        ScoreSettings(), [system, system, [*system[:-1], REFERENCE[-1]]], [REFERENCE]
    )
    _, same, near = compare(scorer, Resampling(test == "ar", 500))
    assert same.p_value == 1 and near.p_value > 0.05


def test_table_json_and_numbers_agree(score):
    records = json.loads(score("--json", "--baseline", "b").stdout)
    assert [record["system"] for record in records] == ["a", "b", "c"]
    a, b, c = records
    assert a["p_value"] > 0.05 and "p_value" not in b and c["p_value"] < 0.01
    table = score("--baseline", "hyp.b.en").stdout.splitlines()
    assert table[2].split() == ["b", f"{b['score']:.2f}", "±", f"{b['margin']:.2f}", "baseline"]
    assert table[3].endswith("*") and not table[1].endswith("*")
    assert score("-b").stdout.split() == [f"{record['score']:.2f}" for record in records]
    rows = score("--sentences", "-m", "bleu", "-m", "ter").stdout.splitlines()
    assert [len(row.split("\t")) for row in rows] == [6] * len(REFERENCE)
    assert "z is none of a, b, c" in score("--baseline", "z", runner=failure)
    assert "1 names for 3 systems" in score("--name", "z", runner=failure)


def test_files_after_the_input_option(score, tmp_path):
    one = run("mt-score", "-i", "hyp.a.en", "ref", "--confidence", cwd=tmp_path).stdout
    assert one.startswith("BLEU|nrefs:1|bs:1000|seed:12345|") and " ± " in one
    error = failure("mt-score", "-i", "hyp.a.en", "hyp.b.en", "ref", cwd=tmp_path)
    assert "put the references first" in error


@pytest.mark.parametrize(
    "paths, names",
    [
        (["x/hyp.A.en.gz", "x/hyp.B-1.en.gz"], ["A", "B-1"]),
        (["w/lm0.5/test/out.en", "w/lm0.7/test/out.en"], ["lm0.5", "lm0.7"]),
        (["w/out", "w/out.new"], ["out", "out.new"]),
        (["w/out", "w/out"], ["out", "out (2)"]),
        (["-", "w/out"], ["stdin", "out"]),
    ],
)
def test_names(paths, names):
    assert system_names(paths) == names


def test_kendall_tau_counts_every_pair():
    chance = random.Random(1)
    points = [(chance.randrange(6), chance.randrange(9)) for _ in range(80)]
    gaps = [(a - c, b - d) for (a, b), (c, d) in itertools.combinations(points, 2)]
    lead = sum((x * y > 0) - (x * y < 0) for x, y in gaps)
    untied = [sum(gap != 0 for gap in side) for side in zip(*gaps)]
    assert kendall_tau(points) == pytest.approx(lead / math.sqrt(math.prod(untied)))


def test_pairwise_accuracy():
    assert (
        pairwise_accuracy([[(1, 1), (2, 2)], [(1, 2), (2, 1)], [(1, 1), (2, 1), (2, 5)]]) == 0.625
    )
    assert pairwise_accuracy([[(1, 1), (1, 2)], [(3, 3)]]) is None


@pytest.mark.parametrize(
    "table",
    [
        "a 1\nb 2\nc 9\n",
        "\ufeffRatings\r\nScore;System\r\n1;a\r\n\r\n1;b\r\n3;b\r\n9;c\r\n;c\r\n",
        "RAW.SCR Z.SCR SYS \n5 1 a.0 \n4 2 b.1 \n3 9 c.2 \n2 0 HUMAN-B \n",
        "hyp.a.en\t1\t1\nhyp.b.en\t1\t2\nhyp.c.en\t1\t8\nhyp.c.en\t67\t10\n",
    ],
)
def test_human_scores(score, tmp_path, table):
    (tmp_path / "human").write_bytes(table.encode())
    found = json.loads(score("--human", "human", "--json", "-m", "ter").stdout)
    ter = [-record["score"] for record in found["scores"]]
    x, y = ([n - sum(side) / 3 for n in side] for side in ([1, 2, 9], ter))
    pearson = sum(a * b for a, b in zip(x, y)) / math.hypot(*x) / math.hypot(*y)
    assert found["agreement"][0]["pearson"] == pytest.approx(pearson, abs=1e-4) and pearson > 0.9
    assert [row["points"] for row in found["agreement"]] == ([3, 4] if "hyp" in table else [3])


@pytest.mark.parametrize(
    "table, message",
    [
        ("a\t0\t1\n", "human:1: '0' is not a line from 1 to 67"),
        ("a\t1\nb\t0,5\nc\t1\n", "human:2: '0,5' is not a score"),
        ("a,1\nb,0,5\n", "human:2: has more than 2 columns"),
        ("z 1\n", "names none of a, b, c"),
        ("", "holds no scores"),
    ],
)
def test_bad_human_scores(score, tmp_path, table, message):
    (tmp_path / "human").write_text(table)
    assert message in score("--human", "human", runner=failure)


@needs_shared
@pytest.mark.parametrize("pair, references", [("de-en", "AB"), ("cs-en", "BC")])
def test_published_bleu(pair, references):
    with open(WMT / pair / "automatic-scores.tsv") as table:
        rows = csv.DictReader(table, delimiter="\t")
        published = {(row["system"], row["metric"]): float(row["score"]) for row in rows}
    systems = sorted((WMT / pair).glob("hyp.*"))
    for name, chosen in [("all", references), *zip(references, references)]:
        files = [WMT / pair / f"ref.{letter}.en.gz" for letter in chosen]
        records = json.loads(run("mt-score", *files, "-i", *systems, "--json").stdout)
        expected = {
            system: n for (system, metric), n in published.items() if metric == f"bleu-{name}"
        }
        assert {r["system"]: r["score"] for r in records} == pytest.approx(expected, abs=1e-4)
