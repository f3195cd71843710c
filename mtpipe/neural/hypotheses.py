"""What a search finds, whether PyTorch or CTranslate2 runs it."""

from typing import NamedTuple

from mtpipe.neural.settings import Search
from mtpipe.ragged import Array


class Hypothesis(NamedTuple):
    numbers: list[int]  # ending in END
    score: float  # natural log probability
    attention: Array | None = None  # (target piece, source piece)

    def normalised(self, search: Search) -> float:
        return self.score / len(self.numbers) ** search.length_penalty


def ranked(hypotheses: list[Hypothesis], search: Search) -> list[Hypothesis]:
    return sorted(hypotheses, key=lambda found: -found.normalised(search))[: search.n_best]
