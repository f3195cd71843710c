"""Interpolated modified Kneser-Ney (Chen and Goodman 1998), pruned as lmplz prunes.

p(w | c) = (a(c w) - D) / a(c *) + backoff(c) p(w | c without its first word), where a is the
adjusted count and D the discount for it. A pruned n-gram's whole count goes to the back-off.
"""

import numpy as np

from mtpipe.jit import compiled
from mtpipe.lm.counts import BEGIN_ID, END_ID, Counts
from mtpipe.progress import log
from mtpipe.ragged import Array

_FALLBACK = np.array([0, 0.5, 1, 1.5])  # for counts of 0, 1, 2, and 3 or more
COUNT_CLASSES = 6  # discounts depend on how many n-grams have counts 1 to 4; then come all higher


def count_of_counts(adjusted: Array) -> Array:
    return np.bincount(np.minimum(adjusted, COUNT_CLASSES - 1), minlength=COUNT_CLASSES)


def discounts(having: Array, warn: bool = True) -> list[Array]:
    """The discounts of each order, from its `count_of_counts`."""
    found = [_estimate_discounts(row) for row in having]
    # With a small, closed vocabulary, such as classes or letters, no short n-gram is rare. That is
    # no fault of the text, so orders below the first that works get no warning.
    first = next((n for n, amounts in enumerate(found) if amounts is not None), 0)
    failed = [str(n) for n, amounts in enumerate(found, 1) if amounts is None and n > first]
    if failed and warn:
        cause = f"too little or too regular text to estimate discounts of order {', '.join(failed)}"
        log.warning("warning: %s; using the fallback 0.5, 1 and 1.5", cause)
    return [_FALLBACK if amounts is None else amounts for amounts in found]


def _estimate_discounts(having: Array) -> Array | None:
    """Equation 26, or None if it gives nothing usable."""
    if not having[1:4].all():
        return None
    count = np.arange(1, 4)
    ratio = having[1] / (having[1] + 2 * having[2])
    amounts = count - (count + 1) * ratio * having[2:5] / having[1:4]
    return np.concatenate(([0], amounts)) if (amounts > 0).all() else None


def kept_words(raw: Array, threshold: int) -> Array:
    return (raw > threshold) | (np.arange(len(raw)) <= END_ID)


def unigram_probabilities(adjusted: Array, kept: Array, discount: Array) -> Array:
    """Interpolated with the uniform distribution, which is all that <unk> gets."""
    own = np.where(kept, adjusted - discount[np.minimum(adjusted, 3)], 0) / adjusted.sum()
    probabilities = own + (1 - own.sum()) / (np.count_nonzero(kept) - 1)
    probabilities[BEGIN_ID] = 1  # it is never predicted
    return probabilities


@compiled
def interpolate(
    counts: Counts, discount: Array, threshold: int, lower: Array
) -> tuple[Array, Array, Array]:
    """The probability of each n-gram; the back-off and the raw count of each context."""
    probabilities = np.empty(len(counts.raw))
    backoffs = np.empty(len(counts.contexts) - 1)
    occurrences = np.empty(len(backoffs), np.int32)
    for context in range(len(backoffs)):
        first, end = counts.contexts[context], counts.contexts[context + 1]
        total = spare = raw = 0.0
        for ngram in range(first, end):
            count = counts.adjusted[ngram]
            given = discount[min(count, 3)] if counts.raw[ngram] > threshold else count
            probabilities[ngram] = count - given
            total, spare, raw = total + count, spare + given, raw + counts.raw[ngram]
        if not total:  # a component of a mixture has not seen this context
            total = spare = 1.0
        for ngram in range(first, end):
            probabilities[ngram] += spare * lower[counts.suffix[ngram]]
            probabilities[ngram] /= total
        backoffs[context], occurrences[context] = spare / total, raw
    return probabilities, backoffs, occurrences
