"""The white space between the tokens of a translation.

Neighbours that are copied keep the bytes that were between them. The rest is spaced as the target
language is.
"""

from mtpipe.system.sentences.items import Token
from mtpipe.system.sentences.records import Prepared
from mtpipe.text.case import has_case
from mtpipe.text.pairs import Pair
from mtpipe.text.quotes import sides_of_quotes
from mtpipe.text.segmenter import has_unspaced
from mtpipe.text.typography import CLOSING, OPENING, Typography

_JOINERS = frozenset("-/")  # each is written both with spaces and without
_DOTS = frozenset(["..", "...", "…"])
_UNCHANGING = _JOINERS | _DOTS | {"[", "]"}  # spaced alike in every language
_SPACED_IN_FRENCH = frozenset(":;?!%")  # with a space of any kind


class Spacer:
    def __init__(self, source: Typography, target: Typography) -> None:
        self._source, self._target = source, target

    def gaps(self, tokens: list[Token], prepared: Prepared) -> list[str]:
        """The gap before each token."""
        texts = [token.text if token.code is None else _spaced_like(token) for token in tokens]
        gaps = self._target.gaps(texts)
        if "-" in texts:
            _close_hyphens(texts, gaps)
        if "'" in texts:
            self._space_apostrophes(texts, gaps)
        if prepared.plain:
            return gaps
        copies = _copies(tokens, prepared)
        unusual = not prepared.text.isprintable()
        binding = [j for j in copies if unusual or tokens[j].code or texts[j][0] in "-/.…'"]
        places = {j for j in copies if j - 1 in copies}.union(binding, (j + 1 for j in binding))
        for j in places - {0, len(tokens)}:
            if texts[j - 1] != OPENING and texts[j] != CLOSING:
                copied = j - 1 in copies, j in copies
                gap = self._from_source(tokens[j - 1], tokens[j], copied, prepared)
                gaps[j] = gaps[j] if gap is None else gap
        for pair in prepared.pairs:
            _space_brackets(pair, tokens, gaps, prepared)
        return gaps

    def _space_apostrophes(self, texts: list[str], gaps: list[str]) -> None:
        words = ['"' if text in (OPENING, CLOSING) else text for text in texts]
        for j, (left, right) in sides_of_quotes(words, self._target.language).items():
            if texts[j] == "'":
                gaps[j] = " " * (j > 0 and not left)
                if j + 1 < len(gaps):
                    gaps[j + 1] = "" if right else self._target.gap("a", texts[j + 1])

    def _from_source(
        self, left: Token, right: Token, copied: tuple[bool, bool], prepared: Prepared
    ) -> str | None:
        """The source's gap, if it holds for these two."""
        if left.sources and right.sources and left.sources[-1] + 1 == right.sources[0]:
            gap = prepared.gap_before(right.sources[0])
            if all(copied) and not gap.strip():
                return None if self._is_source_habit(left, right, gap) else gap
            if _binds(left, right, gap, prepared):
                return gap
        if copied[1] and right.sources[0] > 0 and _follows_any_word(right):
            return " " * prepared.gap_before(right.sources[0]).isspace()
        for side, (token, other) in enumerate([(left, right), (right, left)]):
            if copied[side] and token.text in _JOINERS and _is_wordlike(other):
                if 0 < (at := token.sources[0] + 1 - side) < len(prepared.seen):
                    return " " * bool(prepared.gap_before(at))
        return None

    def _is_source_habit(self, left: Token, right: Token, gap: str) -> bool:
        """As is the space that French sets before a colon. The target has habits of its own."""
        if all(_is_wordlike(token) or token.text in _UNCHANGING for token in (left, right)):
            return False
        usual = self._source.gap(_spaced_like(left), _spaced_like(right))
        return gap == usual or (len(gap) == len(usual) and right.text in _SPACED_IN_FRENCH)


def _space_brackets(pair: Pair, tokens: list[Token], gaps: list[str], prepared: Prepared) -> None:
    """A lone or square bracket with a space inside it is meant so, as in "unbalanced )"."""
    for side, at in enumerate(pair):
        if at is None or prepared.forms[at] not in ("()[]" if None in pair else "[]"):
            continue
        if 0 < at + 1 - side < len(prepared.forms) and prepared.gap_before(at + 1 - side) == " ":
            for j, token in enumerate(tokens):
                if token.kept and at in token.sources and 0 < j + 1 - side < len(gaps):
                    gaps[j + 1 - side] = " "


def _close_hyphens(texts: list[str], gaps: list[str]) -> None:
    """A hyphen has a space on both sides or on neither."""
    for j in range(1, len(texts) - 1):
        if texts[j] == "-" and texts[j - 1].isalnum() and texts[j + 1].isalnum():
            gaps[j] = gaps[j + 1] = gaps[j] and gaps[j + 1]


def _copies(tokens: list[Token], prepared: Prepared) -> set[int]:
    forms, seen, words = prepared.forms, prepared.seen, {*prepared.forms, *prepared.seen}
    return {
        j
        for j, token in enumerate(tokens)
        if token.kept or token.text in words
        for i in token.sources
        if not token.term and (token.kept or token.text == forms[i] or token.text == seen[i])
    }


def _binds(left: Token, right: Token, gap: str, prepared: Prepared) -> bool:
    """A gap beside a translated word holds if it ties a unit to its number, or an item to it."""
    if not (_is_wordlike(left) and _is_wordlike(right)):
        return False
    if gap in ("\xa0", "\u202f"):
        return not has_unspaced(right.text)
    words = [prepared.forms[token.sources[0]] for token in (left, right) if token.code is None]
    return gap == "" and len(words) == 1 and words[0].isalpha() and has_case(words[0])


def _follows_any_word(token: Token) -> bool:
    """As dots do, and an 's that was not translated."""
    return token.text in _DOTS or (token.text[0] == "'" and token.text[1:].islower())


def _is_wordlike(token: Token) -> bool:
    return token.code is not None or any(map(str.isalnum, token.text))


def _spaced_like(token: Token) -> str:
    """An item is spaced as a word or a number is, whatever marks it has."""
    if token.code is None:
        return token.text
    if not token.text[:1].isdecimal():
        return "a"
    return token.text[-1] if has_unspaced(token.text[-1]) else "0"  # 300万
