"""Explanations from the weighted features of a translation and of its runners-up."""

from collections.abc import Sequence

from mtpipe.ragged import Array
from mtpipe.system.engines.engine import Sentence, Translation
from mtpipe.system.engines.explanation import Explanation, RunnerUp, Share, Shown
from mtpipe.text.filters import Memo

RUNNERS_UP, REASONS, DIGITS = 4, 3, 3
_LEAST_REASON = 0.005


class FeatureExplainer:
    def __init__(self, titles: Sequence[str], shown: Shown, fixed: str = "") -> None:
        """`fixed` is the title of a penalty whose weight is never tuned."""
        self._titles, self._fixed, self._shown = titles, fixed, Memo(shown).__getitem__

    def explanation(
        self, sentence: Sentence, best: Translation, texts: list[bytes], scores: Array
    ) -> Explanation:
        """`texts` are the best and its runners-up, and `scores` has a row of features for each."""
        return Explanation(
            list(map(self._shown, sentence.words)),
            list(map(self._shown, best.words)),
            best.links,
            best.unknown,
            shares=self._shares(scores[0]),
            runners_up=list(map(self._runner_up, texts[1:], scores[1:] - scores[0])),
        )

    def _largest_first(self, scores: Array) -> list[tuple[str, float]]:
        pairs = zip(self._titles, scores.round(DIGITS).tolist())
        return sorted((pair for pair in pairs if pair[1]), key=lambda pair: -abs(pair[1]))

    def _shares(self, scores: Array) -> list[Share]:
        """The penalty for unknown words would dwarf the rest, yet it seldom decides anything."""
        pairs = self._largest_first(scores)
        size = sum(abs(score) for title, score in pairs if title != self._fixed)
        return [
            Share(title, score, None if title == self._fixed else round(abs(score) / size, DIGITS))
            for title, score in pairs
        ]

    def _runner_up(self, text: bytes, differences: Array) -> RunnerUp:
        largest = self._largest_first(differences)[:REASONS]
        reasons = sorted((p for p in largest if abs(p[1]) >= _LEAST_REASON), key=lambda p: p[1])
        words = [self._shown(word) for word in text.split(b" ") if word]
        return RunnerUp(words, round(float(differences.sum()), DIGITS), reasons)
