"""Searching an exported Transformer with CTranslate2, which needs no torch."""

from pathlib import Path

import ctranslate2
import numpy as np

from mtpipe.errors import UserError
from mtpipe.neural.card import SHORTLIST, read_card
from mtpipe.neural.hypotheses import Hypothesis, Search
from mtpipe.neural.vocabulary import END
from mtpipe.ragged import Array, Ragged


class Exported:
    def __init__(self, folder: Path, threads: int) -> None:
        self.card, self._shortlisted = read_card(folder), (folder / SHORTLIST).exists()
        if self._shortlisted and not (folder / SHORTLIST).read_bytes().endswith(b"\n"):
            raise UserError("is cut short; copy or export the model again", folder / SHORTLIST)
        try:
            self._runtime = ctranslate2.Translator(
                str(folder), inter_threads=threads, intra_threads=1
            )
        except (RuntimeError, ValueError, IndexError) as error:
            raise UserError(f"cannot be loaded ({error}); export it again", folder) from None

    def search(self, sources: Ragged, search: Search) -> list[list[Hypothesis]]:
        """One at a time: sentences in a batch would share a shortlist, and so sway each other."""
        return [self._search(sources.row(row), search) for row in range(sources.rows)]

    def _search(self, source: Array, search: Search) -> list[Hypothesis]:
        vocabulary = self.card.vocabulary
        [result] = self._runtime.translate_batch(
            [[vocabulary.pieces[number] for number in source.tolist()]],
            beam_size=search.beam,
            num_hypotheses=search.n_best,
            length_penalty=search.length_penalty,
            max_input_length=0,
            max_decoding_length=self.card.output_limit(len(source)) - 1,
            use_vmap=self._shortlisted,
            return_scores=True,
            return_attention=search.attention,
        )
        found = []
        for pieces, score in zip(result.hypotheses, result.scores):
            numbers = [*vocabulary.numbers(pieces), END]
            found.append(Hypothesis(numbers, score * len(numbers) ** search.length_penalty))
        if search.attention:
            found[0] = found[0]._replace(attention=np.array(result.attention[0]))
        return found
