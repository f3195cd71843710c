"""Paths in target order. A piece is a phrase, or a rule's words before, between or after gaps."""

import numpy as np

from mtpipe.decoder.options import OptionStore
from mtpipe.decoder.records import NONE, record
from mtpipe.jit import compiled, kernel
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import SPACE

PIECE = record(
    ("text_start", "i8"),  # in `OptionStore.text`
    ("text_end", "i8"),
    ("option", "i4"),
    ("first", "i4"),  # which of the option's words it has
    ("stop", "i4"),
    ("start", "i4"),  # the source span of its arc,
    ("end", "i4"),
    ("gaps", "i4", (2, 2)),  # and those of the gaps in that; (0, 0) if there is none
)
# An arc with all that lies behind it.
_SUBTREE = record(("first_arc", "i8"), ("pieces", "i8"), ("first_piece", "i8"), ("tails", "i8", 2))


@compiled
def pieces_of(store: OptionStore, arcs: Array, starts: Array) -> Ragged:
    """A row for each path. An arc has one piece more than it has gaps, and any may be empty."""
    subtrees, piece_starts = np.empty(len(arcs), _SUBTREE), np.zeros(len(starts), np.int64)
    for number in range(len(arcs)):
        _measure(store, arcs, subtrees, number)
    for row in range(len(starts) - 1):
        piece_starts[row + 1] = piece_starts[row]
        if starts[row] < starts[row + 1]:
            root = subtrees[starts[row + 1] - 1]
            root.first_piece = piece_starts[row]
            piece_starts[row + 1] += root.pieces
    pieces = np.empty(piece_starts[-1], PIECE)
    for number in range(len(arcs) - 1, -1, -1):
        _place(store, arcs, subtrees, number, pieces)
    return Ragged(pieces, piece_starts)


@kernel
def _measure(store: OptionStore, arcs: Array, subtrees: Array, number: int) -> None:
    arc, own = arcs[number], subtrees[number]
    own.first_arc, own.pieces = number, 1 + store.options[arc.option].gaps
    for side in (1, 0):
        own.tails[side] = NONE
        if arc.second if side else arc.tail:
            own.tails[side], tail = own.first_arc - 1, subtrees[own.first_arc - 1]
            own.first_arc, own.pieces = tail.first_arc, own.pieces + tail.pieces


@kernel
def _place(store: OptionStore, arcs: Array, subtrees: Array, number: int, pieces: Array) -> None:
    """Write the arc's own pieces, and tell its tails where theirs go."""
    arc, own, option = arcs[number], subtrees[number], store.options[arcs[number].option]
    at, word, byte = own.first_piece, 0, option.text_start
    for run in range(3):
        if run < option.gaps or run == 2:
            piece, at = pieces[at], at + 1
            piece.option, piece.start, piece.end = arc.option, arc.start, arc.end
            piece.first, piece.text_start = word, byte
            word, byte = run_end(store, option, run, word, byte)
            piece.stop, piece.text_end = word, byte
            for side in range(2):
                inner, real = arcs[own.tails[side]], side < option.gaps
                piece.gaps[side, 0], piece.gaps[side, 1] = inner.start * real, inner.end * real
        tail = own.tails[run ^ option.swapped] if run < 2 else NONE
        if tail != NONE:
            subtrees[tail].first_piece = at
            at += subtrees[tail].pieces


@kernel
def run_end(
    store: OptionStore, option: np.record, run: int, word: int, byte: int
) -> tuple[int, int]:
    """From the word and byte at which one of an option's three runs starts, to where it ends."""
    if run == 2:
        return option.words, option.entry_start
    while word < option.cuts[run]:
        word += store.text[byte] == SPACE
        byte += 1
    return word, byte
