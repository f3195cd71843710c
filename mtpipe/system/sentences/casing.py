"""Taking a sentence's case away, as training did, and giving it to the translation."""

from collections.abc import Iterator
from pathlib import Path

from mtpipe.files import TextFile
from mtpipe.system.description import Description
from mtpipe.system.sentences.items import Item, Token
from mtpipe.system.sentences.records import Prepared, Style
from mtpipe.system.spelling import Spelling
from mtpipe.text.case import capitalised, has_case, lower, upper
from mtpipe.text.filters import Memo
from mtpipe.text.language import base_language
from mtpipe.text.pairs import QUOTES
from mtpipe.text.truecaser import Truecaser

_MINOR = frozenset("a an and as at but by for in nor of on or the to with".split())  # English
_HEADINGS = (Style.TITLE, Style.EVERY_WORD)
_STOPS = frozenset(".?!:։。？！")
_IN_A_SENTENCE = frozenset([",", ";", "-", "/", "(", "&", *QUOTES])  # a capital after these tells
_SHORTEST_SHOUT = 3  # letters; OK and PC are just written so

_is_word = Memo[str, bool](lambda token: any(map(str.isalnum, token)))


class Casing:
    def __init__(self, folder: Path, description: Description, spelling: Spelling) -> None:
        self._source, self._target = map(base_language, (description.source, description.target))
        self._lowered = description.case == "lower"
        if self._lowered:
            trained = self._source if description.format > 1 else ""
            self._usual = self._inner = Memo[str, str](lambda word: lower(word, trained))
        else:
            model = Truecaser(TextFile(folder / f"truecase.{description.source}"), self._source)
            encode, decode = spelling.encode, spelling.decode
            self._usual = Memo[str, str](lambda word: decode(model.usual(encode(word))))
            self._inner = Memo[str, str](lambda word: decode(model.inner(encode(word))))

    def target_words(self, words: list[str]) -> list[str]:
        return [lower(word, self._target) for word in words] if self._lowered else words

    def style(self, words: list[str]) -> Style:
        """Only words with case tell, and not where they are guests in a script without it."""
        letters = "".join(filter(str.isalpha, words))
        if not letters or not has_case(letters[len(letters) // 2] + letters[-1]):
            return Style.SENTENCE
        if letters.replace("ß", "").isupper() and all(map(has_case, letters)):
            shouted = (word for word in words if len(word) >= _SHORTEST_SHOUT and word.isupper())
            if any(self._usual[word] != word for word in shouted):
                return Style.CAPITALS
        first = next(word for word in words if word == "" or _is_word[word])
        if first[:1].islower() and has_case(first[0]):
            return Style.FRAGMENT
        return self._heading([word for word in words if word.isalpha()], words[-1])

    def _heading(self, words: list[str], last: str) -> Style:
        if any(len(word) > 3 and not word[0].isupper() and word != "with" for word in words):
            return Style.SENTENCE
        telling = sum(word.istitle() and self._usual[word].islower() for word in words[1:])
        # Elsewhere one such word may be a noun, as in "Guten Morgen".
        if telling < (1 if self._source == "en" and last not in ".!?" else 2):
            return Style.SENTENCE
        return Style.TITLE if any(map(str.islower, words)) else Style.EVERY_WORD

    def seen(self, forms: list[str], items: list[Item], style: Style) -> list[str]:
        """The words in the case that the tables have them in."""
        if style is Style.CAPITALS:
            return [self._unshouted(form) for form in forms]
        if style in _HEADINGS:
            return [(self._inner if _shouts(form) else self._usual)[form] for form in forms]
        seen = list(map(self._inner.__getitem__, forms))
        for position in _starts(forms, items):
            seen[position] = self._usual[forms[position]]
        return seen

    def _unshouted(self, word: str) -> str:
        return (
            usual
            if (usual := self._usual[word]) != word
            else self._usual[lower(word, self._source)]
        )

    def restore(self, tokens: list[Token], prepared: Prepared) -> None:
        style, language = prepared.style, self._target
        if style is Style.CAPITALS:
            for token in tokens:
                token.text = upper(token.text, language) if _is_free(token) else token.text
            return
        if prepared.forms != prepared.seen:
            self._as_in_source(tokens, prepared)
        if style in _HEADINGS and language == "en":  # only English has such headings
            minor = _MINOR if style is Style.TITLE else ()
            for token in tokens:
                if token.text not in minor and token.text[:1] != "'":
                    self._capitalise(token)
        for position in _openings(tokens, prepared):
            self._capitalise(tokens[position])

    def _as_in_source(self, tokens: list[Token], prepared: Prepared) -> None:
        """A word that was in capitals is so again, and a copied one keeps the capitals it had."""
        forms, seen = prepared.forms, prepared.seen
        for token in tokens:
            for i in token.sources:
                if forms[i] != seen[i] and not token.kept:
                    if _shouts(forms[i]) and len(forms[i]) >= _SHORTEST_SHOUT:
                        token.text = upper(token.text, self._target)
                    elif token.text == seen[i] and self._is_telling(i, prepared):
                        token.text = forms[i]

    def _is_telling(self, position: int, prepared: Prepared) -> bool:
        if self._lowered or not prepared.forms[position].istitle():
            return True
        return (
            prepared.style not in _HEADINGS
            and position > 0
            and _is_word[prepared.forms[position - 1]]
        )

    def _capitalise(self, token: Token) -> None:
        if _is_free(token):
            token.text = capitalised(token.text, self._target)


def _is_free(token: Token) -> bool:
    return token.term or not token.kept


def _shouts(word: str) -> bool:
    return len(word) > 1 and word.isupper()


def _starts(forms: list[str], items: list[Item]) -> Iterator[int]:
    """Where a capital may say nothing about the word: after a stop, a symbol or an item."""
    carried = {item.end - 1 for item in items}
    starting = True
    for position, form in enumerate(forms):
        if _is_word[form]:
            if starting:
                yield position
            starting = position in carried and starting
        elif form not in _IN_A_SENTENCE:
            starting = True


def _openings(tokens: list[Token], prepared: Prepared) -> Iterator[int]:
    """The words of the translation that begin a sentence."""
    forms, seen = prepared.forms, prepared.seen
    due, ended = prepared.style is not Style.FRAGMENT, ""
    for position, token in enumerate(tokens):
        if _is_word[token.text] or token.code:
            if due:
                yield position
            due, ended = False, ""
        elif token.text == ",":
            due = due and not ended
        elif token.text in _STOPS:
            due, ended = token.text != ":", token.text
        elif token.text in "“”" and ended:  # as in: "Why?" he said. But: He said: "Go."
            due = token.text == "“" or ended == "."
        if (token.code or not _is_word[token.text]) and token.sources:
            after = token.sources[-1] + 1  # a sentence began there, if we took its capital away
            if after < len(forms) and forms[after] != seen[after] and forms[after].istitle():
                due = due or (prepared.style not in _HEADINGS and token.text not in _IN_A_SENTENCE)
