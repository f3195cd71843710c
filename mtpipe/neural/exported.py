"""Searching an exported Transformer with CTranslate2, which needs no torch."""

from itertools import groupby
from pathlib import Path
from typing import Any

import ctranslate2
import numpy as np

from mtpipe.errors import UserError
from mtpipe.neural.card import SHORTLIST, read_card
from mtpipe.neural.factors import unpacked
from mtpipe.neural.hypotheses import Hypothesis
from mtpipe.neural.settings import Search
from mtpipe.neural.vocabulary import END, Vocabulary
from mtpipe.ragged import Ragged

BATCH = 16  # sentences whose scores stay in the cache
_BETWEEN_FACTORS = "\N{HALFWIDTH FORMS LIGHT VERTICAL}"


def source_names(vocabulary: Vocabulary) -> list[list[str]]:
    """What CTranslate2 calls each piece, and then each value of each factor.

    With factors the names are numerals, since text might hold the mark that it splits tokens at.
    """
    if not vocabulary.factors:
        return [vocabulary.pieces]
    sizes = len(vocabulary.pieces), *(1 + len(values) for values in vocabulary.factors.values)
    return [list(map(str, range(size))) for size in sizes]


class Exported:
    def __init__(self, folder: Path, threads: int) -> None:
        self.card, self._shortlisted = read_card(folder), (folder / SHORTLIST).exists()
        self._names = source_names(self.card.vocabulary)
        if self._shortlisted and not (folder / SHORTLIST).read_bytes().endswith(b"\n"):
            raise UserError("is cut short; copy or export the model again", folder / SHORTLIST)
        try:
            self._runtime = ctranslate2.Translator(
                str(folder), inter_threads=threads, intra_threads=1
            )
        except (RuntimeError, ValueError, IndexError) as error:
            raise UserError(f"cannot be loaded ({error}); export it again", folder) from None

    def search(self, sources: Ragged, search: Search) -> list[list[Hypothesis]]:
        """A batch shares its limit, and would share a shortlist, so sentences would sway others."""
        rows = (sources.row(row).tolist() for row in range(sources.rows))
        batches = (list(alike) for _, alike in groupby(rows, len))
        results = (result for batch in batches for result in self._results(batch, search))
        return [self._hypotheses(result, search) for result in results]

    def _results(self, sources: list[list[int]], search: Search) -> list[Any]:
        return self._runtime.translate_batch(
            [[self._token(number) for number in source] for source in sources],
            max_batch_size=1 if self._shortlisted else BATCH,
            beam_size=search.beam,
            num_hypotheses=search.n_best,
            length_penalty=search.length_penalty,
            max_input_length=0,
            max_decoding_length=self.card.output_limit(len(sources[0])) - 1,
            use_vmap=self._shortlisted,
            return_scores=True,
            return_attention=search.attention,
        )

    def _token(self, number: int) -> str:
        if len(self._names) == 1:
            return self._names[0][number]
        numbers = unpacked(number, len(self._names) - 1)
        return _BETWEEN_FACTORS.join(names[n] for names, n in zip(self._names, numbers))

    def _hypotheses(self, result: Any, search: Search) -> list[Hypothesis]:
        found = []
        for pieces, score in zip(result.hypotheses, result.scores):
            numbers = [*self.card.vocabulary.numbers(pieces), END]
            found.append(Hypothesis(numbers, score * len(numbers) ** search.length_penalty))
        if search.attention:
            return [h._replace(attention=np.array(a)) for h, a in zip(found, result.attention)]
        return found
