import random
import subprocess
from xml.etree import ElementTree

import pytest

from tests.support import ENVIRONMENT, command_line, failure, run

VECTORS = "5 3\nman 1 0 0\nwoman 1 1 0\nking 1 0 1\nqueen 1 1 1\n<$a$&> -1 0 0\n"


@pytest.mark.parametrize("method", ["skip-gram", "cbow"])
def test_words_of_one_topic_are_neighbours(method):
    pytest.importorskip("gensim", reason="the neural extra is not installed")
    choose = random.Random(1)
    topics = [[f"{letter}{n}" for n in range(20)] for letter in "abc"]
    text = "".join(" ".join(choose.sample(choose.choice(topics), 6)) + "\n" for _ in range(1500))
    vectors = run("mt-embed", "words", "--method", method, "--size=10", stdin=text).stdout
    assert vectors.startswith("60 10\n")
    found = run("mt-embed", "neighbours", "-", "a1", "c2", stdin=vectors).stdout.splitlines()
    assert [{key[0] for key in line.split("\t")[::2]} for line in found] == [{"a"}, {"c"}]


def test_analogies_keep_a_line_for_each_question(tmp_path):
    (tmp_path / "vectors").write_text(VECTORS)
    questions = "man woman king\n\nman woman knave\n"
    result = run("mt-embed", "analogy", tmp_path / "vectors", "-n1", stdin=questions)
    assert result.stdout == "queen\t0.975\n\n\n" and "no vector for knave" in result.stderr


def test_a_plot_shows_keys_as_text():
    image = ElementTree.fromstring(run("mt-embed", "plot", "-", "-o-", stdin=VECTORS).stdout)
    assert {"queen", "<$a$&>"} <= {text.text for text in image.iterfind(".//{*}text")}


def test_damaged_vectors_are_refused():
    assert ":3: is not" in failure("mt-embed", "neighbours", "-", "a", stdin="2 2\na 1 2\nb 1\n")
    assert "cut short" in failure("mt-embed", "neighbours", "-", "a", stdin="2 2\na 1 2\n")


def test_a_stopped_run_leaves_no_copy_of_its_text(tmp_path):
    pytest.importorskip("gensim", reason="the neural extra is not installed")
    command, environment = command_line("mt-embed", "words"), ENVIRONMENT | {"TMPDIR": tmp_path}
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=environment) as process:
        process.stdin.write(b"a b c\n" * 100_000)  # more than a pipe holds, so it is being read
        process.terminate()
        process.wait()
    assert not any(tmp_path.iterdir())
