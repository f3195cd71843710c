"""Byte-pair encoding with sentencepiece. A piece that starts a word starts with ▁.

Text is never normalised, so `undo` gives back exactly the words that were split.
"""

import io
import re
from collections import Counter
from collections.abc import Iterable

import sentencepiece

from mtpipe.errors import UserError
from mtpipe.files import StrPath, TextFile, join_lines
from mtpipe.text.filters import Memo

MARK = "▁"
_LITERAL = MARK * 2  # how a ▁ of the text itself is written; no learnt piece holds two
_RESERVED = "▅"  # sentencepiece learns nothing from a word with this
_WORD = re.compile(r"[^ \t]+")
# The first of an odd number of marks at the start of a piece, as in starts_word.
_WORD_START = re.compile(f"{MARK}(?<![^ \\n]{MARK})(?=(?:{_LITERAL})*+(?!{MARK}))")
MAX_WORD = 1000  # sentencepiece aborts the process on a word far longer than this


def words(line: str) -> list[str]:
    return _WORD.findall(line)


def learn(lines: Iterable[str], size: int) -> bytes:
    """A model of `size` pieces: fewer if the text is small, and never fewer than its letters."""
    counts = Counter(word for line in lines for word in words(line.replace(MARK, " ")))
    rows = [f"{word[:MAX_WORD]}\t{count}" for word, count in sorted(counts.items())]
    if all(_RESERVED in row for row in rows):
        raise UserError("there are no words to learn subwords from")
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(rows),
        input_format="tsv",
        model_writer=model,
        model_type="bpe",
        vocab_size=max(size, len(set("".join(counts))) + 4),
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        split_by_unicode_script=False,  # or each &apos; would take three pieces
        max_sentence_length=8 * MAX_WORD,
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


class Subwords:
    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor()
        self._processor.load_from_serialized_proto(model)
        self._known = Memo[str, str](lambda word: " ".join(self.split(word)))

    @classmethod
    def load(cls, path: StrPath) -> "Subwords":
        file = TextFile(path)
        try:
            return cls(file.whole())
        except RuntimeError:
            raise file.error(
                "is not a sentencepiece model; make one with mt-subword learn"
            ) from None

    def split(self, line: str) -> list[str]:
        # LF is in no line and so in no model, which makes it a safe stand-in.
        pieces = self._processor.encode(line.replace("\t", " ").replace(MARK, "\n"), out_type=str)
        return [piece.replace("\n", _LITERAL) for piece in pieces] if MARK in line else pieces

    def __call__(self, data: bytes) -> bytes:
        """Word by word, since no piece crosses a space and most words have been seen."""
        lines = data.decode().split("\n")[:-1]
        pieces = (map(self._known.__getitem__, line.split(" ")) for line in lines)
        return join_lines(" ".join(filter(None, row)) for row in pieces)


def whole_words(line: str) -> list[str]:
    """Each word as a single piece."""
    return [MARK + word.replace(MARK, _LITERAL) for word in words(line)]


def starts_word(piece: str) -> bool:
    return (len(piece) - len(piece.lstrip(MARK))) % 2 == 1


def join(pieces: Iterable[str]) -> str:
    return undo(join_lines([" ".join(pieces)])).decode()[:-1]


def undo(data: bytes) -> bytes:
    text = _WORD_START.sub("\t", data.decode().replace("\t", " "))
    lines = text.replace(_LITERAL, MARK).replace(" ", "").split("\n")[:-1]
    return join_lines(" ".join(filter(None, line.split("\t"))) for line in lines)


def word_numbers(pieces: list[str]) -> list[int]:
    """For each piece, the place of its word in `join(pieces)`."""
    numbers, done, open_word = [], 0, False
    for piece in pieces:
        if starts_word(piece) and open_word:
            done, open_word = done + 1, False
        open_word |= piece != MARK
        numbers.append(done)
    return [min(number, max(done + open_word - 1, 0)) for number in numbers]
