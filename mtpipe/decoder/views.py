"""Phrases and table entries as a view shows them: their text, and their keys."""

import numpy as np

from mtpipe.decoder.factors import (
    WHOLE,
    View,
    copy_bytes,
    next_token,
    room_for,
    write_token,
    write_words,
)
from mtpipe.decoder.options import measure
from mtpipe.formats.fields import BAR, write_byte
from mtpipe.hashing import SEED, hash_bytes, mix
from mtpipe.jit import compiled
from mtpipe.ragged import Array, Ragged
from mtpipe.tables.table import Phrases
from mtpipe.vocabulary import SPACE

EVERY_WORD = -1


def phrases_in(view: View, phrases: Phrases) -> Phrases:
    return phrases if view.is_whole() else Phrases(*_phrases_in(view, phrases))


@compiled
def _phrases_in(view: View, phrases: Phrases) -> tuple[Array, Array, Array]:
    text = np.empty(room_for(view, len(phrases.text), len(phrases.words)), np.uint8)
    words, spans = np.empty_like(phrases.words), phrases.spans.copy()
    hashes, at = np.empty(len(words), np.uint64), 0
    for i in range(len(words)):
        end = write_token(text, at, phrases.text, phrases.words[i, 0], phrases.words[i, 1], view)
        words[i, 0], words[i, 1], hashes[i] = at, end, hash_bytes(text, at, end)
        at = write_byte(text, end, SPACE)
    for span in spans:
        span.key = SEED
        for word in hashes[span.start : span.start + span.length]:
            span.key = mix(span.key, word)
    return text[:at], words, spans


@compiled
def entries_in(view: View, entries: Ragged) -> Ragged:
    """Their links stay as they are."""
    tokens = int(np.count_nonzero(entries.values == SPACE))
    out = np.empty(room_for(view, len(entries.values), tokens), np.uint8)
    starts, at = np.zeros(len(entries.starts), np.int64), 0
    for row in range(len(starts) - 1):
        entry = entries.values[entries.starts[row] : entries.starts[row + 1]]
        size = measure(entry)[0]
        at = write_words(out, at, entry[:size], view)
        at = starts[row + 1] = copy_bytes(out, at, entry[size:])
    return Ragged(out[:at].copy(), starts)


@compiled
def word_counts(entries: Ragged) -> Array:
    counts = np.empty(len(entries.starts) - 1, np.int64)
    for row in range(len(counts)):
        counts[row] = measure(entries.values[entries.starts[row] : entries.starts[row + 1]])[1]
    return counts


@compiled
def keys_in(view: View, entries: Ragged, position: int) -> Array:
    """The key of each target phrase, or of just its word at that position."""
    keys, longest = np.full(len(entries.starts) - 1, SEED), 0
    for row in range(len(keys)):
        longest = max(longest, entries.starts[row + 1] - entries.starts[row])
    token = np.empty(room_for(view, longest, 1), np.uint8)
    for row in range(len(keys)):
        entry, following = entries.values[entries.starts[row] : entries.starts[row + 1]], 0
        for word in range(measure(entry)[1]):
            start, end, following = next_token(entry, following, WHOLE)
            if position in (EVERY_WORD, word):
                size = write_token(token, 0, entry, start, end, view)
                keys[row] = mix(keys[row], hash_bytes(token, 0, size))
    return keys


@compiled
def merged(old: Ragged, new: Ragged, parts: Array, taken: Array, position: int) -> Ragged:
    """Each old entry, with the factors that are `taken` from the new entry in the same row.

    That has as many words, or else one, for the word at `position`.
    """
    out = np.empty((len(old.values) + len(new.values)), np.uint8)
    starts, at = np.zeros(len(old.starts), np.int64), 0
    for row in range(len(starts) - 1):
        own = old.values[old.starts[row] : old.starts[row + 1]]
        other = new.values[new.starts[row] : new.starts[row + 1]]
        here = there = 0
        for word in range(measure(own)[1]):
            changes, after_here, after_there = position in (EVERY_WORD, word), here, there
            for place, part in enumerate(parts):
                start, end, after_here = next_token(own, here, part)
                text = own[start:end]
                if changes and taken[place]:
                    start, end, after_there = next_token(other, there, part)
                    text = other[start:end]
                at = write_byte(
                    out, copy_bytes(out, at, text), BAR if place + 1 < len(parts) else SPACE
                )
            here, there = after_here, after_there
        at = starts[row + 1] = copy_bytes(out, at, own[here:])
    return Ragged(out[:at], starts)
