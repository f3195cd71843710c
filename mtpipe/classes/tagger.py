"""A tagger of the user's own: a shell command that writes a token for each word that it reads.

That token is the word's tag, or its several tags with bars between them, as in `Haus|NN`.
"""

import re
from collections.abc import Sequence

from mtpipe.errors import UserError
from mtpipe.text.escapes import escape
from mtpipe.text.external import Command

Tags = list[bytes]  # of one word

# What a tagger might take for the end of a word, and copy into a tag as the end of that.
_BREAKS = re.compile(r"[\s\x00-\x1f]")
_BAR = escape("|")
_MOST_REMEMBERED = 5000  # sentences, beyond the latest batch


class ExternalTagger:
    def __init__(self, command: str, language: str) -> None:
        self._command = Command("tagger", command, language)
        self._count = 0  # of each word's tags, once the first word has shown it
        # A command may be slow to start, and a sentence is asked for again with each typed letter.
        self._recent: dict[tuple[bytes, ...], list[Tags]] = {}

    def __call__(self, sentences: Sequence[Sequence[bytes]]) -> list[list[Tags]]:
        """The tags of each word. The command is started at most once, and gets no empty line."""
        recent, asked = self._recent, list(map(tuple, sentences))
        new = [words for words in dict.fromkeys(asked) if words and words not in recent]
        answers = self._command.run([" ".join(map(_shown, words)) for words in new])
        found = dict(zip(new, map(self._tags, new, answers)))
        tagged = [found.get(words) or recent.get(words, []) for words in asked]
        # Replaced and never changed, since other threads may be reading it.
        self._recent = (
            found | recent if len(recent) < _MOST_REMEMBERED else dict(zip(asked, tagged))
        )
        return tagged

    def _tags(self, words: Sequence[bytes], answer: str) -> list[Tags]:
        tokens = [token.split(b"|") for token in answer.encode().split()]
        if len(tokens) != len(words):
            counts = f"wrote {len(tokens):,} tokens for {len(words):,} words"
            raise self._error(counts, words, "it must write one for each word, and split none")
        self._count = self._count or len(tokens[0])
        for tags in tokens:
            if len(tags) != self._count or not all(tags):
                remedy = f"every word needs as many tags as the first had ({self._count})"
                raise self._error(f"wrote {b'|'.join(tags).decode()}", words, remedy)
        return tokens

    def _error(self, fault: str, words: Sequence[bytes], remedy: str) -> UserError:
        start = " ".join(map(_shown, words[:8]))[:80]
        return self._command.error(f"{fault} in the line that starts `{start}`; {remedy}")


def _shown(word: bytes) -> str:
    """Only text that was not prepared by us has anything to replace."""
    return _BREAKS.sub("_", word.decode(errors="replace")).replace("|", _BAR)
