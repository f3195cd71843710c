"""`mtpipe.LanguageModel`: the calls of the kenlm package, for every format that we read."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from mtpipe.errors import strings
from mtpipe.files import StrPath, TextFile, output
from mtpipe.formats.lm.layout import UNKNOWN_WORD
from mtpipe.lm.batch import score_sentences, score_tokens
from mtpipe.lm.compact import compact_from_probing
from mtpipe.lm.model import from_binary, load
from mtpipe.lm.settings import LmSettings
from mtpipe.lm.writing import as_probing, estimate
from mtpipe.memory import default_budget
from mtpipe.parallel import ordered_map, usable_cores
from mtpipe.ragged import Array
from mtpipe.vocabulary import as_array, count_lines

_BATCH = 2000  # sentences
_CHANGED = b"\r\v\f\0"
_PLAIN = bytes.maketrans(b"\n" + _CHANGED, b"    \xff")


class LanguageModel:
    """An n-gram model: an ARPA file, any of KenLM's binaries, or a compact one.

    Sentences are tokenised text, and scores are base-10 logarithms. Threads may share it.
    """

    def __init__(self, path: StrPath) -> None:
        self._model = load(path, usable_cores())

    @classmethod
    def load(cls, path: StrPath) -> "LanguageModel":
        return cls(path)

    @classmethod
    def train(
        cls, text: Iterable[str] | StrPath, threads: int | None = None, **settings: Any
    ) -> "LanguageModel":
        """Estimate a model from sentences, or from a file of them. Takes `order` and `prune`."""
        blocks: Iterable[bytes]
        if isinstance(text, str | os.PathLike):
            blocks, name = (block.data for block in TextFile(text).blocks()), os.fspath(text)
        else:
            blocks, name = map(_lines, _batches(strings(text, "text"))), "text"
        chosen, threads = LmSettings(**settings), threads or usable_cores()
        with estimate(blocks, name, chosen, default_budget(), threads) as trained:
            binary = np.concatenate(as_probing(trained))
        model = cls.__new__(cls)
        model._model = from_binary(binary.data, name)
        return model

    def save(self, path: StrPath, compact: bool = False) -> None:
        """Write the model's binary, or the smaller one of `mt-lm compile --compact`."""
        model = self._model
        pieces = compact_from_probing(model, "the model", default_budget()) if compact else None
        with output(path) as stream:
            stream.writelines(pieces or [model.data.data])

    def __getstate__(self) -> bytes:
        return self._model.data.tobytes()

    def __setstate__(self, binary: bytes) -> None:
        self._model = from_binary(memoryview(binary), "the model")

    @property
    def order(self) -> int:
        return self._model.order

    def __contains__(self, word: str) -> bool:
        tokens = score_tokens(self._model, _text(word), False, False).values["word"].tolist()
        return len(tokens) == 2 and tokens[1] != UNKNOWN_WORD

    def score(self, sentence: str | bytes, bos: bool = True, eos: bool = True) -> float:
        """The probability of the sentence and, with `eos`, of its end; with `bos`, after <s>."""
        return float(score_sentences(self._model, _text(sentence), bool(bos), bool(eos))[0])

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[tuple[float, int, bool]]:
        """For each token: its probability, the length of the n-gram used, and if it is unknown."""
        tokens = score_tokens(self._model, _text(sentence), bool(bos), bool(eos)).values[1:]
        return (
            (probability, length, word == UNKNOWN_WORD)
            for word, probability, length in tokens.tolist()
        )

    def perplexity(self, sentence: str | bytes) -> float:
        return 10.0 ** (-self.score(sentence) / (len(_text(sentence).tobytes().split()) + 1))

    def scores(
        self,
        sentences: Iterable[str],
        bos: bool = True,
        eos: bool = True,
        threads: int | None = None,
    ) -> Array:
        """An array with the `score` of each sentence. This is much faster than a loop."""
        listed = strings(sentences, "sentences")

        def totals(batch: list[str]) -> Array:
            return score_sentences(self._model, as_array(_lines(batch)), bool(bos), bool(eos))

        threads = min(threads or usable_cores(), len(listed) // _BATCH + 1)
        return np.concatenate([[], *ordered_map(totals, _batches(listed), threads)])


def _batches(sentences: list[str]) -> Iterator[list[str]]:
    return (sentences[at : at + _BATCH] for at in range(0, len(sentences), _BATCH))


def _text(sentence: str | bytes) -> Array:
    if isinstance(sentence, bytes):
        sentence = sentence.decode(errors="surrogateescape")
    if not isinstance(sentence, str):
        raise TypeError(f"the sentence is {type(sentence).__name__}, not a string")
    return as_array(_line(sentence))


def _line(sentence: str) -> bytes:
    """kenlm splits words at any ASCII white space, and cannot spell one with a NUL."""
    return sentence.encode(errors="surrogateescape").translate(_PLAIN) + b"\n"


def _lines(sentences: list[str]) -> bytes:
    """The `_line` of each, all at once unless some need more than a line end."""
    lines = "\n".join([*sentences, ""]).encode(errors="surrogateescape")
    if count_lines(lines) > len(sentences) or any(byte in lines for byte in _CHANGED):
        return b"".join(map(_line, sentences))
    return lines
