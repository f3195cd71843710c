"""What in running text must come through as it is: placeholders, tags, code and numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from mtpipe.formats.segments import Code, Kind
from mtpipe.text.protected import PROTECTED, TAG

ITEM = "\ufffc"  # in marked text, stands for a code that plays the part of a word
ITEM_LETTER = "\u01c2"  # the same for the tokeniser, whose rules for l'x and x's need a letter


@dataclass(frozen=True, eq=False)
class Literal(Code):
    """A code that was found in the text, and so goes back as text."""

    ordered: bool = False  # like %s, it has no name, so only its turn tells what it stands for
    term: str = ""  # the source words, if this is their translation from a glossary


class Span(NamedTuple):
    start: int
    end: int
    code: Literal


_SYMBOL = r"[_=+*#@~^\\&]"
# Wider than what the tokeniser protects: all of printf, strftime, Qt's %1, %name% and $NAME.
_DIRECTIVE = (
    r"%%|(?<!\d)%(?:\w{2,40}%(?!\w)|\d\d?(?![\w$.])|<PRI\w+>)|\$[A-Za-z_]\w*"
    r"|(?:(?<!\d)|(?=%[sd]\b))%(?:\d+\$|\([\w.]+\))?[-+#']?[\d*]{0,3}(?:\.[\d*]{1,3})?"
    r"(?:(?:hh?|ll?|[zjtL])[diouxXf]|[A-Za-z@])"
)
_PLACEHOLDER = rf"(?!{TAG})(?:{_DIRECTIVE}|{PROTECTED.pattern})"
# Words with a symbol inside, as in a=b or C:\tmp, then URLs with no scheme, paths and options.
_CODE = (
    rf"(?<!\w)(?a:[^\W_]\w*+(?::?{_SYMBOL}{{1,2}}\w++(?:[./:-]\w++)*+)+|[^\W_]++(?:_\w++)+)(?!\w)"
    r"|(?<![\w.-])(?:[\w-]++\.)++[a-z]{2,}/[^\s<>\"“”«»()]*(?<![.,;:!?'])"  # example.org/a?b
    r"|(?<!\w)(?:[A-Z](?:\+\+|#)|__\w+__|\w{1,3}(?:\|\w{1,3})+)(?!\w)"  # C++, y|n
    r"|(?<![^\s(\"'„“«])(?:(?:~|\.\.?|/[\w.-]+)(?:/[\w.*-]+)+/?(?<!\.)|--[a-z][\w=-]*+|@\w++)"
    r"|(?<![!-~])[!-;=?-~]{200,}"
)
_LAYOUT = "br|p|div|[ou]l|li|d[ltd]|h[1-6r]|table|t[rdh]"
_MARKS = re.compile(
    # A list's marker, a heading's number, and the | between alternatives are not in the sentence.
    rf"(?P<BREAK>\n|\|+|(?=</?(?i:{_LAYOUT})[ />]){TAG}"
    r"|(?m:^)[ \t]*+(?:[-–*•]|#{1,6}|\w{1,3}(?:\.\d{1,3})+\.)(?=\s))"
    rf"|(?P<tag>{TAG})"
    rf"|(?P<WORD>{_PLACEHOLDER}(?:[-:/_.]?{_PLACEHOLDER})*|{_CODE}|[{ITEM}{ITEM_LETTER}]"
    r"|\[\d{0,4}\]|(?<!\S)(?:[*=~^+#\\]{2,}|[-=]>|<-)(?!\S))"
    r"|(?P<OPEN>\[(?=\S)|(?<![\w*`])(?:[*`]{1,3}|_{1,2}|[&#])(?=[^\W\d]))"
    r"|(?P<CLOSE>(?<=\S)\]|(?<=[^\s*`_])(?:[*`]{1,3}|_{1,2})(?![\w*`]))"
)
_HINT = re.compile(
    rf"[\n<>{{%$|\[\]`_=+*#@~^\\&/{ITEM}{ITEM_LETTER}]|--|[:.][\w(]|^\s*[-–•]|^\S{{200}}"
)
_LINE_MARKS = re.compile(rf"(?P<BREAK>\n)|(?P<WORD>{ITEM})")
_ORDERED = re.compile(r"%(?![%(]|\d+\$|\d+$|\w\w+%)|\{[!:}%]")
_TAG_NAME = re.compile(r"[\w:.-]+")
_NUMBER = r"\d{1,3}(?:[ \xa0\u202f]\d{3})+(?:[.,]\d+)?(?!\d)|\d+(?:[-–.,:/]\d+)*"
_NUMBERS = re.compile(_NUMBER)
_NUMBER_WORD = re.compile(
    rf"(?:(?<!\S)[-+−]|(?<![A-Za-z])[A-Za-z]{{1,9}})?(?:{_NUMBER})(?:[A-Za-z]{{1,3}}\b)?"
)


def marks(text: str, raw: bool) -> Iterator[Span]:
    """In text that is not `raw`, only line ends count."""
    pattern = _MARKS if raw and _HINT.search(text) else _LINE_MARKS
    for match in pattern.finditer(text):
        yield Span(*match.span(), _literal(match.lastgroup or "", match[0]))


def _literal(group: str, text: str) -> Literal:
    if group != "tag":
        ordered = _ORDERED.search(text) is not None and "://" not in text
        return Literal(Kind[group], text, text.replace("]", "["), ordered)
    kind = Kind.CLOSE if text[1] == "/" else Kind.WORD if text[-2] == "/" else Kind.OPEN
    return Literal(kind, text, "<" + _TAG_NAME.findall(text)[0].lower())


def as_text(pieces: Iterable[str | Code]) -> Iterator[str | Code]:
    """The literals as strings again. A URL that has moved up to a | must not run into it."""
    after_url = False
    for piece in pieces:
        if isinstance(piece, Literal):
            yield " " * (after_url and piece.markup[0] == "|") + piece.markup
        else:
            yield piece
        after_url = isinstance(piece, Literal) and "://" in piece.markup


def number_marks(text: str) -> Iterator[Span]:
    for match in _NUMBER_WORD.finditer(text):
        yield Span(*match.span(), Literal(Kind.WORD, match[0]))


def numbers_differ(source: str, translation: str) -> bool:
    """Whether a number of the source was lost, respelled or repeated."""
    if not (wanted := _NUMBERS.findall(source)):
        return False
    found = Counter(_NUMBERS.findall(translation))
    return any(found[number] != count for number, count in Counter(wanted).items())
