import pytest

from mtpipe.errors import UserError
from mtpipe.formats.arpa import ArpaReader

ARPA = rb"""\data\
ngram 1=4
ngram 2=2

\1-grams:
-2	<unk>
-99	<s>	-0.5
-1	</s>
-0.25	a\b	-1.5

\2-grams:
-0.5	<s> a\b
-0.125	a\b <unk>

\end\
"""


@pytest.fixture
def read(tmp_path):
    def entries(data):
        (tmp_path / "lm").write_bytes(data)
        reader = ArpaReader(tmp_path / "lm")
        return [
            ([reader.vocabulary.words()[word] for word in words], probability, backoff)
            for ngrams in reader.ngrams()
            for words, probability, backoff in zip(*ngrams)
        ]

    return entries


def test_reads_every_field(read):
    assert read(ARPA)[3:5] == [([rb"a\b"], -0.25, -1.5), ([b"<s>", rb"a\b"], -0.5, 0)]


@pytest.mark.parametrize(
    "variant",
    [
        b"\xef\xbb\xbf" + ARPA.replace(b"\n", b"\r\n"),
        b"Made by some toolkit\n\n" + ARPA,
        ARPA.replace(b"\n\n", b"\n").rstrip(),
        ARPA.replace(b"\n", b" \n\n"),
        ARPA.replace(b"\t", b"  "),
        ARPA.replace(b"ngram 1=", b"ngram  1=    "),
        ARPA.replace(b"<unk>", b"<UNK>"),
        ARPA.replace(b"-99", b"-inf").replace(b"-0.25", b"-2.5E-01"),
    ],
    ids=range(8),
)
def test_layouts_read_alike(read, variant):
    assert read(variant) == read(ARPA)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a language model"),
        (b"some text\n", "not a language model"),
        (b"iARPA\n" + ARPA, "IRSTLM.*compile-lm"),
        (ARPA.decode().encode("utf-16"), "UTF-16"),
        (ARPA.replace(b"ngram 2", b"ngram 3"), "lm:3: expected ngram 2="),
        (ARPA.replace(b"2=2", b"2=3"), "has 2 2-grams but its header says 3"),
        (ARPA.replace(b"\\end\\", b""), r"no \\end\\"),
        (ARPA + b"more\n", "text follows"),
        (ARPA + ARPA, "text follows"),
        (ARPA.replace(b"<s> a", b"<s> c"), "lm:12: .* not among the 1-grams"),
        (ARPA.replace(b"<s> a\\b", b"<s>"), "lm:12: expected"),
        (ARPA.replace(b"-1.5", b"-1.5 0"), "lm:9: expected"),
        (ARPA.replace(b"-1.5", b"nan"), "lm:9: expected"),
        (ARPA.replace(b"-1.5", b"-1e60"), "lm:9: expected"),
        (ARPA.replace(b"-0.25", b"-0,25"), "lm:9: expected"),
    ],
    ids=range(15),
)
def test_faults_are_named(read, data, message):
    with pytest.raises(UserError, match=message):
        read(data)


def test_no_truncation_goes_unnoticed(read):
    for size in range(len(ARPA) - 1):
        with pytest.raises(UserError):
            read(ARPA[:size])
