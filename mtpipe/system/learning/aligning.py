"""Word links for new pairs, however few they are.

The word aligner is trained on the pairs alone. What the phrase table and earlier lessons say of
their words is multiplied into its emissions, so a system needs no saved aligner.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from mtpipe.files import Block
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.system.learning.background import COMMON, Background, stem
from mtpipe.system.spelling import decode
from mtpipe.text.subwords import word_numbers
from mtpipe.wordalign.aligner import WordAligner
from mtpipe.wordalign.corpus import Corpus
from mtpipe.wordalign.model import untrained_model
from mtpipe.wordalign.posteriors import Batch, posteriors
from mtpipe.wordalign.settings import Hyperparameters
from mtpipe.wordalign.training import Pass, train

Links = list[tuple[int, int]]
Words = Sequence[bytes]
Earlier = Callable[[bytes], Iterable[Words]]  # the words linked to a word in a few earlier lessons

THRESHOLD = 0.35
SCHEDULE = (Pass(False), Pass(True), Pass(True))
POWER = 0.8  # of the hints, which overlap with what the aligner learns
FLOOR = 0.1  # the weight of a translation that a well-known word never had
CONTENT = 10.0  # the weight of a link between two uncommon words, which are seldom left without one
_RAREST = 1e-4  # a target word's probability, or a chance match of a rare word would be decisive
_BY_STEM = 0.3  # the worth of a match of stems


def align(
    pairs: Sequence[tuple[Words, Words]], background: Background, earlier: Earlier
) -> list[Links]:
    """No side may be empty."""
    if not pairs:
        return []
    model = untrained_model(Hyperparameters())
    lines = (b"".join([b" ".join(words) + b"\n" for words in side]) for side in zip(*pairs))
    corpus = Corpus([tuple(Block(side, 1) for side in lines)], model.vocabularies)
    sources, targets = (vocabulary.words() for vocabulary in model.vocabularies)
    hints = _Hints(sources, targets, background, earlier)
    model = train(model, corpus, 1, schedule=SCHEDULE, hints=hints.of)
    scorer, aligned = WordAligner(model).scorer(model.vocabularies), []
    for batch in corpus:
        found = posteriors(scorer, batch, 2 * THRESHOLD, hints=hints.of(batch)).candidates
        links, starts = found.values[["source", "target"]].tolist(), found.starts.tolist()
        aligned += [links[start:end] for start, end in zip(starts, starts[1:])]
    return aligned


def over_whole_words(links: Links, source: Words, target: Words) -> Links:
    """For pieces of words: one without a link takes those of the rest of its word."""
    for pieces in source, target:
        words, linked = word_numbers(list(map(decode, pieces))), {i for i, _ in links}
        free = [at for at in range(len(pieces)) if at not in linked]
        more = {(at, j) for i, j in links for at in free if words[at] == words[i]}
        links = sorted((j, i) for i, j in more.union(links))  # turned round for the other side
    return links


class _Hints:
    """For a source and a target word: how much likelier the one makes the other."""

    def __init__(
        self, sources: Words, targets: Words, background: Background, earlier: Earlier
    ) -> None:
        self._keys = [(word, stem(word)) for word in targets]
        probabilities = 10 ** background.log_probabilities([word] for word in targets)
        self._inverse = 1 / np.maximum(probabilities, _RAREST)
        known = [_known(word, background, earlier) for word in sources]
        self._lexicon = [own for own, _ in known]
        self._trust = np.array([trust for _, trust in known])
        self._content = ~np.array([*map(background.is_common, sources)]), probabilities < 1 / COMMON
        self._made: dict[tuple[bytes, bytes], Array] = {}

    def of(self, batch: Batch) -> Ragged:
        rows = [self._pair(*(side.row(n) for side in batch)) for n in range(batch.source.rows)]
        return Ragged(np.concatenate(rows), offsets(list(map(len, rows))))

    def _pair(self, source: Array, target: Array) -> Array:
        if (made := self._made.get(pair := (source.tobytes(), target.tobytes()))) is None:
            keys = [key for word in target.tolist() for key in self._keys[word]]
            zeros = [0.0] * len(keys)
            found = np.array(
                [list(map(self._lexicon[n].get, keys, zeros)) for n in source.tolist()]
            )
            ratios = (found[:, ::2] + _BY_STEM * found[:, 1::2]) * self._inverse[target]
            trust = self._trust[source, None]
            content = np.outer(self._content[0][source], self._content[1][target])
            ratios = ((trust * ratios + 1 - trust) ** POWER * CONTENT**content).astype(np.float32)
            made = self._made[pair] = np.tile(ratios.ravel(), 2)
        return made


def _known(
    word: bytes, background: Background, earlier: Earlier
) -> tuple[dict[bytes | str, float], float]:
    """The probabilities of its translations and of their stems, and how far to trust them."""
    taught = list(earlier(word))
    shares = Counter(target for targets in taught for target in targets)
    lexicon: dict[bytes | str, float] = {}
    for counts, total in (background.translations(word), 1), (shares, len(taught) + 1):
        for target, count in counts.items():
            for key in target, stem(target):
                lexicon[key] = lexicon.get(key, 0) + count / total
    seen = background.count(word) + len(taught) + bool(lexicon)
    return lexicon, (1 - FLOOR) * seen / (seen + 3)
