"""`mt-clean --noisy`, on made-up languages that no identifier knows."""

import csv
import random
import subprocess
from collections import Counter

import pytest

from tests.support import ENVIRONMENT, SHARED, command_line, failure, needs_shared, run
from tests.wordalign.toy import write_pairs


def language(consonants, vowels):
    generator, syllables = random.Random(0), [c + v for c in consonants for v in vowels]
    return ["".join(generator.choices(syllables, k=generator.randint(2, 4))) for _ in range(300)]


SOURCE, TARGET = language("ptkmnž", "aií"), language("bdglrsn", "eoa")
THIRD, GREEK = language("fvhwzs", "uye"), language("βγδκλ", "αεο")


def noisy_corpus(pairs):
    """Rows of the right verdict and the two sides."""
    generator, rows = random.Random(1), []
    for n in range(pairs):
        chosen, other = (generator.sample(range(300), generator.randint(7, 14)) for _ in range(2))
        source, target, third, greek = (
            " ".join(words[at] for at in chosen).capitalize() + "."
            for words in (SOURCE, TARGET, THIRD, GREEK)
        )
        faults = [
            ("wrong language", source, third),
            ("wrong script", greek, target),
            ("swapped", target, source),
            ("untranslated", source, source.rpartition(" ")[0]),
            ("truncated", source, " ".join(target.split()[: len(chosen) // 2])),
            ("low score", source, " ".join(TARGET[at] for at in other).capitalize() + "."),
            ("numbers differ", f"{source} 12", f"{target} 47"),
            ("junk", source, "| 12 | 3.4 | >> *** | 5"),
        ]
        rows.append(faults[n % 40] if n % 40 < len(faults) else ("kept", source, target))
        if n % 40 == 20:
            rows.append(("duplicate", f"{n}) {source.upper()}", f"{n}) {target}.."))
    for n, name in enumerate(THIRD[:20]):
        sides = (f"{' '.join(words[:6])} {name.title()}." for words in (SOURCE, TARGET))
        rows.append(("template" if n >= 2 else "kept", *sides))
    return rows


ROWS = [*noisy_corpus(1500), ("empty", "", "x")]
PAIRS = [row[1:] for row in ROWS]


def clean(folder, pairs, *options):
    """The kept pairs, the table of scores, and stderr."""
    files = write_pairs(folder, pairs)
    done = run("mt-clean", *options, "--scores", "scores", *files, "a", "b", cwd=folder)
    kept = list(zip(*((folder / name).read_text("utf-8").split("\n")[:-1] for name in "ab")))
    with open(folder / "scores") as table:
        return kept, list(csv.DictReader(table, delimiter="\t")), done.stderr


@pytest.fixture(scope="module")
def cleaned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cleaned")
    return *clean(folder, PAIRS, "--noisy", "--threads", 1, "--dropped", "why"), folder


@pytest.mark.parametrize("verdict", sorted({row[0] for row in ROWS}))
def test_each_kind_of_noise_goes_for_its_own_reason(cleaned, verdict):
    found = Counter(
        row["verdict"] for row, (right, *_) in zip(cleaned[1], ROWS) if right == verdict
    )
    assert found[verdict] >= (0.99 if verdict == "kept" else 0.85) * found.total(), found


def test_outputs_list_and_table_agree(cleaned):
    kept, table, _, folder = cleaned
    assert [int(row["line"]) for row in table] == list(range(1, len(PAIRS) + 1))
    assert kept == [pair for pair, row in zip(PAIRS, table) if row["verdict"] == "kept"]
    dropped = [
        "\t".join([row["line"], row["verdict"], *pair])
        for pair, row in zip(PAIRS, table)
        if row["verdict"] != "kept"
    ]
    assert (folder / "why").read_text("utf-8").splitlines() == dropped
    assert "nan" not in table[0].values() and table[-1]["alignment"] == "nan"


def test_pipes_threads_and_line_ends_change_nothing(cleaned):
    folder = cleaned[-1]
    script = r"""exec "$@" <(sed 's/$/\r/' corpus.src) <(cat corpus.tgt) c d"""
    call = command_line("mt-clean", "--noisy", "--threads", 3, "--scores", "again")
    subprocess.run(["bash", "-c", script, "-", *call], env=ENVIRONMENT, cwd=folder, check=True)
    for first, second in [("a", "c"), ("b", "d"), ("scores", "again")]:
        assert (folder / first).read_bytes() == (folder / second).read_bytes()


def test_a_tiny_corpus_is_repaired_and_gets_the_rules_that_learn_nothing(tmp_path):
    good = [
        ("Příliš žluťoučký kůň.", "Too yellow a horse."),
        (
            '<a href="https://example.org/some/long/path">Uložit</a> %(name)s',
            '<a href="https://example.org/some/long/path">Save</a> %(name)s',
        ),
        ("Stojí 1 500 korun.", "It costs 1,500 crowns."),
    ]
    broken = good[0][0].encode().decode("latin-1"), good[0][1]
    bad = [
        ("ab" * 500, "Data."),
        ("Stojí 7 korun.", "It costs 9 crowns."),
        ("K\ufffd\ufffd je tady.", "A horse is here."),
    ]
    kept, _, stderr = clean(tmp_path, [broken, *bad, *good[1:]], "--noisy")
    assert kept == good
    assert "too few to learn from" in stderr and "repaired the encoding of 1 lines" in stderr


@pytest.mark.parametrize("pairs", [[], [("", "")], [("?", "\u200b")] * 200])
def test_nothing_to_keep(tmp_path, pairs):
    kept, table, _ = clean(tmp_path, pairs, "--noisy")
    assert not kept and len(table) == len(pairs)


def test_strictness_replaces_the_learned_cut_off(tmp_path):
    pairs = [row[1:] for row in ROWS if row[0] in ("kept", "low score")][:400]
    assert not clean(tmp_path, pairs, "--by-score", "--strictness", 100)[0]


def test_scores_need_a_filter_that_scores(tmp_path):
    files = write_pairs(tmp_path, PAIRS[:3])
    assert "needs --noisy" in failure("mt-clean", "--scores", "s", *files, "a", "b", cwd=tmp_path)


@needs_shared
def test_a_curated_small_corpus_stays(tmp_path):
    files = (SHARED / f"data/americasnlp/cni/train.{name}.gz" for name in ("es", "cni"))
    run("mt-clean", "--noisy", *files, "a", "b", cwd=tmp_path)
    assert (tmp_path / "a").read_bytes().count(b"\n") > 0.9 * 3883


def test_a_build_repairs_before_it_tokenises_and_lists_what_went(tmp_path):
    broken = tuple(line.encode().decode("latin-1") for line in ("Příliš žluťoučký", "Too yellow"))
    write_pairs(tmp_path, [broken, ("Jen 7 korun", "Only 9 crowns")])
    settings = "SRC=src", "TGT=tgt", "TRAIN=corpus", "TUNE=no", "CASE=keep", "WORK=work", "prepare"
    run("mt-make", *settings, cwd=tmp_path)
    run("mt-make", *settings, "DROP=noisy", cwd=tmp_path)
    assert (tmp_path / "work/clean/train.src").read_text("utf-8") == "Příliš žluťoučký\n"
    assert (tmp_path / "work/clean/dropped.tsv").read_text().startswith("2\tnumbers differ\t")
