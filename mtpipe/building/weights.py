"""Learning from the dev set how much each corpus should count. This runs in the work folder.

A small language model of each corpus, and one of them all, are interpolated so as to predict the
dev set's targets best (Foster and Kuhn 2007). A line's weight is what those models give to it.
"""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from mtpipe.building.parts import DICTIONARY, count_lines, count_parts
from mtpipe.building.work_folder import CLEAN, MODEL, PREPARED, TEXTS
from mtpipe.files import Block, TextFile
from mtpipe.formats.mixture import WEIGHTS, Part, by_part, read_mixture, write_mixture
from mtpipe.lm.linear import fit_weights, token_probabilities
from mtpipe.lm.writing import small_model
from mtpipe.progress import log
from mtpipe.ragged import Array

_ORDER = 3
_MOST_FAVOURED = 8  # each takes a model's time to train
_LEAST_WHOLE = 0.02  # of the mixture, so that no corpus is lost altogether
_AS_THE_WHOLE = 0.9  # a corpus with more of the words needs no model of its own


def learn_weights(language: str, several: bool, mono: bool, memory: int, threads: int) -> None:
    """Write the mixtures of the language models' text and of the sentence pairs."""
    texts = [TextFile(f"{CLEAN}/train.{language}"), TextFile(f"{CLEAN}/spare.{language}")]
    pairs = read_mixture(f"{CLEAN}/train.parts") if several else count_parts("TRAIN", texts[:1])
    parts = [*pairs, Part(count_lines(texts[1]), 1, "spare")]
    if mono:
        texts.append(TextFile(f"{PREPARED}/mono.{language}"))
        parts += read_mixture(f"{TEXTS}/mono.parts")
    dev = [block.data for block in TextFile(f"{PREPARED}/dev.{language}").blocks()]
    if dev:
        weights = _line_weights(*_fit(texts, parts, dev, memory, threads))
        parts = [part._replace(weight=weight) for part, weight in zip(parts, weights)]
    named = (part for part in parts if part.name not in ("spare", DICTIONARY))
    log.info("weights: %s", ", ".join(f"{part.weight} for {part.name}" for part in named))
    write_mixture(_of_pairs(parts[: len(pairs)]), f"{MODEL}/pairs.mixture")
    write_mixture(parts, f"{MODEL}/text.mixture")


def _fit(
    texts: Sequence[TextFile], parts: list[Part], dev: list[bytes], memory: int, threads: int
) -> tuple[Array, Array]:
    """The share of the whole text's model and of each part's, and each part's share of the text."""

    def pieces() -> Iterator[tuple[int, Sequence[Block]]]:
        return by_part(([block] for text in texts for block in text.blocks()), parts)

    def probabilities(blocks: Iterator[bytes]) -> Array:
        return token_probabilities(small_model(blocks, "TRAIN", _ORDER, memory, threads), dev)

    words, lines = np.zeros(len(parts)), np.array([part.lines for part in parts])
    for number, (block,) in pieces():
        words[number] += len(block.data.split())
    models = {0: probabilities(block.data for _, (block,) in pieces())}
    sizes = (words + lines) / (words + lines).sum()
    for number, own in itertools.groupby(pieces(), lambda piece: piece[0]):
        if words[number] and sizes[number] <= _AS_THE_WHOLE:
            models[number + 1] = probabilities(block.data for _, (block,) in own)
    shares = np.zeros(len(parts) + 1)
    shares[list(models)] = fit_weights(np.stack(list(models.values())))
    return shares, sizes


def _line_weights(shares: Array, sizes: Array) -> list[int]:
    whole, own = max(shares[0], _LEAST_WHOLE), shares[1:]
    own[np.argsort(-own, kind="stable")[_MOST_FAVOURED:]] = 0
    weights = 1 + np.divide(own, whole * sizes, out=np.zeros_like(own), where=own > 0)
    return weights.round().clip(max=WEIGHTS[-1]).astype(int).tolist()


def _of_pairs(parts: list[Part]) -> list[Part]:
    """The square roots: phrases carry over between domains far better than wording does.

    A word list is poor text, but its translations are as good as any. Back-translations are good
    text, but their translations are no better than any.
    """
    best = max(part.weight for part in parts if part.name.startswith("TRAIN"))
    weights = [best if part.name == DICTIONARY else min(part.weight, best) for part in parts]
    return [
        part._replace(weight=round((w / min(weights)) ** 0.5)) for part, w in zip(parts, weights)
    ]
