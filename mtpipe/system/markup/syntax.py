"""The markup that people write inside strings: tags, placeholders, emphasis, links and layout.

Only what has a grammar of its own belongs here, because it may hold spaces or touch a word. Any
other run of symbols needs no rule: chunks.py carries whatever is not a word.
"""

import re
from collections.abc import Iterator

from mtpipe.documents.segments import Kind
from mtpipe.system.markup.icu_messages import frames
from mtpipe.system.markup.literals import Literal, Span, leftmost_longest
from mtpipe.text.protected import ITEM, PROTECTED, TAG, closed_tags, tag_name

_BLOCKS = frozenset("br p div ol ul li dl dt dd h1 h2 h3 h4 h5 h6 hr table tr td th".split())
_ADDRESS = r'\]\([^\s()\[]*+(?: "[^"\n%]{0,200}+")?\)'
_SYNTAX = re.compile(
    r"(?P<program><(?P<block>style|script)\b[^<>]*+>[^<]*+</(?P=block)>)"
    r"|(?P<typed><(?P<inline>code|kbd|samp|tt)>[^<>%{\n]{1,200}+</(?P=inline)>)"
    # With what only catalogues have: <0> for a component, and <a %(attributes)s>.
    rf"|(?P<tag>{TAG}|</?\d{{1,3}}/?>|<[a-z]+ [%{{][^<>\n]*+>)"
    r"|(?P<colour>(?:\x1b\[[\d;?]*+[A-Za-z])++)"
    r"|(?P<BREAK>\n|\t[ \t]*+|(?:\\[nN])++|\|++| ?\(\*[^()\n]*+\)(?:;;|$))"  # Images (*.png);;
    # Apple's ^[%lld book](inflect: true).
    r"|(?P<agreeing>\^\[(?=[^\[\]\n]{1,300}+(?P<rule>\]\(\w++: ?[^()\n]*+\))))"
    # Links in Markdown and reStructuredText, and BBCode's [b]tags[/b].
    rf"|(?P<OPEN>!?\[(?=[^\[\]\n]{{1,300}}+{_ADDRESS})"
    r"|`(?=\w[^`<\n]{0,300} <[^`\s]++`_)"
    r"|\[(?P<name>[a-z]{1,9})(?:=[^\s\]]{1,300}+)?\](?=.{0,300}?\[/(?P=name)\]))"
    rf"|(?P<CLOSE>{_ADDRESS}| <[^`\s<]++`__?|\[/[a-z]{{1,9}}\])"
    rf"|(?P<WORD>{PROTECTED.pattern}|{ITEM}|\{{ *[$-][\w.-]+ *\}}|\{{\w+, *\w+(?:,[^{{}}]*+)?\}}"
    r"|``?[^`'\n]{1,200}+``?|`(?=\S)[^`'\n]{1,60}+'(?!\w{2})|<!--[^<>\n]*-->|\[\d{1,4}\]"
    r"|(?<=(?<!\w)')[a-z]++[-_][a-z]++(?: [-\w]++)++(?='))"  # 'apt-get update'
    r"|(?P<emphasis>(?<![\w*])(?P<mark>\*{1,3}|_|~~|==)(?=[^\W_])"
    r"(?=(?:[^*_~=\n]|=(?!=)){1,300}+(?<=\S)(?P<end>(?P=mark))(?![\w*])))"
)
_COLUMNS = re.compile(r" {3,}|(?<![.?!:])  ")  # some people type two spaces after a stop
_RESET = re.compile(r"\[(?:0*|2\d|[34]9|39;49(?:;00)?)m(?:\x1b\[K)?$")
# The number of an item in a list: 6.1., (a) or 1., but no date. Or a speaker's dash.
LIST_MARKER = re.compile(
    r"(?m)^[ \t]*+(?:(?:[-–—&#]{1,6}|\w{1,3}(?:\.\d{1,3})+\.|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)"
    r"|\d\d?\.(?! \w+ \d{4}))(?=\s)|[a-z]\.(?= [A-Z][a-z])|-(?=[A-Z][a-z ']))"
)
_CHOICES = re.compile(r"(?<![^\s(\[<{])\w{1,3}(?:\|\w{1,3})++(?![^\s)\]>}.,?])|[A-Z]:\\\S*\w")
# A whole text such as "EEE, MMM d" or "h:mm a", in the letters of Unicode's and Java's patterns.
_DATE_PATTERN = re.compile(
    r"(?=.{0,40}?\b(?:yy|YY|MMM|LLL|EEE|dd\b|DD\b|[Hh]:mm|HH\b|mm:ss))"
    r"(?:(?:([yYMLdDEHhmsSaAzZ])\1{0,4}+|Do|'[^']++')(?:[ ,./:·-]++|$)){2,}+$"
)
_KEYWORDS = re.compile(r"(?:\w[\w -]{0,40}+;){2,}+")  # of a desktop entry


def whole_syntax(text: str) -> list[Span]:
    """For a text that a program reads as a whole, although it is made of words."""
    if _DATE_PATTERN.match(text):
        return [Span(0, len(text), Literal(Kind.BREAK, text))]
    if text.endswith(";") and _KEYWORDS.fullmatch(text):
        return [Span(*mark.span(), Literal(Kind.BREAK, ";")) for mark in re.finditer(";", text)]
    return []


def markup(text: str, columns: bool) -> list[Span]:
    """In order, and never overlapping. With `columns`, runs of spaces are layout."""
    layout = [*frames(text), *(marker.span() for marker in LIST_MARKER.finditer(text))]
    layout += [gap.span() for gap in _COLUMNS.finditer(text)] if columns else []
    spans = [Span(a, b, Literal(Kind.BREAK, text[a:b])) for a, b in layout]
    spans += [Span(*code.span(), Literal(Kind.WORD, code[0])) for code in _CHOICES.finditer(text)]
    spans = leftmost_longest(spans)
    closed, starts = closed_tags(text), [0, *(span.end for span in spans)]
    for start, end in zip(starts, [*(span.start for span in spans), len(text)]):
        for match in _SYNTAX.finditer(text, start, end):
            spans += _spans(match, closed)
    return leftmost_longest(spans)


def _spans(match: re.Match[str], closed: set[str]) -> Iterator[Span]:
    group, text = match.lastgroup or "", match[0]
    if group == "emphasis":
        yield Span(*match.span(), Literal(Kind.OPEN, text, text))
        yield Span(*match.span("end"), Literal(Kind.CLOSE, text, text))
    elif group == "agreeing":
        yield Span(*match.span(), Literal(Kind.OPEN, text, group))
        yield Span(*match.span("rule"), Literal(Kind.CLOSE, match["rule"], group))
    elif group in ("program", "typed"):
        yield Span(*match.span(), Literal(Kind.WORD if group == "typed" else Kind.BREAK, text))
    elif group == "tag":
        yield Span(*match.span(), Literal(_tag_kind(text, closed), text, "<" + tag_name(text)))
    elif group == "colour":
        yield Span(*match.span(), Literal(Kind.CLOSE if _RESET.search(text) else Kind.OPEN, text))
    else:
        yield Span(*match.span(), Literal(Kind[group], text, "link"))


def _tag_kind(tag: str, closed: set[str]) -> Kind:
    if tag_name(tag) in _BLOCKS:
        return Kind.BREAK
    if tag[1] == "/":
        return Kind.CLOSE
    return Kind.OPEN if tag[-2] != "/" and tag_name(tag) in closed else Kind.WORD
