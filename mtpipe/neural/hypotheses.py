"""What a search is asked for and what it finds, whether PyTorch or CTranslate2 runs it."""

from typing import NamedTuple

from mtpipe.ragged import Array


class Search(NamedTuple):
    beam: int = 5
    n_best: int = 1  # translations to return, at most the beam
    length_penalty: float = 1.0  # scores are divided by the length to this power
    attention: bool = False


class Hypothesis(NamedTuple):
    numbers: list[int]  # ending in END
    score: float  # natural log probability
    attention: Array | None = None  # (target piece, source piece)

    def normalised(self, search: Search) -> float:
        return self.score / len(self.numbers) ** search.length_penalty


def ranked(hypotheses: list[Hypothesis], search: Search) -> list[Hypothesis]:
    return sorted(hypotheses, key=lambda found: -found.normalised(search))[: search.n_best]
