"""A sentence that runs over several cues is translated whole, and then shared out among them.

Each cue's words go to the translator inside a pair of tags, so the word links tell which cue each
word of the translation comes from. The cuts follow those links, as far as the cues' times allow.
"""

import re
from collections.abc import Iterator
from itertools import accumulate
from math import inf
from typing import NamedTuple

import regex

from mtpipe.documents.segments import Code, Kind, Segment, merged, text_of
from mtpipe.text.segmenter import UNSPACED
from mtpipe.text.whitespace import join_wrapped

MAX_PAUSE = 2.0  # seconds between two cues of a sentence
MAX_CUES = 10  # of a sentence, since automatic captions never end one
# The costs of a cut are in letters that it puts into another cue than their links do.
_STRAYING = 1.5  # for the square of its distance from where time puts it, over a cue's length
_AFTER_MARK = {"comma": -6.0, "stop": -12.0}
_END = regex.compile(r"(?r)(?:(?P<stop>[\p{STerm}…])|(?P<comma>\p{Term}))[\p{QMark}\p{Pe}\s]*$")
_WORD = re.compile(r"\S+\s*|\s+")
_DOTS = "...", "…"
SPEAKER = r"\p{Lu}[\p{Lu}\d .'-]{1,30}"  # before a colon
_APART = regex.compile(rf"[\[♪♫#]|\([^()]*\)$|{SPEAKER}:")  # a sound, song or name
_UNSPACED = regex.compile(rf"(?V1)[{UNSPACED}\p{{scx=Han}}\p{{scx=Kana}}\p{{ea=F}}]")  # with marks


class Turn(NamedTuple):
    """What one speaker says in a cue."""

    before: Segment
    text: Segment
    after: Segment
    start: float  # of the cue, in seconds
    end: float
    share: float  # of the cue's text


class _Word(NamedTuple):
    pieces: Segment  # with any space after it
    turn: int | None  # that it is linked to


class Sentence:
    """One turn, or those of several cues, which may also hold further sentences."""

    def __init__(self, turns: list[Turn]) -> None:
        self._turns = turns
        self.segment: Segment = turns[0].text if len(turns) == 1 else []
        for n, turn in enumerate(turns if len(turns) > 1 else ()):
            if n:
                edges = text_of(turns[n - 1].text)[-1:], text_of(turn.text)[:1]
                self.segment.append(join_wrapped("\n".join(edges))[1:-1])
            self.segment += (Code(Kind.OPEN, n, "cue"), *turn.text, Code(Kind.CLOSE, None, "cue"))

    def shared_out(self, translation: Segment) -> list[Segment]:
        """A text for each turn. If there are too few words, one stays on the screen for longer."""
        if len(self._turns) == 1:
            return [merged(translation)]
        words = _words(translation)
        if len(words) < len(self._turns):
            places = (n * len(words) // len(self._turns) for n in range(len(self._turns)))
            return [_joined(words[at : at + 1]) for at in places]
        cuts = [0, *self._cuts(words), len(words)]
        return [_joined(words[start:end]) for start, end in zip(cuts, cuts[1:])]

    def _cuts(self, words: list[_Word]) -> list[int]:
        """The cheapest that leave each turn a word, by dynamic programming."""
        texts = [text_of(word.pieces) for word in words]
        sizes = list(map(len, texts))
        places = list(accumulate(sizes, initial=0))
        marks = [0.0, *map(_after_mark, texts)]
        scale = _STRAYING * len(self._turns) / max(1, places[-1])
        best = [(inf if at else 0.0, list[int]()) for at in range(len(places))]
        for turn, due in enumerate(self._due()[:-1]):
            signs = (0 if own is None else 1 if own > turn else -1 for _, own in words)
            misplaced = accumulate((sign * size for sign, size in zip(signs, sizes)), initial=0)
            earlier, best, cheapest = best, [], (inf, list[int]())
            for at, letters in enumerate(misplaced):
                cost = letters + marks[at] + scale * (places[at] - due * places[-1]) ** 2
                best.append((cheapest[0] + cost, [*cheapest[1], at]))
                cheapest = min(cheapest, earlier[at])
        return min(best[:-1])[1]

    def _due(self) -> list[float]:
        """How far through the text each turn should end, by its time and its source's length."""
        seconds = [max(0.1, turn.end - turn.start) * turn.share for turn in self._turns]
        letters = [len(text_of(turn.text)) for turn in self._turns]
        shares = (a / sum(seconds) + b / sum(letters) for a, b in zip(seconds, letters))
        return [share / 2 for share in accumulate(shares)]


def _after_mark(word: str) -> float:
    end = None if word.rstrip().isalpha() else _END.search(word)
    return _AFTER_MARK[end.lastgroup] if end else 0.0


def _words(translation: Segment) -> list[_Word]:
    """The stretches that no cut may enter: a word with its punctuation, or a pair of tags."""
    words = [_Word([], None)]
    turn, depth, last, filled = None, 0, " ", False
    for piece in translation:
        if piece == " ":  # as every other piece is
            words[-1].pieces.append(last := " ")
        elif isinstance(piece, str):
            for own in _WORD.findall(piece):
                if filled and not depth and _starts_word(last, own):
                    words.append(_Word([], turn))
                words[-1].pieces.append(own)
                last, filled = own[-1], True
        elif piece.name == "cue":
            turn = piece.markup
            words = words if filled else [words[0]._replace(turn=turn)]
        else:
            if piece.kind is Kind.OPEN and filled and not depth and _starts_word(last, "a"):
                words.append(_Word([], turn))
            words[-1].pieces.append(piece)
            depth += (piece.kind is Kind.OPEN) - (piece.kind is Kind.CLOSE)
    return words


def _starts_word(before: str, text: str) -> bool:
    """French sets some marks apart, and Chinese no words."""
    if before.isspace():
        return text[0] not in " \xa0\u202f?!:;»" and before not in "\xa0\u202f"
    return text[0].isalpha() and _UNSPACED.match(before) is not None and before not in "「『（"


def _joined(words: list[_Word]) -> Segment:
    segment = merged([piece for word in words for piece in word.pieces])
    if segment and isinstance(segment[-1], str):
        segment[-1] = segment[-1].rstrip()
    return segment


def running_sentences(turns: list[Turn]) -> Iterator[Sentence]:
    ends = [_END.search(text_of(turn.text)) for turn in turns]
    punctuated = 4 * sum(bool(end and end["stop"]) for end in ends) >= len(turns)
    words = {word for turn in turns for word in text_of(turn.text).split()}
    held: list[Turn] = []
    for turn in turns:
        if held and not (len(held) < MAX_CUES and _runs_on(held[-1], turn, punctuated, words)):
            yield Sentence(held)
            held = []
        held.append(turn)
    if held:
        yield Sentence(held)


def _runs_on(turn: Turn, following: Turn, punctuated: bool, words: set[str]) -> bool:
    if following.start <= turn.start or following.start - turn.end > MAX_PAUSE:
        return False
    if text_of(following.before).strip(" .…"):
        return False
    text, after = text_of(turn.text), text_of(following.text)
    if not (text.strip() and after.strip() and _goes_on(text, after, punctuated, words)):
        return False
    same_voice = _voices(following) in ([], _voices(turn))
    return same_voice and _is_speech(turn) and _is_speech(following) and not _APART.match(after)


def _goes_on(text: str, after: str, punctuated: bool, words: set[str]) -> bool:
    """Where the file has few full stops, the lack of one says nothing."""
    end, lower = _END.search(text), after[0].islower()
    if end and end["stop"]:
        return lower and text.endswith(_DOTS)
    if lower or end:
        return lower or not text.endswith(":")
    # Signs and titles have no stop either, but seldom end in a word in lower case.
    first, last = after.split()[0], text.split()[-1]
    named = first.lower() not in words  # so its capital need not start a sentence
    unfinished = (last.islower() and named) or not first[0].isupper()
    return punctuated and (unfinished or (text + after).isupper())


def _is_speech(turn: Turn) -> bool:
    """And whether its tags are all pairs, which can be moved."""
    text, frame = text_of(turn.text), text_of(turn.before + turn.after)
    kinds = [piece.kind for piece in turn.text if isinstance(piece, Code)]
    paired = Kind.BREAK not in kinds and kinds.count(Kind.OPEN) == kinds.count(Kind.CLOSE)
    sound = text[:1] + text[-1:] == "()" or text.endswith("]")
    return paired and not sound and not any(mark in frame for mark in "♪♫#:")


def _voices(turn: Turn) -> list[str]:
    return [own.markup for own in turn.before if isinstance(own, Code) and own.name == "v"]
