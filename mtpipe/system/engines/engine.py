"""What mt-translate needs of a translation model, and which model a system folder holds.

An engine sees prepared text only: tokenised, cased and escaped as its training text was. Tags,
case, glossaries and the promise that an item comes out exactly once are the work of the layer
above, which relies on nothing but the links.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mtpipe.neural.extra import require
from mtpipe.system.description import Description

Link = tuple[int, int]  # a source position and a target position, from 0


class Forced(NamedTuple):
    """A source span and the target words wanted for it. An engine is free to ignore this."""

    start: int
    end: int
    words: list[bytes]


class Sentence(NamedTuple):
    words: list[bytes]  # may be none
    forced: Sequence[Forced] = ()  # in order, and never overlapping
    linked: bool = False  # whether links are wanted


class Translation(NamedTuple):
    words: list[bytes]
    links: Sequence[Link] = ()  # a word on either side may have none, or several
    unknown: Sequence[int] = ()  # the source positions of words that the model does not know
    explanation: Any = None  # only from an engine that mtpipe.report has wrapped


class Engine(Protocol):
    batch_bytes: int  # how much source text it likes in one call
    callers: int  # how many threads should call it at once; 1 if it has threads of its own

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        """A translation for each sentence, whatever else is in the batch."""


def load_engine(folder: Path, description: Description, threads: int) -> Engine:
    """Each kind of engine is slow to import, so only the one that is needed is."""
    if description.recipe == "neural":
        from mtpipe.system.engines.neural import NeuralEngine

        return NeuralEngine(folder, threads)
    if description.recipe == "hybrid":
        require("torch", "safetensors")
        from mtpipe.system.engines.hybrid import HybridEngine

        return HybridEngine(folder, description, threads)
    from mtpipe.system.engines.phrase import PhraseEngine

    engine = PhraseEngine(folder, description, threads)
    if description.subwords:
        from mtpipe.system.engines.subword import SubwordEngine

        return SubwordEngine(engine, folder / "subwords.model")
    return engine
