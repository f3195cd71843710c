"""The phrase-based decoder as an engine."""

from collections.abc import Sequence
from itertools import product
from pathlib import Path

from mtpipe.decoder.decoder import BLOCK_BYTES, Decoder
from mtpipe.decoder.translations import Phrase, Wanted
from mtpipe.formats.xml_input import MAX_SPAN
from mtpipe.system.description import Description
from mtpipe.system.engines.engine import Link, Sentence, Translation


class PhraseEngine:
    batch_bytes = BLOCK_BYTES

    def __init__(self, folder: Path, description: Description, threads: int) -> None:
        self.callers = threads
        # Only in escaped text can the decoder tell markup from words.
        self._forcing = description.prepare == "standard"
        markup = {"xml_input": "exclusive"} if self._forcing else {}
        self.decoder = Decoder.load(folder / "moses.ini", threads=threads, **markup)

    def translate(self, sentences: Sequence[Sentence]) -> list[Translation]:
        results = self.decoder.translations(self.lines(sentences), Wanted(phrases=True))
        return [translation_of(s, result.phrases[0]) for s, result in zip(sentences, results)]

    def lines(self, sentences: Sequence[Sentence]) -> bytes:
        """The decoder's input, with forced spans in Moses's markup."""
        return b"".join([self._line(sentence) + b"\n" for sentence in sentences])

    def _line(self, sentence: Sentence) -> bytes:
        if not (sentence.forced and self._forcing):
            return b" ".join(sentence.words)
        words = list(sentence.words)
        for start, end, wanted in sentence.forced:
            if end - start <= MAX_SPAN:
                # The last space keeps a backslash from escaping the quotation mark.
                words[start] = b'<x translation="%s "> %s' % (b" ".join(wanted), words[start])
                words[end - 1] += b" </x>"
        return b" ".join(words)


def translation_of(sentence: Sentence, phrases: list[Phrase]) -> Translation:
    words: list[bytes] = []
    links: list[Link] = []
    for phrase in phrases:
        if sentence.linked:
            links += [(phrase.start + i, len(words) + j) for i, j in _links(phrase)]
        words += phrase.words
    return Translation(words, links, [phrase.start for phrase in phrases if phrase.unknown])


def _links(phrase: Phrase) -> list[Link]:
    """Where the table gives none, each word of the phrase is linked to all on the other side."""
    sources, targets = range(phrase.end - phrase.start), range(len(phrase.words))
    given = [(i, j) for i, j in phrase.links if i in sources and j in targets]
    return given if given and not phrase.unknown else list(product(sources, targets))
