import gzip
import unicodedata

import pytest

from tests.sentalign.samples import riddle, translations, write
from tests.support import failure, run

ENGLISH = [
    "Anna reached Zermatt in 1956.",
    "It rained.",
    "The guide Peter Taugwalder waited for 3 days.",
    "Did they climb the Matterhorn?",
]
GERMAN = [
    "Anna erreichte Zermatt 1956.",
    "Es regnete, und der Führer Peter Taugwalder wartete 3 Tage.",
    "Bestiegen sie das Matterhorn?",
]
BEADS = "[0]:[0]\n[1, 2]:[1]\n[3]:[2]\n"


@pytest.fixture
def files(tmp_path):
    return write(tmp_path / "a b.en", ENGLISH), write(tmp_path / "ä.de", GERMAN)


def aligned(*arguments, **options):
    return run("mt-align-sentences", *arguments, **options).stdout


def columns(text):
    return [tuple(line.split("\t")[:2]) for line in text.splitlines()]


def test_output_forms(files, tmp_path):
    joined = [ENGLISH[0], " ".join(ENGLISH[1:3]), ENGLISH[3]]
    assert columns(aligned(*files)) == list(zip(joined, GERMAN))
    outputs = tmp_path / "out.en", tmp_path / "out.de"
    assert aligned(*files, "--format", "beads", "--parallel", *outputs) == BEADS
    assert [path.read_text().splitlines() for path in outputs] == [joined, GERMAN]
    rungs = columns(aligned(*files, "--format", "ladder"))
    assert rungs == [("0", "0"), ("1", "1"), ("3", "2"), ("4", "3")]


def test_min_score(files):
    rows = [line.split("\t") for line in aligned(*files, "--length-only").splitlines()]
    best = max(row[2] for row in rows)
    kept = columns(aligned(*files, "--length-only", "--min-score", best))
    assert kept == [tuple(row[:2]) for row in rows if row[2] == best] and len(kept) < len(rows)


def test_marks_keep_their_line_numbers(tmp_path):
    source = write(tmp_path / "en", ["<p>", *ENGLISH[:3], "", "  ", ENGLISH[3], ""])
    target = write(tmp_path / "de", [*GERMAN[:2], "<p>", GERMAN[2]])
    assert aligned(source, target, "--format", "beads") == "[1]:[0]\n[2, 3]:[1]\n[6]:[3]\n"
    rungs = [" ".join(rung) for rung in columns(aligned(source, target, "--format", "ladder"))]
    assert rungs == ["0 0", "1 0", "2 1", "4 2", "6 3", "7 4", "8 4"]


def test_files_as_people_save_them(files, tmp_path):
    odd = [unicodedata.normalize("NFD", line).replace(" ", "\u2028\t", 1) for line in GERMAN]
    windows = write(tmp_path / "windows", odd, "\r\n", "utf-8-sig")
    packed = tmp_path / "de.gz"
    packed.write_bytes(gzip.compress(windows.read_bytes()))
    text = aligned("-", packed, stdin="\n".join(ENGLISH), env={"LC_ALL": "C"})
    assert unicodedata.normalize("NFC", text) == aligned(*files)
    latin = write(tmp_path / "latin", GERMAN, encoding="latin-1")
    assert "latin:2: not valid utf-8" in failure("mt-align-sentences", files[0], latin)
    assert aligned(files[0], latin, "--encoding", "latin-1", "--format", "beads") == BEADS


def test_lists_of_pairs(files, tmp_path):
    write(tmp_path / "empty", [])
    pairs = write(tmp_path / "pairs", ["a b.en\tä.de\t0.9", "", f"empty\t{files[1]}"])
    assert aligned("--pairs", pairs, "--format", "beads") == BEADS + "\n[]:[0]\n[]:[1]\n[]:[2]\n"
    assert "<stdin>:1: gone: no such" in failure(
        "mt-align-sentences", "--pairs", "-", stdin="gone\tx"
    )
    assert "<stdin>:1: not a pair" in failure("mt-align-sentences", "--pairs", "-", stdin="a b")
    assert "carriage return" in failure("mt-align-sentences", "--pairs", "-", stdin="a\tb\rc\td")


def test_gold(files, tmp_path):
    gold = write(tmp_path / "gold", ["[0]:[0]", "[1]:[]", "[2]:[1]", "[3]:[2]:0.25"])
    assert aligned(*files, "--gold", gold) == (
        "strict\tprecision 0.667\trecall 0.667\tF1 0.667\n"
        "lax\tprecision 1.000\trecall 1.000\tF1 1.000\n"
    )
    for line, cause in (
        ("[4]:[3]", "1: out of range"),
        ("0 0", "1: not a bead"),
        ("", " holds no"),
    ):
        assert f"gold:{cause}" in failure(
            "mt-align-sentences", *files, "--gold", write(gold, [line])
        )


def test_known_words(tmp_path):
    lines, pairs = riddle()
    source, target = (write(tmp_path / name, side) for name, side in zip("st", lines))
    dictionary, model = write(tmp_path / "dictionary", map("\t".join, pairs)), tmp_path / "model"
    corpus = [write(tmp_path / f"side{n}", side * 5) for n, side in enumerate(zip(*pairs))]
    run("mt-align-words", *corpus, "--save", model)
    for option in (["--dictionary", dictionary], ["--word-aligner", model]):
        assert aligned(source, target, *option, "--format", "beads") == "[0]:[0]\n[1]:[]\n[2]:[1]\n"


def test_subtitles(tmp_path):
    def cues(name, text, seconds):
        lines = (f"{s}\n00:00:{s},000 --> 00:00:{s + 2},000\n{text}\n" for s in seconds)
        return write(tmp_path / name, lines)

    files = cues("en.srt", "Yes.", [10, 20, 30, 40]), cues("cs.srt", "Ano.", [10, 20, 40])
    assert aligned(*files, "--format", "beads") == "[0]:[0]\n[1]:[1]\n[2]:[]\n[3]:[2]\n"


@pytest.mark.parametrize(
    "options, cause",
    [
        (["--pairs", "-"], "either"),
        (["--parallel", "x", "./x"], "same file"),
        (["--format", "beads", "--min-score", "0.5"], "filters text"),
    ],
)
def test_options_that_conflict(files, options, cause):
    assert cause in failure("mt-align-sentences", *files, *options)


def test_folders_to_parallel_text(tmp_path):
    pairs = translations(600)
    for side, (name, absent) in enumerate([("en", 3), ("de", 7)]):
        (tmp_path / name / "sub").mkdir(parents=True)
        write(tmp_path / name / ".hidden", ["\0"])
        write(tmp_path / name / "logo.png", ["\0"])
        write(tmp_path / name / "empty.txt", [])
        for n in set(range(30)) - {absent}:
            text = " ".join(pair[side].capitalize() for pair in pairs[20 * n : 20 * n + 20])
            path = f"{n}.txt" if side else f"sub/{29 - n}.html"
            write(tmp_path / name / path, [text if side else f"<p>{text}</p>"])
    listing = run("mt-align-docs", "en", "de", cwd=tmp_path).stdout
    expected = {(f"en/sub/{29 - n}.html", f"de/{n}.txt") for n in set(range(30)) - {3, 7}}
    assert set(columns(listing)) == expected
    text = aligned("--pairs", "-", "--split", "en", "de", stdin=listing, cwd=tmp_path)
    assert len(set(columns(text.lower())) & set(pairs)) > 0.97 * 20 * len(expected)


def test_folders_without_text(tmp_path):
    assert "holds no documents" in failure("mt-align-docs", tmp_path, tmp_path)
    write(tmp_path / "empty.txt", [])
    assert run("mt-align-docs", tmp_path, tmp_path).stdout == ""


def test_unrelated_folders_give_no_pairs(tmp_path):
    pairs = translations(1200)
    for side, name in enumerate(["en", "de"]):
        (tmp_path / name).mkdir()
        for n in range(30 * side, 30 * side + 30):
            write(
                tmp_path / name / f"{n}.txt", [pair[side] for pair in pairs[20 * n : 20 * n + 20]]
            )
    result = run("mt-align-docs", "en", "de", cwd=tmp_path)
    assert not result.stdout and "no documents seem to translate" in result.stderr


@pytest.mark.parametrize("lines", [[], ["", " ", "<p>"]])
def test_an_empty_file_is_named(files, tmp_path, lines):
    empty = write(tmp_path / "nothing", lines)
    assert "nothing: is empty" in failure("mt-align-sentences", files[0], empty)
    listed = run("mt-align-sentences", "--pairs", "-", stdin=f"{empty}\t{files[1]}")
    assert "nothing is empty" in listed.stderr
