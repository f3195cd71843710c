import gzip
import subprocess

import pytest

from tests.support import ENVIRONMENT, answer_while_open, command_line, failure, run
from tests.wordalign.toy import error_rate, read_links, toy_corpus, write_pairs

PAIRS, GOLD = toy_corpus(6000)  # several batches


def joined(pairs):
    return "".join(f"{source} ||| {target}\n" for source, target in pairs)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """The corpus's two files, its model, and what training printed."""
    folder = tmp_path_factory.mktemp("trained")
    files = write_pairs(folder, PAIRS)
    options = "--format", "probabilities", "--threads", 1, "--save", folder / "first"
    output = run("mt-align-words", *files, *options).stdout
    return files, (folder / "first").rename(folder / "moved"), output


@pytest.mark.parametrize("method", ["model1", "model2", "hmm"])
def test_each_method_finds_the_links(method):
    output = run("mt-align-words", "-", "--method", method, stdin=joined(PAIRS[:600])).stdout
    assert error_rate(read_links(output), GOLD[:600]) < 0.02


@pytest.mark.parametrize("threads", [2, 8])
def test_threads_and_pipes_change_nothing(trained, tmp_path, threads):
    (source, target), model, expected = trained
    options = "--format", "probabilities", "--threads", threads, "--save", tmp_path / "model"
    script = f'exec "$@" <(cat "{source}") <(gzip -c "{target}" | gzip -d)'
    command = ["bash", "-c", script, "-", *command_line("mt-align-words", *options)]
    assert subprocess.check_output(command, env=ENVIRONMENT).decode() == expected
    assert (tmp_path / "model").read_bytes() == model.read_bytes()


def test_saved_model_gives_the_same_links_in_halves(trained):
    _, model, expected = trained
    options = "-", "--model", model, "--format", "probabilities"
    halves = [run("mt-align-words", *options, stdin=joined(p)) for p in (PAIRS[:77], PAIRS[77:])]
    assert "".join(half.stdout for half in halves) == expected


def test_answers_through_an_open_pipe(trained):
    answer = answer_while_open("mt-align-words", "-", "--model", trained[1], line=joined(PAIRS[:1]))
    assert read_links(answer) == GOLD[:1]


def test_odd_pairs_keep_their_lines_and_are_counted(trained):
    text = "\n||| x\nx |||\n" + joined([("a " * 1500, "b"), ("wholly new", "ganz neu"), PAIRS[0]])
    result = run("mt-align-words", "-", "--model", trained[1], "--format", "scores", stdin=text)
    lines = result.stdout.splitlines()
    assert lines[:4] == ["-inf\t"] * 4 and len(lines) == 6 and "nan" not in result.stdout
    assert read_links(lines[5].split("\t")[1]) == GOLD[:1]
    assert "3 pairs with an empty side, 1 over 1000 words, 1 wholly unseen" in result.stderr


def test_training_on_awkward_text(tmp_path):
    odd = "a\u2028b c\x85d e\x0cf g\rh a|b ||| <s> NULL &amp; \u0301 नमस्ते"
    pairs = [*PAIRS[:200], (odd, odd), ("", "x"), ("a " * 1500, "b " * 1500)]
    source, target = write_pairs(tmp_path, pairs)
    windows = b"\xef\xbb\xbf" + source.read_bytes().replace(b"\n", b"\r\n").replace(b" ", b" \t")
    (tmp_path / "windows.gz").write_bytes(gzip.compress(windows[:-2]))
    output = run("mt-align-words", tmp_path / "windows.gz", target, env={"LC_ALL": "C"}).stdout
    assert output == run("mt-align-words", source, target).stdout
    assert read_links(output)[200:] == [[(n, n) for n in range(11)], [], []]


def test_empty_input():
    assert run("mt-align-words", "-").stdout == ""


def test_a3_files_symmetrize_as_the_aligner_does(trained, tmp_path):
    text = joined([(source + " NULL", target) for source, target in PAIRS[:50]] + [("", "x")])
    options = "mt-align-words", "-", "--model", trained[1], "--links"
    for way in "forward", "reverse":
        run(*options, way, "--format", "a3", "-o", tmp_path / f"{way}.gz", stdin=text)
    output = run("mt-symmetrize", tmp_path / "forward.gz", tmp_path / "reverse.gz").stdout
    assert output == run(*options, "grow-diag-final-and", stdin=text).stdout


def test_continue_with_a_sample_and_a_dictionary(trained, tmp_path):
    (tmp_path / "words").write_text("black\tnoir\t50\ncat\tchat\t50\n")
    options = "--continue", trained[1], "--sample", 1, "--dictionary", tmp_path / "words"
    text = joined([*PAIRS[:5], ("black cat", "chat noir")])
    output = run("mt-align-words", "-", *options, stdin=text).stdout
    assert read_links(output) == [*GOLD[:5], [(1, 0), (0, 1)]]


@pytest.mark.parametrize(
    "text, message",
    [
        (b"a ||| x\na b||| x y\n", "<stdin>:2: no ||| with a space on each side"),
        (b"a ||| x ||| y\n", "<stdin>:1: more than one |||"),
        (b"a ||| x\ncaf\xe9 ||| y\n", "<stdin>:2: not valid utf-8"),
    ],
)
def test_bad_joined_input(text, message):
    assert message in failure("mt-align-words", "-", stdin=text)


def test_unequal_files_leave_nothing(tmp_path):
    (tmp_path / "a").write_text("x\ny\n")
    (tmp_path / "b").write_text("x\n")
    error = failure("mt-align-words", "a", "b", "--save", "model", "-o", "links", cwd=tmp_path)
    assert "a has 2, b has 1" in error
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_truncated_model(trained, tmp_path):
    (tmp_path / "model").write_bytes(trained[1].read_bytes()[:-100])
    assert "model: truncated" in failure("mt-align-words", "-", "--model", tmp_path / "model")


def test_options_that_cannot_work(trained):
    assert "--continue" in failure("mt-align-words", "-", "--model", trained[1], "--save", "m")
    assert "one direction" in failure("mt-align-words", "-", "--format", "a3", "--links", "union")
    assert "folder does not exist" in failure("mt-align-words", "-", "--save", "no/such/model")


@pytest.mark.parametrize("saved", [False, True])
def test_clean_drops_swapped_targets(trained, tmp_path, saved):
    pairs = [(PAIRS[n][0], PAIRS[n ^ 1 if n % 20 < 2 else n][1]) for n in range(2000)]
    files = write_pairs(tmp_path, [*pairs, ("", "x")])
    option = ("--aligner", trained[1]) if saved else ("--by-score",)
    result = run("mt-clean", *option, *files, tmp_path / "a", tmp_path / "b")
    kept = list(zip(*((tmp_path / name).read_text("utf-8").splitlines() for name in "ab")))
    good = [pair for pair, true in zip(pairs, PAIRS) if pair == true]
    assert sorted(set(kept) & set(PAIRS), key=kept.index) == good
    assert len(kept) <= 1805 and f"{2000 - len(kept)} low score, 1 empty" in result.stderr


def test_clean_needs_enough_pairs_to_shuffle(tmp_path):
    files = write_pairs(tmp_path, PAIRS[:5])
    assert "too few" in failure("mt-clean", "--by-score", *files, tmp_path / "a", tmp_path / "b")
    assert not (tmp_path / "a").exists()
