"""Mending what a model of words gets wrong in raw text, step by step."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import compress, count

from mtpipe.documents.segments import LETTER
from mtpipe.system.sentences.casing import Casing
from mtpipe.system.sentences.copies import keep_unknown, lost_names
from mtpipe.system.sentences.items import Token, settled
from mtpipe.system.sentences.locales import conventions
from mtpipe.system.sentences.numbers import digits, with_numbers
from mtpipe.system.sentences.punctuation import keep_dashes, keep_ending, without_strays
from mtpipe.system.sentences.quotations import is_mark, paired
from mtpipe.system.sentences.records import Prepared
from mtpipe.system.sentences.units import Units
from mtpipe.text.filters import Memo
from mtpipe.text.language import base_language
from mtpipe.text.protected import is_protected
from mtpipe.text.typography import Typography

_DIGIT = re.compile(r"\d")
_protected = Memo(is_protected)


class Reviser:
    def __init__(
        self,
        languages: tuple[str, str],
        casing: Casing | None,
        typography: Typography,
        alone: Callable[[str], str],
    ) -> None:
        self._languages, self._casing = languages, casing
        self._names_inflect = base_language(languages[0]) != "en"
        self._lowered = casing is not None and casing.lowered
        self._typography, self._alone = typography, alone

    def revised(self, tokens: list[Token], prepared: Prepared, unknown: set[int]) -> list[Token]:
        if not prepared.seen:  # the sentence has only characters that the normal form drops
            return [Token(prepared.text, [], kept=True)]
        if _is_hole(tokens, prepared):
            tokens, unknown = _copy(prepared), set(range(len(prepared.seen)))
        others = [token for token in tokens if not (token.text.isalpha() or token.text in ",.")]
        for token in others:  # placeholders and tags that the model made up
            if _protected[token.text] and not token.kept and token.text not in prepared.seen:
                tokens.remove(token)
        if unknown:
            tokens = keep_unknown(tokens, prepared, unknown, self._names_inflect)
        tokens = self._with_quantities(tokens, prepared)
        if names := lost_names(tokens, prepared, self._alone, self._lowered):
            tokens = settled(names, tokens, prepared.seen)
        if prepared.pairs or any(is_mark(token.text) for token in others):
            tokens = paired(tokens, prepared, self._typography)
        tokens = keep_ending(without_strays(tokens, prepared), prepared, self._typography)
        keep_dashes(tokens, prepared)
        if self._casing:
            self._casing.restore(tokens, prepared)
        return tokens

    def _with_quantities(self, tokens: list[Token], prepared: Prepared) -> list[Token]:
        words, numbers = prepared.seen, []
        if prepared.items or _DIGIT.search(prepared.text):
            numbers = list(compress(count(), map(digits, words)))
            done = {i for token in tokens if token.kept for i in token.sources}
            if self._units:
                done.update(at for at in numbers if self._units.names_month(tokens, words, at))
            tokens = with_numbers(tokens, words, [i for i in numbers if i not in done], self._alone)
        if self._units:
            self._units.keep(tokens, words, numbers)
        return tokens

    @cached_property
    def _units(self) -> Units | None:
        source, target = map(conventions, self._languages)
        return Units(source, target) if source and target else None


def _is_hole(tokens: list[Token], prepared: Prepared) -> bool:
    """Whether the source had no words to translate, or the translation has none."""
    if not (LETTER.search(prepared.text) or any(token.term for token in tokens)):
        return True
    return not any(token.kept or token.text[:1].isalnum() for token in tokens)


def _copy(prepared: Prepared) -> list[Token]:
    tokens = [Token(word, [i]) for i, word in enumerate(prepared.seen)]
    return settled(prepared.items, tokens, prepared.seen)
