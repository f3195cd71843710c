"""Taking a sentence's case away, as training did, and giving it to the translation."""

from collections.abc import Container, Iterator
from itertools import compress, count
from operator import ne
from pathlib import Path

from mtpipe.files import TextFile
from mtpipe.system.description import Description
from mtpipe.system.markup.literals import is_term
from mtpipe.system.sentences.items import Item, Token
from mtpipe.system.sentences.records import Prepared, Style
from mtpipe.system.spelling import Spelling
from mtpipe.text.case import capitalised, has_case, lower, upper
from mtpipe.text.filters import Memo
from mtpipe.text.language import base_language, is_caseless
from mtpipe.text.pairs import QUOTES
from mtpipe.text.truecaser import Truecaser

_MINOR = frozenset("a an and as at but by for in nor of on or the to with".split())  # English
_CAPITAL_NOUNS = ("de", "lb")
_HEADINGS = (Style.TITLE, Style.EVERY_WORD)
_STOPS = frozenset(".?!։。？！")
_IN_A_SENTENCE = frozenset([",", ";", "-", "/", "(", "&", *QUOTES])  # a capital after these tells
_LONGEST_ACRONYM = 5
_SHORTEST_SHOUT = 3  # letters; OK and PC are just written so

_is_word = Memo[str, bool](lambda token: any(map(str.isalnum, token)))
_may_end = Memo[str, bool](lambda token: not (_is_word[token] or token in _IN_A_SENTENCE))


class Casing:
    def __init__(self, folder: Path, description: Description, spelling: Spelling) -> None:
        self._source, self._target = map(base_language, (description.source, description.target))
        # English gives a capital to all that these languages do, and to more besides.
        self._fewer_capitals = self._source == "en" and self._target not in ("en", *_CAPITAL_NOUNS)
        self._caseless = is_caseless(description.target)
        self.lowered = description.case == "lower"
        if self.lowered:
            trained = self._source if description.format > 1 else ""
            self._usual = self._inner = Memo[str, str](lambda word: lower(word, trained))
        else:
            model = Truecaser(TextFile(folder / f"truecase.{description.source}"), self._source)
            encode, decode = spelling.encode, spelling.decode
            self._usual = Memo[str, str](lambda word: decode(model.usual(encode(word))))
            self._inner = Memo[str, str](lambda word: decode(model.inner(encode(word))))

    def target_words(self, words: list[str]) -> list[str]:
        return [lower(word, self._target) for word in words] if self.lowered else words

    def style(self, words: list[str]) -> Style:
        """Only words with case tell, and not where they are guests in a script without it."""
        if words and words[0].istitle() and any(map(_is_long_and_lower, words)):
            return Style.SENTENCE
        letters = "".join(filter(str.isalpha, "".join(words)))
        if not letters or not has_case(letters[len(letters) // 2] + letters[-1]):
            return Style.SENTENCE
        if letters.replace("ß", "").isupper() and all(map(has_case, letters)):
            shouted = (word for word in words if len(word) >= _SHORTEST_SHOUT and word.isupper())
            if any(self._usual[word] != word for word in shouted):
                return Style.CAPITALS
        first = next(word for word in words if word == "" or _is_word[word])
        if first.islower() and has_case(first[:1]):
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

    def seen(self, forms: list[str], items: list[Item], style: Style, plain: bool) -> list[str]:
        """The words in the case that the tables have them in."""
        if style is Style.CAPITALS:
            seen = [self._unshouted(form) for form in forms]
        elif style in _HEADINGS:
            seen = [(self._inner if _shouts(form) else self._usual)[form] for form in forms]
        else:
            seen = list(map(self._inner.__getitem__, forms))
            for position in (0,) if plain and forms else _starts(forms, items):
                seen[position] = self._usual[forms[position]]
        for start, end, _, code in items:
            seen[start:end] = (seen if is_term(code) else forms)[start:end]
        return seen

    def _unshouted(self, word: str) -> str:
        usual = self._usual[word]
        return usual if usual != word else self._usual[lower(word, self._source)]

    def restore(self, tokens: list[Token], prepared: Prepared) -> None:
        style, language = prepared.style, self._target
        if self._caseless:
            self._as_guests(tokens, prepared)
            return
        if style is Style.CAPITALS:
            for token in tokens:
                token.text = upper(token.text, language) if _is_free(token) else token.text
            return
        if self._source == "en" and language not in _CAPITAL_NOUNS and _is_lower_label(prepared):
            self._as_label(tokens)
        self._word_by_word(tokens, prepared)
        if style in _HEADINGS and language == "en":  # only English has such headings
            self._as_heading(tokens, _MINOR if style is Style.TITLE else ())
        for position in _openings(tokens, prepared):
            self._capitalise(tokens[position])

    def _word_by_word(self, tokens: list[Token], prepared: Prepared) -> None:
        nameless = self._fewer_capitals and not any(map(str.istitle, prepared.seen))
        changed = set(compress(count(), map(ne, prepared.forms, prepared.seen)))
        for token in tokens:
            if not changed.isdisjoint(token.sources) and not token.kept:
                self._as_in_source(token, min(changed.intersection(token.sources)), prepared)
            elif token.text.isupper() and not token.kept and len(token.sources) == 1:
                self._lower_voice(token, prepared.forms[token.sources[0]])
            elif nameless and token.text.istitle() and not token.kept and token.sources:
                # The table's word began a line of the corpus. It gets its capital back if it must.
                if all(prepared.forms[i].islower() for i in token.sources):
                    token.text = lower(token.text, self._target)

    def _as_label(self, tokens: list[Token]) -> None:
        """Tables learn capitals from words that open labels, but this one has no name in it."""
        for token in tokens:
            if token.text.istitle() and token.sources and not token.kept:
                token.text = lower(token.text, self._target)

    def _as_heading(self, tokens: list[Token], minor: Container[str]) -> None:
        for token in tokens:
            if token.text not in minor and token.text[:1] != "'":
                self._capitalise(token)

    def _as_in_source(self, token: Token, position: int, prepared: Prepared) -> None:
        """Undo in the translation of a word what was done to the word's case."""
        form, seen = prepared.forms[position], prepared.seen[position]
        if _shouts(form) and len(form) >= _SHORTEST_SHOUT:
            token.text = self._shouted(token.text, form)
        elif token.text == seen:
            # A short word with a capital, such as "In", may be alike in two languages by chance.
            by_chance = len(form) <= 3 and form.istitle() and seen.islower()
            token.text = seen if by_chance else form
        elif _shouts(seen) and _shouts(token.text):
            token.text = self._quiet(token.text)
        elif token.text.isupper():
            self._lower_voice(token, form)

    def _shouted(self, word: str, form: str) -> str:
        """Of a compound that holds the source's word, as HTML-Dokument does, only that part."""
        parts = word.split("-")
        own = [form if part.lower() == form.lower() else part for part in parts]
        return "-".join(own) if form in own else upper(word, self._target)

    def _lower_voice(self, token: Token, form: str) -> None:
        """Tables learn capitals from lines such as "Usage: cp SOURCE". Acronyms are shorter."""
        if form.isalpha() and has_case(form) and not form.isupper():
            longest = 3 if self._usual[form].islower() else _LONGEST_ACRONYM  # a name may have one
            if form.lower() == token.text.lower() and (len(form) > 3 or form.istitle()):
                token.text = form
            elif len(token.text) > longest and token.text.isalpha():
                token.text = self._quiet(token.text)

    def _quiet(self, word: str) -> str:
        """Such words are nouns, which some languages write with a capital."""
        word = lower(word, self._target)
        return capitalised(word, self._target) if self._target in _CAPITAL_NOUNS else word

    def _as_guests(self, tokens: list[Token], prepared: Prepared) -> None:
        """In a language without case, a word that has some is spelled as in the source."""
        for token in tokens:
            for i in () if token.kept else token.sources:
                if prepared.forms[i].lower() == token.text.lower():
                    token.text = prepared.forms[i]
                elif token.text.isupper():
                    self._lower_voice(token, prepared.forms[i])

    def _capitalise(self, token: Token) -> None:
        if _is_free(token):
            token.text = capitalised(token.text, self._target)


def _is_lower_label(label: Prepared) -> bool:
    return label.text[-1] not in _STOPS and "".join(label.seen).islower()


def _is_long_and_lower(word: str) -> bool:
    return len(word) > 4 and word.islower()


def _is_free(token: Token) -> bool:
    return token.term or not token.kept


def _shouts(word: str) -> bool:
    return len(word) > 1 and word.isupper()


def _starts(forms: list[str], items: list[Item]) -> Iterator[int]:
    """Where a capital may say nothing about the word: after a stop, a symbol or a leading item."""
    ends = {item.start: item.end for item in items}
    for position in [-1, *compress(count(), map(_may_end.__getitem__, forms))]:
        position += 1
        while position < len(forms) and not _is_word[forms[position]] and position not in ends:
            if _may_end[forms[position]]:
                break  # that has its own turn
            position += 1
        if position < len(forms):
            yield position
        if ends.get(position, len(forms)) < len(forms):
            yield ends[position]


def _openings(tokens: list[Token], prepared: Prepared) -> Iterator[int]:
    """The words of the translation that begin a sentence."""
    due = prepared.style is not Style.FRAGMENT
    for position, token in enumerate(tokens):
        if token.code is None and (token.text.isalpha() or _is_word[token.text]):
            if due:
                yield position
            if prepared.plain:
                return
            due = False
        elif token.text == "," and position:
            due = False
        elif token.code or _may_end[token.text] and token.text not in "“”":
            due = _ends_sentence(token, prepared) or (due and token.code is None)


def _ends_sentence(token: Token, prepared: Prepared) -> bool:
    """It does if a sentence began after its source, as a capital or our taking one away shows."""
    forms, seen = prepared.forms, prepared.seen
    stop = token.text in _STOPS and token.code is None
    after = range(token.sources[-1] + 1, len(forms)) if token.sources else ()
    if (word := next((i for i in after[:4] if _is_word[forms[i]]), None)) is None:
        return stop
    lowered = forms[word] != seen[word] and forms[word].istitle()
    quoted = token.text == ":" and forms[word - 1] in QUOTES
    if stop or quoted:
        return not forms[word][0].islower()
    return lowered and prepared.style not in _HEADINGS
