import gzip

import pytest

from tests.support import answer_while_open, failure, run

TEXT = "the cat\n\na dog\nthe dog\na kočka\n"


def test_learn_from_files_as_people_save_them(tmp_path):
    classes = run("mt-classes", "learn", "-n", 2, stdin=TEXT).stdout
    assert classes == "a\t1\ncat\t2\ndog\t2\nkočka\t2\nthe\t1\n"
    saved = TEXT.replace(" ", " \t").replace("\n", "\r\n").rstrip().encode("utf-16")
    (tmp_path / "text.gz").write_bytes(gzip.compress(saved))
    arguments = "mt-classes", "learn", "-n", 2, tmp_path / "text.gz"
    assert run(*arguments, "--encoding", "utf-16").stdout == classes
    assert "--encoding" in failure(*arguments)
    assert "no words" in failure("mt-classes", "learn", stdin="\n \n")


def test_apply(tmp_path):
    tags = tmp_path / "tags"
    tags.write_text("\ufeffa\tDET\t7\r\n\nb|c\tN|Sg\nNYC\tNew York\na\tX\n", "utf-8")
    text = " a\tb|c  NYC\n\nx\x0cy <s>"
    result = run("mt-classes", "apply", tags, stdin=text)
    assert result.stdout == "DET N&#124;Sg New&#32;York\n\nUNK UNK\n"
    assert "other tags ignored: 1" in result.stderr
    assert run("mt-classes", "apply", "--factored", tags, stdin=text).stdout == (
        "a|DET b|c|N&#124;Sg NYC|New&#32;York\n\nx\x0cy|UNK <s>|UNK\n"
    )
    assert answer_while_open("mt-classes", "apply", tags, line="a\n") == "DET\n"


@pytest.mark.parametrize(
    "tags, message",
    [
        ("a\t1\nb 2\n", "tags:2: lacks"),
        ("a\t\n", "tags:1:"),
        ("", "no words"),
        ("a\t1\rb\t2\r", "CR alone"),
        ('"\t"\n"a"\t"1"\n', "tags:2: word and tag are in quotes"),
    ],
)
def test_bad_classes(tags, message, tmp_path):
    (tmp_path / "tags").write_text(tags)
    assert message in failure("mt-classes", "apply", "tags", stdin="a\n", cwd=tmp_path)


def test_join_never_makes_a_separator(tmp_path):
    (tmp_path / "words").write_text("| || a|| |||\n\n")
    arguments, tags = ("mt-classes", "join", tmp_path / "words", "-"), "| A ||| B\n\n"
    factored = run(*arguments, stdin=tags).stdout
    assert factored.startswith("||&#124; &#124;&#124;|A a&#124;") and "|||" not in factored
    alone = run(*arguments, "--tags-only", stdin=tags).stdout
    assert alone.split() == [token.rpartition("|")[2] for token in factored.split()]
    assert "<stdin>:2: unequal token counts: 1 here, 0 in" in failure(
        *arguments, stdin="A B C D\nE\n"
    )
    assert "unequal line counts" in failure(*arguments, stdin="A B C D\n")
