"""With boundaries, two pairs are neighbours after a step only if they were before it."""

import random
from contextlib import chdir
from itertools import pairwise
from pathlib import Path

import pytest

from mtpipe.files import TextFile, parallel_blocks
from mtpipe.text.clean import Cleaner, length_rules
from mtpipe.text.clean_settings import CleanSettings
from tests.calls import invoke, output_of, write
from tests.support import ROOT, run


@pytest.fixture(autouse=True)
def inside(tmp_path):
    with chdir(tmp_path):
        yield


def lines(name):
    return Path(name).read_text("utf-8").splitlines()


def neighbours(lines):
    return {pair for pair in pairwise(lines) if all(pair)}


def write_pairs(name, pairs):
    for language, side in zip(("de", "en"), zip(*pairs)):
        write(f"{name}.{language}", "".join(line + "\n" for line in side))


def corpus(name, size):
    """Some pairs are boundaries, some lack a side, and some are copies."""
    draw = random.Random(name)
    pairs = [(f"{name} satz {n}", f"{name} sentence {n}") for n in range(size)]
    pairs = [draw.choice([("", ""), (a, ""), (a, a), *[(a, b)] * 30]) for a, b in pairs]
    write_pairs(name, pairs)
    return pairs


@pytest.mark.parametrize("size", [1, 50, 10_000])
def test_cleaning_keeps_just_the_true_neighbours_whatever_its_blocks(size):
    pairs = corpus("a", 300)
    cleaner = Cleaner(length_rules(CleanSettings()), boundaries=True)
    cleaned = cleaner.clean(parallel_blocks(TextFile("a.de"), TextFile("a.en"), size=size))
    sources, targets = (b"".join(side).decode().splitlines() for side in zip(*cleaned))
    assert ("", "") not in pairwise(sources)
    assert [pair for pair in zip(sources, targets) if any(pair)] == list(filter(all, pairs))
    assert neighbours(sources) == neighbours([a if b else "" for a, b in pairs])
    assert f"of {sum(map(any, pairs))} pairs" in cleaner.summary()


def test_a_repeat_is_a_duplicate_only_after_the_same_source():
    write_pairs("a", [(word, word + "!") for word in "a x b x a x c".split()])
    output_of("mt-clean --boundaries --duplicates --dropped why a.de a.en b.de b.en")
    assert lines("b.de") == ["a", "x", "b", "x", "a", "", "c"]
    assert lines("why") == ["6\tduplicate\tx\tx!"]


def test_the_filters_for_noise_keep_boundaries():
    sides = [lines(ROOT / f"corpora/demo/train.{language}")[:60] for language in ("de", "en")]
    pairs = list(zip(*sides))
    pairs[10], pairs[20] = ("", ""), ("123 456 789 #", "000 111 222 %")
    write_pairs("a", pairs)
    output_of("mt-clean --boundaries --noisy a.de a.en b.de b.en")
    assert pairs[20][0] not in lines("b.de")
    assert len(found := neighbours(lines("b.de"))) > 40 and found < neighbours(lines("a.de"))


def _file(*names):
    units = (f"<trans-unit><source>{x}</source><target>{x}!</target></trans-unit>" for x in names)
    return f"<file source-language='de' target-language='en'><body>{''.join(units)}</body></file>"


FILES = {
    "a.po": "".join(f'msgid "{x}"\nmsgstr "{x.strip("-")}"\n\n' for x in ("a", "b", "-", "c")),
    "a.xlf": f"<xliff version='1.2'>{_file('a', 'b')}{_file('c')}</xliff>",
    "a.tsv": "de\ten\na\tA\nb\tB\n\t\nc\tC\n",
}


@pytest.mark.parametrize("name", FILES)
def test_importing_marks_files_documents_and_skipped_pairs(name):
    write(name, FILES[name])
    output_of(f"mt-import -s de -t en --boundaries {name} {name} -o c")
    assert lines("c.de") == ["a", "b", "", "c", ""] * 2
    assert list(map(bool, lines("c.en"))) == list(map(bool, lines("c.de")))
    assert "TMX" in str(invoke(f"mt-import -s de -t en --boundaries {name} -o c.tmx").messages)


def test_aligned_documents_have_a_boundary_where_a_sentence_has_no_partner():
    source, target = (lines(ROOT / f"corpora/demo/train.{x}")[:60] for x in ("de", "en"))
    write("a.de", "\n".join(source))
    write("a.en", "\n".join(target[:25] + target[35:]))
    write("pairs", "a.de\ta.en\n" * 2)
    output_of("mt-align-sentences --pairs pairs --boundaries --min-score 0.5 --parallel c.de c.en")
    runs = Path("c.de").read_text("utf-8").split("\n\n")
    assert len(runs) > 4 and not runs[-1]
    assert all(run.replace("\n", " ") in " ".join(source) for run in runs)


def test_a_build_invents_no_neighbours_and_holds_out_runs():
    true = neighbours([a for a, _ in corpus("a", 600)]) | neighbours(
        [a for a, _ in corpus("b", 99)]
    )
    write("c.tsv", "de\ten\nc eins\tc one\nc zwei\tc two\n")
    write_pairs("words", [("hund", "dog"), ("katze", "cat")])
    settings = "SRC=de TGT=en WORK=work CASE=keep RECIPE=neural CONTEXT=1 DICTIONARY=words prepare"
    run("mt-make", *settings.split(), "TRAIN=a b c.tsv", "WEIGHTS=1 2 2", "THREADS=1")
    train, dev, test = (lines(f"work/{x}.de") for x in ("clean/train", "texts/dev", "texts/test"))
    for own in train, dev, test:
        assert neighbours(own) <= true | {("c eins", "c zwei")}
        assert sum(all(pair) for pair in pairwise(own)) > 0.7 * sum(map(bool, own))
    assert sum(map(bool, dev)) == sum(map(bool, test)) == 50
    assert set(train) & set(dev + test) == {""} and "katze" in train
