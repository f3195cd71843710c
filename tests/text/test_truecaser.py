import pytest

from mtpipe.text.truecaser import capitalise
from tests.support import failure, run

TRAINING = (
    "The dog saw the Bill in Paris .\n&quot; Paris has the bill . The bill is at www.A.org .\n"
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("case") / "model"
    path.write_text(run("mt-truecase", "learn", stdin=TRAINING).stdout)
    return path


def test_learns_from_inner_words_only(model):
    lines = model.read_text().splitlines()
    assert {"the (2/2)", "Paris (1/1)", "bill (2/3) Bill (1)"} <= set(lines)
    assert "www" not in "".join(lines)


def test_apply(model):
    text = "&lt;b&gt; The Bill , PARIS . Bill : The Unseen www.a.org\n\nparis\n"
    expected = "&lt;b&gt; the Bill , Paris . bill : the Unseen www.a.org\n\nParis\n"
    assert run("mt-truecase", "apply", model, stdin=text).stdout == expected


def test_other_file_as_model(tmp_path):
    (tmp_path / "text").write_text(TRAINING)
    assert "text:1: not a truecasing model" in failure("mt-truecase", "apply", tmp_path / "text")


@pytest.mark.parametrize(
    "text, expected",
    [
        ("élan . ( yes ) no ! so", "Élan . ( Yes ) no ! So"),
        ("&quot; why ? &quot; he said : „ go : now", "&quot; Why ? &quot; he said : „ Go : now"),
        ("&lt;b&gt; red &lt;/b&gt; etc. and", "&lt;b&gt; Red &lt;/b&gt; etc. and"),
        ("www.a.org . iPhone . me@a.org . %s is", "www.a.org . iPhone . me@a.org . %s is"),
        (". " * 16_000 + "a", ". " * 16_000 + "A"),
    ],
    ids=range(5),
)
def test_undo(text, expected):
    assert capitalise(f"{text}\n".encode()).decode() == expected + "\n"


def test_guessing_and_turkish():
    text = "Erasing x\nx going FILES seeing files being files doing ışık\nParis x\n"
    lines = run("mt-truecase", "learn", "--guess", "-l", "tr", stdin=text).stdout.splitlines()
    assert {"erasing (1/1)", "files (2/2)"} <= set(lines) and "aris" not in "".join(lines)
    assert run("mt-truecase", "undo", "-l", "tr", stdin="için\n").stdout == "İçin\n"
