"""Searching an exported Transformer with CTranslate2, which needs no torch."""

from pathlib import Path

import ctranslate2
import numpy as np

from mtpipe.errors import UserError
from mtpipe.neural.card import read_card
from mtpipe.neural.hypotheses import Hypothesis, Search
from mtpipe.neural.translation import Translator
from mtpipe.neural.vocabulary import END, PAD, SPECIALS, START
from mtpipe.ragged import Ragged


def exported_translator(folder: Path, threads: int) -> Translator:
    card = read_card(folder)
    vocabulary, shortlisted = card.vocabulary, (folder / "vmap.txt").exists()
    try:
        runtime = ctranslate2.Translator(str(folder), inter_threads=threads, intra_threads=1)
    except (RuntimeError, ValueError, IndexError) as error:
        raise UserError(f"cannot be loaded ({error}); export it again", folder) from None

    def search_batch(sources: Ragged, search: Search) -> list[list[Hypothesis]]:
        results = runtime.translate_batch(
            [[vocabulary.pieces[n] for n in sources.row(row)] for row in range(sources.rows)],
            max_batch_size=BATCH,
            beam_size=search.beam,
            num_hypotheses=search.count,
            length_penalty=search.length_penalty,
            disable_unk=True,
            suppress_sequences=[[SPECIALS[PAD]], [SPECIALS[START]]],
            max_input_length=0,
            max_decoding_length=card.output_limit(sources.lengths().max()),
            use_vmap=shortlisted,
            return_scores=True,
            return_attention=search.attention,
        )
        return [hypotheses(result, search) for result in results]

    def hypotheses(result: ctranslate2.TranslationResult, search: Search) -> list[Hypothesis]:
        found = [
            Hypothesis(
                [*vocabulary.numbers(pieces), END], score * len(pieces) ** search.length_penalty
            )
            for pieces, score in zip(result.hypotheses, result.scores)
        ]
        if search.attention:
            found[0] = found[0]._replace(attention=np.array(result.attention[0]))
        return found

    return Translator(card, search_batch)


import os

BATCH = int(os.environ.get("B", 0))
