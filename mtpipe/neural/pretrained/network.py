"""Translating and scoring raw sentences with a converted model, which needs no torch."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import ctranslate2
import numpy as np

from mtpipe.errors import UserError
from mtpipe.neural.batches import cut
from mtpipe.neural.faults import COPIED, Guard, segments, within
from mtpipe.neural.pretrained.card import read_card
from mtpipe.neural.pretrained.pieces import SPACE, Pieces, converted_vocabulary, joined
from mtpipe.parallel import ordered_map
from mtpipe.ragged import Array
from mtpipe.text.normal import Range
from mtpipe.text.segmenter import has_unspaced

BEAM = 4
LONGEST = 160  # source pieces; their translation still fits in the 512 places that Marian has
_BATCH_PIECES = 1200
_WIDTH_STEP = 12
_END = "</s>"


class Hypothesis(NamedTuple):
    pieces: list[str]
    score: float  # natural log probability
    attention: Array  # (target piece, source piece)


class Written(NamedTuple):
    text: str
    score: float  # natural log probability
    length: int  # in pieces, with the end
    # The places of the pieces in the two texts, and the weights by (target piece, source piece):
    sources: list[Range]
    targets: list[Range]
    attention: Array


def open_pieces(folder: Path) -> Pieces:
    return Pieces(folder, converted_vocabulary(folder))


class Network:
    def __init__(self, folder: Path, threads: int) -> None:
        self.card, self.pieces, self._threads = read_card(folder), open_pieces(folder), threads
        try:
            self._runtime = ctranslate2.Translator(
                str(folder), inter_threads=threads, intra_threads=1
            )
        except (RuntimeError, ValueError, IndexError) as error:
            raise UserError(f"cannot be loaded ({error}); convert it again", folder) from None

    def translate(self, texts: Sequence[str], n: int = 1) -> list[list[Written]]:
        """For each text, up to n translations, best first."""
        split = [self.pieces.source(text) for text in texts]
        spans = [segments(pieces, LONGEST) for pieces, _ in split]
        sources = [pieces[span] for (pieces, _), own in zip(split, spans) for span in own]
        search = partial(self.search, beam=max(n, BEAM))
        guard = Guard[Hypothesis](search, lambda found: found.pieces, _copy, _limit, 1)
        found, translations = iter(guard.translate(sources)), []
        for (_, places), own in zip(split, spans):
            parts = [(within(span, part), ranked) for span in own for part, ranked in next(found)]
            ranks = list(zip(*(ranked[:n] for _, ranked in parts))) or [()]
            translations.append([_joined([p for p, _ in parts], rank, places) for rank in ranks])
        return translations

    def search(self, sources: list[list[str]], beam: int) -> list[list[Hypothesis]]:
        """Plain beam search, with no guard."""
        widths = np.array([_width(len(source)) for source in sources], int)
        alike = (np.flatnonzero(widths == width) for width in np.unique(widths))
        batches = [rows for own in alike for rows in cut(own, widths, _BATCH_PIECES * BEAM // beam)]
        texts = ([sources[row] for row in rows] for rows in batches)
        found: list[list[Hypothesis]] = [[] for _ in sources]
        for rows, results in zip(
            batches, ordered_map(partial(self._results, beam=beam), texts, self._threads)
        ):
            for row, result in zip(rows, results):
                found[row] = self._hypotheses(result, len(sources[row]))
        return found

    def _results(self, sources: list[list[str]], beam: int) -> list[Any]:
        """Padding changes the rounding, and with it one translation in five. So a filler pads
        each sentence to a width that depends on its own length alone, and not on its batch."""
        before, after, start = self.card.frame
        width = _width(len(sources[0]))
        batch = [[*before, *source, *after] for source in sources]
        if max(map(len, sources)) < width:
            short = min(batch, key=len)
            batch.append(short + [_END] * (len(before) + width + len(after) - len(short)))
        return self._runtime.translate_batch(
            batch,
            [start] * len(batch) if start else None,
            beam_size=beam,
            num_hypotheses=beam,
            max_decoding_length=_limit(width) + len(start),
            disable_unk=True,
            return_scores=True,
            return_attention=True,
        )[: len(sources)]

    def _hypotheses(self, result: Any, size: int) -> list[Hypothesis]:
        """Without the frame, and with the scores no longer divided by the lengths."""
        rows, columns = len(self.card.frame.start), len(self.card.frame.before)
        return [
            Hypothesis(
                pieces[rows:],
                score * (len(pieces) + 1),
                np.array(weights, np.float32, ndmin=2)[
                    rows : len(pieces), columns : columns + size
                ],
            )
            for pieces, score, weights in zip(result.hypotheses, result.scores, result.attention)
        ]

    def score(self, lists: Sequence[tuple[str, Sequence[str]]]) -> list[list[tuple[float, int]]]:
        """For each source and its targets, their natural log probabilities, and their lengths as
        `Written` has them. Each source is a batch, so that no other can change its rounding."""
        return list(ordered_map(lambda own: self._scores(*own), lists, self._threads))

    def _scores(self, source: str, targets: Sequence[str]) -> list[tuple[float, int]]:
        before, after, start = self.card.frame
        results = self._runtime.score_batch(
            [[*before, *self.pieces.source(source)[0], *after]] * len(targets),
            [[*start, *self.pieces.target(text)[0]] for text in targets],
            max_batch_size=_BATCH_PIECES,
            batch_type="tokens",
            max_input_length=_limit(LONGEST),
        )
        scores = (result.log_probs[len(start) :] for result in results)
        return [(sum(own), len(own)) for own in scores]


def _width(source: int) -> int:
    return source + -source % _WIDTH_STEP


def _limit(source: int) -> int:
    return 3 * source + 10


def _copy(source: list[str]) -> Hypothesis:
    return Hypothesis(source, COPIED * len(source), np.eye(len(source), dtype=np.float32))


def _joined(spans: list[slice], parts: Sequence[Hypothesis], places: list[Range]) -> Written:
    pieces: list[str] = []
    attention = np.zeros((sum(len(part.pieces) for part in parts), len(places)), np.float32)
    for span, (own, _, weights) in zip(spans, parts):
        attention[len(pieces) : len(pieces) + len(own), span] = weights
        if pieces and own and has_unspaced("".join(pieces[-2:])):
            own = [own[0].removeprefix(SPACE), *own[1:]]
        pieces += own
    text, targets = joined(pieces)
    score = sum(part.score for part in parts)
    return Written(text, score, len(pieces) + max(len(parts), 1), places, targets, attention)
