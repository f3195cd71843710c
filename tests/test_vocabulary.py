import random

from mtpipe.vocabulary import Vocabulary


def test_numbers_follow_first_appearance():
    rng = random.Random(1)
    vocabulary, expected = Vocabulary([b"<s>"]), {b"<s>": 0}
    for _ in range(3):
        lines = [
            [b"\xff" * rng.randrange(20) + b"%d" % rng.randrange(999) for _ in range(n % 9)]
            for n in range(3000)
        ]
        encoded = vocabulary.encode(b"".join(b" \t".join(line) + b"\n" for line in lines))
        rows = [[expected.setdefault(word, len(expected)) for word in line] for line in lines]
        assert [encoded.row(i).tolist() for i in range(encoded.rows)] == rows
    assert vocabulary.words() == list(expected)
