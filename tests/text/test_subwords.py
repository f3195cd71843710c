import random

from mtpipe.text.subwords import Subwords, join, learn, whole_words, word_numbers, words
from tests.support import ROOT, failure, run

LINES = (ROOT / "corpora/demo/train.de").read_text("utf-8").splitlines()[:300]


def test_undoing_gives_back_any_words():
    subwords, choose = Subwords(learn(LINES, 300)), random.Random(1)
    bits = ["Haus", "der", "▁", "▁▁", " ", " ", "\t", "\xa0", "\r", "😀", "ﬁ", "<s>", "@@", "é"]
    for _ in range(2000):
        line = "".join(choose.choices(bits, k=choose.randint(0, 8)))
        assert subwords(f"{line}\n".encode()).decode() == " ".join(subwords.split(line)) + "\n"
        for pieces in (subwords.split(line), whole_words(line)):
            assert words(" ".join(pieces)) == pieces and join(pieces) == " ".join(words(line))
            numbers = word_numbers(pieces)
            grouped = [[p for p, n in zip(pieces, numbers) if n == k] for k in sorted(set(numbers))]
            assert list(map(join, grouped)) == words(line)


def test_commands(tmp_path):
    text, model = "low " * 5 + "lower lower " + "newest " * 6 + "widest " * 3, tmp_path / "bpe"
    model.write_bytes(
        run("mt-subword", "learn", "-n22", stdin=text).stdout.encode(errors="surrogateescape")
    )
    pieces = run("mt-subword", "apply", model, stdin="lowest\n\n").stdout
    assert (
        pieces == "▁low est\n\n" and run("mt-subword", "undo", stdin=pieces).stdout == "lowest\n\n"
    )
    assert "no words" in failure("mt-subword", "learn", stdin=" \n▅\n")


def test_a_phrase_based_system_of_pieces(tmp_path):
    for side in ("de", "en"):
        lines = (ROOT / f"corpora/demo/train.{side}").read_bytes().splitlines(True)
        (tmp_path / f"train.{side}").write_bytes(b"".join(lines[:300]))
    run(
        "mt-make", *"SRC=de TGT=en TRAIN=train HOLD_OUT=0 SUBWORDS=500 WORK=w".split(), cwd=tmp_path
    )
    assert "▁" in (tmp_path / "w/clean/train.en").read_text("utf-8")
    found = run("mt-translate", tmp_path / "w/system", stdin=f"{LINES[5]}\nDas <b>Haus</b> {{n}}\n")
    known, marked = found.stdout.splitlines()
    assert known == lines[5].decode().strip()
    assert "▁" not in marked and [marked.count(item) for item in ("<b>", "</b>", "{n}")] == [
        1,
        1,
        1,
    ]
