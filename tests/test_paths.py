import pytest

from tests.support import failure, run


@pytest.mark.parametrize(
    "line, message",
    [
        ("mt-align-words a b -o ./a", "is an input"),
        ("mt-align-words a b --save b", "is an input"),
        ("mt-align-words - - --model a", "only one input"),
        ("mt-align-words a --model b -o b", "is an input"),
        ("mt-align-words a b --save c -o c", "same file"),
        ("mt-align-sentences a b --parallel a b", "is an input"),
        ("mt-filter-table a b -o a", "is an input"),
        ("mt-lm train a --arpa a", "is an input"),
        ("mt-lm train a --arpa none/c", "folder does not exist"),
        ("mt-clean a b b c", "is an input"),
        ("mt-classes apply -", "only one input"),
    ],
)
def test_slips_in_paths_lose_nothing(tmp_path, line, message):
    for name in "ab":
        (tmp_path / name).write_text(name)
    assert message in failure(*line.split(), cwd=tmp_path)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a": "a", "b": "b"}


def test_a_corpus_can_be_cleaned_in_place(tmp_path):
    (tmp_path / "a").write_text("x\n\n")
    (tmp_path / "b").write_text("y\nz\n")
    run("mt-clean", "a", "b", "a", "b", cwd=tmp_path)
    assert [(tmp_path / name).read_text() for name in "ab"] == ["x\n", "y\n"]
