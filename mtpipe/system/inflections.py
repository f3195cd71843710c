"""The forms of a word, by Snowball's stemmers, and the form that a term's translation needs."""

import os.path
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache

import regex

from mtpipe.system.memory.recall import Machine
from mtpipe.text.case import capitalised
from mtpipe.text.filters import Memo

_LONGEST_ENDING = 3  # letters; stemmers also take off longer ones, which make other words
_AGGLUTINATING = frozenset("et eu fi hu ta tr".split())  # where long endings are the rule
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*")


@cache
def stemmer_of(language: str) -> Callable[[str], str] | None:
    import Stemmer

    try:
        stemmer = Stemmer.Stemmer({"nb": "no", "nn": "no"}.get(language, language), 0)
    except KeyError:
        return None
    return Memo[str, str](stemmer.stemWord).__getitem__


def is_form(word: str, of: str, language: str) -> bool:
    """Both are in lower case. Without a stemmer, only their last letters may differ."""
    if word == of:
        return True
    if stem := stemmer_of(language):
        shared = len(stem(of)) if stem(word) == stem(of) else 0
        shared = shared and max(shared, len(os.path.commonprefix([word, of])))
    elif (shared := len(os.path.commonprefix([word, of]))) < max(4, len(of) - 1):
        return False
    short = language in _AGGLUTINATING or max(len(word), len(of)) - shared <= _LONGEST_ENDING
    return shared >= 3 and short


class Inflector:
    """It writes no form that the system's corpus lacks."""

    def __init__(
        self,
        language: str,
        translate: Callable[[str], Machine],
        alternatives: Callable[[str], list[str]],
        is_known: Callable[[str], bool],
    ) -> None:
        self._language, self._is_known = language, is_known
        self._translate = lru_cache(64)(translate)
        self._alternatives = lru_cache(4096)(alternatives)

    def in_context(self, text: str, found: str, target: str) -> list[str]:
        """The forms of the target that the engine, left to itself, has for these words."""
        made, words = self._translate(text), set(_words(found.lower()))
        linked = {other.lower() for word, other in made.links if word.lower() in words}
        written = "".join(piece if isinstance(piece, str) else " " for piece in made.segment)
        forms = self._forms(target, written)
        return [form for form in forms if not linked.isdisjoint(_words(form.lower()))]

    def alone(self, found: str, source: str, target: str) -> str | None:
        """For an inflected source: a form among its translations, or one that is like theirs."""
        texts = self._alternatives(found)
        forms = [form for text in texts for form in self._forms(target, text)]
        forms += self._by_analogy(self._alternatives(source)[:3], texts[:3], target)
        return next(iter(forms), None)

    def _forms(self, target: str, text: str) -> Iterator[str]:
        """Each keeps the target's own capitals and marks."""
        wanted, words = _words(target), _words(text)
        for start in range(len(words) - len(wanted) + 1 if wanted else 0):
            pairs = list(zip(words[start:], wanted))
            if all(is_form(word.lower(), own.lower(), self._language) for word, own in pairs):
                yield _with_words(target, [self._cased(*pair) for pair in pairs])

    def _cased(self, word: str, like: str) -> str:
        shared = len(os.path.commonprefix([word.lower(), like.lower()]))
        form = like[:shared] + word[shared:].lower()
        return capitalised(form, self._language) if like[0].isupper() else form

    def _by_analogy(self, plain: list[str], inflected: list[str], target: str) -> Iterator[str]:
        """If the engine has dog and dogs, hound becomes hounds."""
        *first, last = _words(target) or [""]
        for one in (own.lower() for text in plain for own in _words(text)[-1:]):
            for other in (own.lower() for text in inflected for own in _words(text)[-1:]):
                shared = len(os.path.commonprefix([one, other]))
                form = last.removesuffix(one[shared:]) + other[shared:]
                if one != other and is_form(other, one, self._language):
                    if is_form(form.lower(), last.lower(), self._language) and self._is_known(form):
                        yield _with_words(target, [*first, form])


def _words(text: str) -> list[str]:
    return list(_WORD.findall(text))


def _with_words(text: str, words: Sequence[str]) -> str:
    left = iter(words)
    return str(_WORD.sub(lambda _: next(left), text))
