"""How a language sets its words and marks: the gaps between them, and its quotation marks.

A system learns these from the target side of its corpus. For what the corpus does not show, the
detokeniser's rules and the usual marks of the language stand in.

A gap is looked up by the *edges* of the two tokens: a mark stands for itself, and a letter for its
kind of script. A word has an entry of its own where it breaks the rule, as a Thai conjunction
does, which follows a space though most words do not.
"""

import json
import re
import unicodedata
from functools import partial
from operator import getitem
from typing import NamedTuple

from mtpipe.files import TextFile
from mtpipe.text.detokenizer import UNSPACED_LANGUAGES, Detokenizer
from mtpipe.text.filters import Memo
from mtpipe.text.language import base_language
from mtpipe.text.pairs import QUOTES
from mtpipe.text.protected import is_protected
from mtpipe.text.segmenter import has_unspaced

OPENING, CLOSING = "“", "”"  # stand for any quotation mark
STRAIGHT = '"', '"'
Marks = tuple[str, str]  # with any space that goes inside them

_WIDE = re.compile("[、。，：；！？（）]")  # these have their space built in
_NARROW = str.maketrans("、。，．：；！？（）［］｛｝《》", ",.,.:;!?()[]{}“”")
_USUAL_MARKS = {
    ("„", "“"): "bg cs de et hsb is ka lt mk sk sl sr",
    ("„", "”"): "bs hr hu pl ro",
    ("«", "»"): "am be ca el eu fa hy it kk ky mn nb nn no ru sq ti uk",
    ("«\xa0", "\xa0»"): "fr",
    ("”", "”"): "fi sv",
    ("「", "」"): "ja yue",
    STRAIGHT: "ar he ur",
}
_INNER_MARKS = {
    "„“": "‚‘",
    "„”": "«»",
    "«»": "“”",
    "「」": "『』",
    "””": "’’",
    '""': "''",
    "''": '""',
}


class Habits(NamedTuple):
    """What is learned. A system keeps it as JSON."""

    gaps: dict[str, str]  # by two edges, or a word and an edge, with a space between them
    quotes: list[Marks]  # the commonest first
    marks: dict[
        str, str
    ]  # how it writes the apostrophe, and after its own letters the comma and so on

    def dumps(self) -> str:
        return json.dumps(self._asdict(), ensure_ascii=False, indent=0, sort_keys=True)


def read_habits(file: TextFile) -> Habits:
    try:
        gaps, quotes, marks = Habits(**json.loads("\n".join(file.lines())))
        return Habits(dict(gaps), [(a + "", b + "") for a, b in quotes], dict(marks))
    except (ValueError, TypeError):
        raise file.error("is damaged; build the system again") from None


class Typography:
    def __init__(self, language: str, habits: Habits | None = None) -> None:
        self.language = base_language(language)
        self._gaps, self._quotes, self.marks = habits or Habits({}, [], {})
        self._detokenize = Detokenizer(language, escaped=False)
        self.after_sentence = "" if self.language in UNSPACED_LANGUAGES else " "
        # Few tokens have entries of their own, so most share a row and a column of one small table.
        lefts, rights = ({key.split(" ")[side] for key in self._gaps} for side in (0, -1))
        table = Memo[str, Memo[str, str]](lambda left: Memo(partial(self._gap, left)))
        self._row = Memo[str, Memo[str, str]](lambda t: table[t if t in lefts else end_of(t)])
        self._column = Memo[str, str](lambda t: t if t in rights else start_of(t))

    def gap(self, left: str, right: str) -> str:
        """The white space between two tokens."""
        return self._row[left][self._column[right]]

    def gaps(self, tokens: list[str]) -> list[str]:
        """The white space before each token."""
        rows, columns = (
            map(self._row.__getitem__, tokens),
            map(self._column.__getitem__, tokens[1:]),
        )
        return ["", *map(getitem, rows, columns)]

    def _gap(self, left: str, right: str) -> str:
        end, start = end_of(left), start_of(right)
        if (
            left == OPENING
            or right == CLOSING
            or (not self.after_sentence and _WIDE.search(end + start))
        ):
            return ""
        for key in (f"{end} {right}", f"{left} {start}", f"{end} {start}"):
            if key in self._gaps:
                return self._gaps[key]
        tokens = f"{end} {start}".replace(OPENING, "(").replace(CLOSING, ")")
        return " " * (b" " in self._detokenize(tokens.encode(errors="replace")))

    def quotes(self, source: str, inner: bool) -> Marks:
        """The marks for a quotation that had `source`.

        Straight marks stay straight where the corpus mostly has such, or does not tell.
        """
        if source in QUOTES and not self._quotes:
            return source, source
        usual = [marks for marks, own in _USUAL_MARKS.items() if self.language in own.split()]
        if source in QUOTES and self._quotes[0][0] in QUOTES:
            marks = (source, source) if (source, source) in self._quotes else STRAIGHT
        else:
            typographic = [marks for marks in self._quotes if marks[0][0] not in "\"'‘‚"]
            marks = [*typographic, *usual, (OPENING, CLOSING)][0]
        nested = _INNER_MARKS.get(marks[0].strip() + marks[1].strip(), "‘’")
        return (nested[0], nested[1]) if inner else marks

    def mark(self, source: str) -> str:
        """A wide mark has its space built in, which only an unspaced language wants."""
        return source.translate(_NARROW) if self.after_sentence else source


def _kind(character: str) -> str:
    """A character that stands for all that are spaced alike; empty for a mark."""
    if character.isdecimal():
        return "0"
    if unicodedata.category(character)[0] not in "LM":
        return ""
    if has_unspaced(character):
        return "字"
    return "a" if character < "\u0370" else "я"


def _edge(side: int, token: str) -> str:
    """A mark that is part of a word, as in l' or 's, is told from one that stands alone."""
    if (token.isalpha() and token[side] < "\u0370") or is_protected(token):
        return "a"
    if not (kinds := [kind for kind in map(_kinds.__getitem__, token) if kind]):
        return token[:3]
    if _kinds[token[side]]:
        return "字" if "字" in kinds else kinds[side]
    return "a" + token[-1] if side else token[0] + "a"


_kinds = Memo(_kind)
start_of, end_of = partial(_edge, 0), partial(_edge, -1)
