"""Networks that see the previous sentence, on a grammar in which only that decides a pronoun."""

import random
from contextlib import chdir

import pytest

from mtpipe.building.settings import check, defaults
from mtpipe.errors import UserError
from mtpipe.neural.context import MOST_PIECES, attach
from mtpipe.neural.vocabulary import END, Vocabulary
from tests.calls import invoke, output_of, write
from tests.neural.test_commands import SMALL
from tests.support import run

NOUNS = {
    "dog": "Der Hund", "tree": "Der Baum", "cat": "Die Katze",
    "door": "Die Tür", "house": "Das Haus", "book": "Das Buch",
}  # fmt: skip
PRONOUNS = {"Der": "Er", "Die": "Sie", "Das": "Es"}
ADJECTIVES = {"old": "alt", "new": "neu", "red": "rot", "small": "klein", "good": "gut"}
SOURCE = "".join(f"The {noun} is old.\nIt is red.\n" for noun in NOUNS)
TARGET = "".join(f"{own} ist alt.\n{PRONOUNS[own[:3]]} ist rot.\n" for own in NOUNS.values())


def write_documents(folder, name, count):
    draw, pairs = random.Random(name), []
    for _ in range(count):
        for noun in draw.choices(list(NOUNS), k=2):
            subjects = (f"The {noun}", NOUNS[noun]), ("It", PRONOUNS[NOUNS[noun][:3]])
            for (source, target), word in zip(subjects, draw.sample(list(ADJECTIVES), 2)):
                pairs.append((f"{source} is {word}.", f"{target} ist {ADJECTIVES[word]}."))
        pairs.append(("", ""))
    for language, lines in zip(("en", "de"), zip(*pairs)):
        (folder / f"{name}.{language}").write_text("\n".join(lines) + "\n", "utf-8")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("context")
    for name, count in ("train", 400), ("dev", 8), ("test", 8):
        write_documents(folder, name, count)
    settings = "SRC=en TGT=de TRAIN=train DEV=dev TEST=test WORK=work THREADS=1 CASE=keep DROP="
    flags = f"NEURAL_FLAGS={SMALL} --updates 300"
    run("mt-make", *settings.split(), "RECIPE=neural", "CONTEXT=1", flags, "score", cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def inside(built):
    with chdir(built):
        yield


def text_of(call, text):
    write("in", text)
    return output_of(f"{call} < in")[0].decode()


def tokenised(text):
    return text.replace(".", " .")


def test_the_previous_sentence_decides_a_pronoun(built):
    assert (built / "work/test/output.de").read_text() == (built / "test.de").read_text()
    assert text_of("mt-translate work/system", SOURCE) == TARGET
    paragraph = text_of("mt-translate work/system --paragraphs line", SOURCE.replace("\n", " "))
    assert paragraph.split() == TARGET.split()


def test_an_empty_line_hides_it():
    lines = text_of("mt-translate work/system", SOURCE.replace("\n", "\n\n")).splitlines()
    assert len(lines) == 24 and not any(lines[1::2]) and len(set(lines[2::4])) == 1


@pytest.mark.parametrize("model", ["neural", "exported"])
def test_links_never_point_into_the_context(model):
    lines = text_of(f"mt-neural translate work/system/{model} --links", tokenised(SOURCE))
    texts, links = zip(*(line.split(" ||| ") for line in lines.splitlines()))
    assert list(texts) == tokenised(TARGET).splitlines()
    for source, own in zip(tokenised(SOURCE).splitlines(), links):
        assert max(int(link.split("-")[0]) for link in own.split()) < len(source.split())


def test_the_longest_context_fits_the_export():
    lines = text_of("mt-neural translate work/system/exported", "old " * 500 + "\nThe cat is new .")
    assert len(lines.splitlines()) == 2


def test_scores_depend_on_the_context():
    write("a.en", "The cat is old .\nIt is red .\n\nThe dog is old .\nIt is red .\n")
    write("a.de", "Die Katze ist alt .\nSie ist rot .\n\nDer Hund ist alt .\nSie ist rot .\n")
    scores = output_of("mt-neural score work/system/neural a.en a.de")[0].split()
    assert float(scores[1]) > float(scores[4]) + 2
    write("list", "".join(f"{n} ||| Sie ist rot . ||| F= 0 ||| 0\n" for n in (1, 4)))
    listed = output_of("mt-neural score work/system/neural a.en --n-best list")[0].splitlines()
    rescored = [float(line.split()[-3]) for line in listed]
    assert rescored == pytest.approx([float(scores[1]), float(scores[4])], abs=0.01)


@pytest.mark.parametrize("kind", ["gru", "convolutional"])
def test_other_architectures_learn_it_too(kind):
    texts = "work/clean/train.en work/clean/train.de --context --updates 200"
    output_of(f"mt-neural train {texts} {SMALL} --architecture {kind} -o {kind}")
    assert text_of(f"mt-neural translate {kind}", tokenised(SOURCE)) == tokenised(TARGET)


def numbers(vocabulary, line):
    return vocabulary.sources([line]).values.tolist()


def test_a_context_follows_the_end_with_numbers_of_its_own():
    vocabulary = Vocabulary.learn(["a", attach("b", "a")], ["x", "y"], 0)
    a, b = numbers(vocabulary, "a b")[:2]
    *sentence, context = numbers(vocabulary, attach("b", "unseen a"))
    assert sentence == [b, END] and context > max(a, b, vocabulary.outputs)
    assert len(numbers(vocabulary, attach("b", "a " * 500))) == 2 + MOST_PIECES
    plain = Vocabulary.learn(["a", "b"], ["x", "y"], 0)
    assert numbers(plain, attach("b", "a")) == numbers(plain, "b") and not plain.has_context


def test_what_cannot_read_a_context_says_so():
    assert "language model" in str(invoke("mt-neural train train.de --context -o lm").messages)
    for more in {}, {"RECIPE": "hybrid"}, {"RECIPE": "moses"}:
        given = {"SRC": "en", "TGT": "de", "TRAIN": "train", "CONTEXT": "1"} | more
        with pytest.raises(UserError, match="reads no context; leave out CONTEXT"):
            check(defaults(given) | given, [])
