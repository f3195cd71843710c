"""How a language sets its words and marks: the gaps between them, and its quotation marks.

A system learns these from the target side of its corpus. For what the corpus does not show, the
detokeniser's rules and the usual marks of the language stand in.

A gap is looked up by the *edges* of the two tokens: a mark stands for itself, and a letter for its
kind of script. A word has an entry of its own where it breaks the rule, as a Thai conjunction
does, which follows a space though most words do not.
"""

import json
import unicodedata
from itertools import chain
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
    apostrophe: str = "'"

    def dumps(self) -> str:
        return json.dumps(self._asdict(), ensure_ascii=False, indent=0, sort_keys=True)


def read_habits(file: TextFile) -> Habits:
    try:
        gaps, quotes, apostrophe = Habits(**json.loads("\n".join(file.lines())))
        return Habits(dict(gaps), [(a + "", b + "") for a, b in quotes], apostrophe + "")
    except (ValueError, TypeError):
        raise file.error("is damaged; build the system again") from None


class Typography:
    def __init__(self, language: str, habits: Habits | None = None) -> None:
        self.language = base_language(language)
        self._gaps, self._quotes, self.apostrophe = habits or Habits({}, [])
        self._detokenize = Detokenizer(language, escaped=False)
        self._rules = Memo(self._gap_by_rule)
        self.after_sentence = "" if self.language in UNSPACED_LANGUAGES else " "

    def gap(self, left: str, right: str) -> str:
        """The white space between two tokens."""
        if left == OPENING or right == CLOSING:
            return ""
        end, start, gaps = ends[left], starts[right], self._gaps
        gap = gaps.get(f"{end} {right}")
        if gap is None and (gap := gaps.get(f"{left} {start}")) is None:
            return self._rules[f"{end} {start}"]
        return gap

    def _gap_by_rule(self, edges: str) -> str:
        if edges in self._gaps:
            return self._gaps[edges]
        tokens = edges.replace(OPENING, "(").replace(CLOSING, ")")
        return " " * (b" " in self._detokenize(tokens.encode(errors="replace")))

    def quotes(self, source: str, inner: bool) -> Marks:
        """The marks for a quotation that had `source`. Straight ones stay, unless they are rare."""
        usual = (marks for marks, own in _USUAL_MARKS.items() if self.language in own.split())
        typographic = [m for m in self._quotes if m[0] not in QUOTES and m[0] not in "‘‚"]
        marks = next(chain(typographic, usual, [(OPENING, CLOSING)]))
        if source in QUOTES and not self._quotes:
            return source, source
        if source in QUOTES and self._quotes[0][0] in QUOTES:
            marks = self._quotes[0]
        if inner:
            nested = _INNER_MARKS.get(marks[0].strip() + marks[1].strip(), "‘’")
            return nested[0], nested[1]
        return marks

    def mark(self, source: str) -> str:
        """A wide mark has its space built in, which only an unspaced language wants."""
        return (
            unicodedata.normalize("NFKC", source)
            if self.after_sentence and source >= "\uff00"
            else source
        )


def _kind(character: str) -> str:
    """A character that stands for all that are spaced alike; empty for a mark."""
    if character.isdecimal():
        return "0"
    if unicodedata.category(character)[0] not in "LM":
        return ""
    if has_unspaced(character):
        return "字"
    return "a" if character < "\u0370" else "я"


def _edge(token: str, side: int) -> str:
    """A mark that is part of a word, as in l' or 's, is told from one that stands alone."""
    if is_protected(token):
        return "a"
    if not (kinds := [kind for kind in map(_kind, token) if kind]):
        return token[:3]
    if _kind(token[side]):
        return "字" if "字" in kinds else kinds[side]
    return "a" + token[-1] if side else token[0] + "a"


starts = Memo[str, str](lambda token: _edge(token, 0))
ends = Memo[str, str](lambda token: _edge(token, -1))
