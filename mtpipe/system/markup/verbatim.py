"""What in running text must come through as it is: placeholders, tags, code and numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mtpipe.documents.segments import Code, Kind
from mtpipe.text.language import base_language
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


_SYMBOL = r"(?:[_=+*#@~^]|&(?!#?\w+;)|\\(?![nN]))"  # but not the start of &nbsp; or of \n
# With what only catalogues have: <0> for a component, and <a %(attributes)s>.
_TAG = rf"(?:{TAG}|</?\d{{1,3}}/?>|<[a-z]+ [%{{][^<>\n]*+>)"
# Wider than what the tokeniser protects: all of printf, strftime, Qt's %1, %name% and $NAME; then
# Ruby's %<name>s, Apple's %#@name@, $(NAME), Laravel's :name, Fluent's { $name } and {0,number}.
_DIRECTIVE = (
    r"%%|(?<!\d)%(?:\w{2,40}%(?!\w)|\d\d?(?![\w$.])|<PRI\w+>)|\$[A-Za-z_]\w*"
    r"|%<\w+>[\d.]*[a-z]|%#@\w+@|\$\(\w+\)|(?<![^\s(]):[a-z]\w+"
    r"|\{ *[$-][\w.-]+ *\}|\{\w+, *(?:number|date|time)\b[^{}]*\}"
    r"|(?:(?<!\d)|(?=%[sd]\b))%(?:\d+\$|\([\w.]+\))?[-+#']?[\d*]{0,3}(?:\.[\d*]{1,3})?"
    r"(?:(?:hh?|ll?|[zjtL])[diouxXf]|[A-Za-z@])"
)
_PLACEHOLDER = rf"(?!{TAG})(?:{_DIRECTIVE}|{PROTECTED.pattern})"
# Words with a symbol inside, as in a=b or C:\tmp, then URLs with no scheme, paths and options.
_CODE = (
    r"(?<!\w)[A-Z]:(?:\\\w++(?:[.-]\w++)*+)+"
    rf"|(?<!\w)(?a:[^\W_]\w*+(?::?{_SYMBOL}{{1,2}}\w++(?:[./:-]\w++)*+)+|[^\W_]++(?:_\w++)+)(?!\w)"
    r"|(?<![\w.-])(?:[\w-]++\.)++[a-z]{2,}/[^\s<>\"“”«»()]*(?<![.,;:!?'])"  # example.org/a?b
    r"|(?<!\w)(?:[A-Z](?:\+\+|#)|__\w+__|\w{1,3}(?:\|\w{1,3})+)(?!\w)"  # C++, y|n
    r"|(?<![^\s(\"'„“«])(?:(?:~|\.\.?|/[\w.-]+)(?:/[\w.*-]+)+/?(?<!\.)|--[a-z][\w=-]*+|@\w++"
    r"|\*?\.[A-Za-z]\w++)"  # *.txt, .NET
    r"|``?[^`'\n]{1,200}+``?|<!--[^<>\n]*-->"
    r"|(?<![!-~])[!-;=?-~]{200,}"
)
_LAYOUT = "br|p|div|[ou]l|li|d[ltd]|h[1-6r]|table|t[rdh]"
# At the start of a line: a bullet, arrow or emoji, or a number as in 6.1., (a) or 1. but no date.
_MARKER = (
    r"[ \t]*+(?:[-–—*•·>#\u2190-\u2bff\U0001f300-\U0001faff\ufe0f]{1,6}|\w{1,3}(?:\.\d{1,3})+\."
    r"|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)|\d\d?\.(?! \w+ \d{4}))(?=\s)"
)
# What lies round the texts in ICU's {n, plural, one {a dog} other {# dogs}}.
_CHOICE = r"\{\w+, *(?:plural|select\w*),[^{}]*\{|\}\s*+(?:=?\w++\s*+\{|\})"
_MARKS = re.compile(
    # Markers and the | between alternatives are not in the sentence.
    rf"(?P<BREAK>\n|\\[nN]|\|+|(?=</?(?i:{_LAYOUT})[ />]){TAG}|(?m:^){_MARKER}|{_CHOICE})"
    rf"|(?P<tag>{_TAG})"
    rf"|(?P<WORD>{_PLACEHOLDER}(?:[-:/_.]?{_PLACEHOLDER})*|{_CODE}|[{ITEM}{ITEM_LETTER}]"
    r"|\[\d{0,4}\](?!\()|(?<![^\s{])(?:[*=~^+#&\\]{2,}|[-=]>|<-|#)(?!\S))"
    r"|(?P<OPEN>(?:(?<!\S)!)?\[(?=\S)|(?<![\w*`])(?:[*`]{1,3}|_{1,2}|[&#])(?=[^\W\d]))"
    r"|(?P<CLOSE>(?<=\S)\](?:\([^\s()\[]*+\))?|(?<=[^\s*`_])(?:[*`]{1,3}|_{1,2})(?![\w*`]))"
)
_HINT = re.compile(rf"[\n<>{{%$|\[\]`_=+*#@~^\\&/{ITEM}{ITEM_LETTER}]|--|[:.][\w(]")
_HINT_AT_START = re.compile(rf"{_MARKER}|\S{{200}}")
_GAP = re.compile(r"\t[ \t]*| {3,}")
_COLOUR = re.compile(r"((?:\x1b\[[\d;?]*+[A-Za-z])+)")  # and a terminal's other codes
_RESET = re.compile(r"\[(?:0*|2\d|[34]9|39;49(?:;00)?)m(?:\x1b\[K)?$")
_LINE_MARKS = re.compile(rf"(?P<BREAK>\n)|(?P<WORD>{ITEM})")
_ORDERED = re.compile(r"%(?![%(<]|#@|\d+\$|\d+$|\w\w+%)|\{[!:}%]")
_TAG_NAME = re.compile(r"[\w:.-]+")
_DIGIT = re.compile(r"\d")
_NUMBER = (
    r"\d{1,3}(?:[ \xa0\u202f]\d{3})+(?:[.,]\d+)?(?!\d)|\d\d?\s?h\s?[0-5]\d\b"  # 10 000, 12 h 30
    r"|\d+(?:[-–.,:/]\d+)*"
)
_ORDINAL = re.compile(
    r"(?<![\w.,:/-])(?:\d{1,4}(?:st|nd|rd|th|e|ern?|[èe]?re|i?[èe]me|te[mnrs]?|de|ste|[ºª])"
    r"|(?:\d\d)?\d0s)\b"
)
_DOTTED = re.compile(r"\d\d?\.(?= [^\W\d_])")
_DOTTED_ORDINALS = frozenset("cs da de et fi hr hu is lv nb nn no pl sk sl sr tr".split())
_PERCENT = r"\s?%(?![%\w({<])"
_NUMBERS = re.compile(rf"({_NUMBER})({_PERCENT})?")
_NUMBER_WORD = re.compile(
    rf"(?:(?<!\S)[-+−]|(?<![A-Za-z])[A-Za-z]{{1,9}})?(?:{_NUMBER})(?:[A-Za-z]{{1,3}}\b|{_PERCENT})?"
)


def marks(text: str, raw: bool) -> Iterator[Span]:
    """In text that is not `raw`, only line ends count."""
    pattern = _MARKS if raw and (_HINT.search(text) or _HINT_AT_START.match(text)) else _LINE_MARKS
    for match in pattern.finditer(text):
        yield Span(*match.span(), _literal(match.lastgroup or "", match[0]))


def _literal(group: str, text: str) -> Literal:
    if group != "tag":
        ordered = _ORDERED.search(text) is not None and "://" not in text
        bracket = group != "WORD" and text[0] in "![]"
        return Literal(Kind[group], text, "[" if bracket else text, ordered and group == "WORD")
    kind = Kind.CLOSE if text[1] == "/" else Kind.WORD if text[-2] == "/" else Kind.OPEN
    return Literal(kind, text, "<" + _TAG_NAME.findall(text)[0].lower())


def gap_marks(text: str) -> Iterator[Span]:
    """The tabs and runs of spaces that set columns, as in a program's help."""
    return (Span(*gap.span(), Literal(Kind.BREAK, gap[0])) for gap in _GAP.finditer(text))


def with_colours(text: str) -> Iterator[str | Code]:
    """ANSI colour codes as tags. They must be found before control characters are deleted."""
    for n, piece in enumerate(_COLOUR.split(text)):
        kind = Kind.CLOSE if n % 2 and _RESET.search(piece) else Kind.OPEN
        yield Literal(kind, piece, "colour") if n % 2 else piece


def as_text(pieces: Iterable[str | Code]) -> Iterator[str | Code]:
    """The literals as strings again. A URL that has moved up to a | must not run into it."""
    after_url = False
    for piece in pieces:
        if isinstance(piece, Literal):
            yield " " * (after_url and piece.markup[0] == "|") + piece.markup
        else:
            yield piece
        after_url = isinstance(piece, Literal) and "://" in piece.markup


def number_marks(text: str, languages: Sequence[str]) -> Iterator[Span]:
    """The dot of "3. Mai" goes, unless the target language writes one too."""
    source, target = (base_language(language) in _DOTTED_ORDINALS for language in languages)
    for match in _NUMBER_WORD.finditer(_without_ordinals(text)):
        dot = source and not target and _DOTTED.match(text, match.start()) is not None
        yield Span(match.start(), match.end() + dot, Literal(Kind.WORD, match[0]))


def numbers_differ(source: str, translation: str) -> bool:
    """Whether a number of the source was lost, respelled, repeated or parted from its %."""
    if not _DIGIT.search(source):
        return False
    wanted = _numbers(_without_ordinals(source))
    # An ordinal may come out as a plain number, or the other way round.
    most, found = _numbers(source), _numbers(translation)
    return any(not count <= found[number] <= most[number] for number, count in wanted.items())


def _numbers(text: str) -> Counter[str]:
    return Counter(number + percent[-1:] for number, percent in _NUMBERS.findall(text))


def _without_ordinals(text: str) -> str:
    """2ème and 90er are words, which the model must be free to translate."""
    return _ORDINAL.sub(lambda match: " " * len(match[0]), text)
