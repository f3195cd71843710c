"""The words of sentences as a network reads them: with their tags, if it has source factors."""

from collections.abc import Sequence

from mtpipe.classes.tagger import ExternalTagger
from mtpipe.errors import UserError
from mtpipe.neural.vocabulary import Vocabulary
from mtpipe.system.engines.engine import Sentence


class Factoring:
    def __init__(self, vocabulary: Vocabulary, tagger: ExternalTagger | None) -> None:
        self._count, self._tagger = len(vocabulary.factors), tagger
        if self._count and not tagger:
            raise UserError("the network reads source factors; build it with SOURCE_TAGGER")

    def __call__(self, sentences: Sequence[Sentence]) -> list[list[bytes]]:
        """The tagger is started once, so give this a whole batch."""
        words = [sentence.words for sentence in sentences]
        if not (self._count and self._tagger):
            return words
        return [list(map(self._token, *pair)) for pair in zip(words, self._tagger(words))]

    def _token(self, word: bytes, tags: list[bytes]) -> bytes:
        if len(tags) != self._count:
            counts = f"writes {len(tags)} tags for a word, and the network reads {self._count}"
            raise UserError(f"the tagger now {counts}; build the system again")
        return b"|".join([word, *tags])
