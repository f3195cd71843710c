"""From link probabilities to links, and to a score for the pair."""

from typing import NamedTuple

import numpy as np

from mtpipe.jit import compiled
from mtpipe.ragged import Array, Ragged
from mtpipe.wordalign.posteriors import Batch, Scorer, posteriors
from mtpipe.wordalign.settings import MAX_WORDS, WordAlignSettings
from mtpipe.wordalign.similarities import Cosines, combined, emission_weights
from mtpipe.wordalign.symmetrize import FORWARD, REVERSE, choose, keep

_FAINT = 0.01  # a posterior that makes no difference beside an encoder


class Aligned(NamedTuple):
    """The results for a batch."""

    links: Ragged
    probabilities: Array  # per link
    scores: Array  # per pair: the log-likelihood ratio per word; -inf if it was skipped


def decode(
    scorer: Scorer, batch: Batch, settings: WordAlignSettings, cosines: Cosines = ()
) -> Aligned:
    found = posteriors(scorer, batch, settings.threshold)
    if cosines:  # the score stays the model's own: a softmax finds a match in any sentence
        hinted = posteriors(scorer, batch, _FAINT, hints=emission_weights(cosines)).candidates
        found = found._replace(candidates=combined(hinted, cosines, settings.threshold))
    values, starts = found.candidates
    links = Ragged(np.stack((values["source"], values["target"]), 1), starts)
    if settings.links in ("forward", "reverse"):
        probabilities = values[settings.links]
    else:
        probabilities = (values["forward"] + values["reverse"]) / 2
    if settings.links == "posterior":
        chosen = probabilities > settings.threshold
    else:
        directions = _best_links(found.candidates, settings.threshold)
        chosen = choose(links, directions, settings.links)
    per_word = found.likelihood / np.maximum(batch.words(), 1)
    return Aligned(keep(links, chosen), np.minimum(probabilities[chosen], 1), per_word)


@compiled
def _best_links(candidates: Ragged, threshold: float) -> Array:
    """Mark each word's most probable link, if that is above the threshold."""
    links = candidates.values
    directions = np.zeros(len(links), np.uint8)
    by_source, by_target = np.zeros(MAX_WORDS, np.float32), np.zeros(MAX_WORDS, np.float32)
    for row in range(len(candidates.starts) - 1):
        numbers = range(candidates.starts[row], candidates.starts[row + 1])
        for n in numbers:
            by_target[links[n].target] = max(by_target[links[n].target], links[n].forward)
            by_source[links[n].source] = max(by_source[links[n].source], links[n].reverse)
        for n in numbers:
            link = links[n]
            if link.forward == by_target[link.target]:
                directions[n] |= FORWARD * (link.forward > threshold)
                by_target[link.target] = 0  # for ties, and for the next pair
            if link.reverse == by_source[link.source]:
                directions[n] |= REVERSE * (link.reverse > threshold)
                by_source[link.source] = 0
    return directions
