import math
import random
from collections import Counter

import pytest

from mtpipe.classes import bigrams, exchange
from mtpipe.classes.gains import exact_gain, rough_gain
from mtpipe.classes.settings import ClassSettings
from mtpipe.files import TextFile


def random_text(seed):
    """With empty lines, and words that follow themselves."""
    rng = random.Random(seed)
    words, weights = zip(*((f"w{rank}", 1 / rank) for rank in range(1, 25)))
    return [rng.choices(words, weights, k=rng.randint(0, 8)) for _ in range(60)]


def learn(text, size, folder, passes=100):
    (folder / "text").write_text("".join(" ".join(line) + "\n" for line in text))
    words, counts = bigrams.count_bigrams([TextFile(folder / "text")])
    classes, perplexity = exchange.induce(counts, ClassSettings(size, passes))
    return dict(zip(map(bytes.decode, words[1:]), classes[1:].tolist())), perplexity


def log_perplexity(text, classes):
    """Of p(class | previous class) p(word | class), with the ends of sentences predicted."""
    pairs = [pair for line in text if line for pair in zip([None, *line], [*line, None])]
    words = Counter(word for _, word in pairs)
    singles = Counter(classes.get(word) for _, word in pairs)
    doubles = Counter((classes.get(a), classes.get(b)) for a, b in pairs)
    total = 0
    for previous, word in pairs:
        a, b = classes.get(previous), classes.get(word)
        total += math.log(doubles[a, b] / singles[a] * words[word] / singles[b])
    return -total / len(pairs)


@pytest.mark.parametrize("seed, size", list(enumerate([1, 2, 3, 5, 9, 50])))
def test_no_single_move_improves_the_obvious_likelihood(seed, size, tmp_path, monkeypatch):
    monkeypatch.setattr(exchange, "_CONVERGED", 1e-12)
    text = random_text(seed)
    classes, perplexity = learn(text, size, tmp_path)
    assert set(classes.values()) == set(range(1, min(size, len(classes)) + 1))
    assert math.log(perplexity) == pytest.approx(log_perplexity(text, classes))
    for word in classes:
        for other in set(classes.values()):
            assert log_perplexity(text, classes | {word: other}) > math.log(perplexity) - 2e-4


def test_each_pass_helps(tmp_path):
    perplexities = [learn(random_text(1), 5, tmp_path, passes)[1] for passes in range(4)]
    assert perplexities == sorted(perplexities, reverse=True)
    assert perplexities[1] < perplexities[0]


def test_separates_the_kinds_that_made_the_text(tmp_path):
    rng, kinds = random.Random(1), [["a", "the"], ["cat", "dog", "cow"], ["eats", "runs", "is"]]
    classes, _ = learn([list(map(rng.choice, kinds)) for _ in range(200)], 4, tmp_path)
    found = [number for kind in kinds for number in {classes[word] for word in kind}]
    assert sorted(found) == [1, 2, 3, 4]


def test_blocks_change_nothing(tmp_path, monkeypatch):
    whole = learn(random_text(1), 4, tmp_path)
    monkeypatch.setattr(bigrams, "_BLOCK_BYTES", 5)
    assert learn(random_text(1), 4, tmp_path) == whole


def test_rough_gains_are_close():
    sizes = [1, 2, 3, 7, 30, 500, 10**4, 10**6, 10**9]
    for count in [0, *sizes]:
        for added in sizes:
            assert abs(rough_gain(count, added) - exact_gain(count, added)) < 0.03 * added
