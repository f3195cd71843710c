"""A page as a list of tokens, each with its place in the file and what its ancestors say of it.

Tokens can be written back byte for byte, however untidy the page is. But only the tree that a
browser builds tells where an element ends, so a skeleton of the page is parsed for that.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate

import turbohtml
from turbohtml import TokenType

from mtpipe.documents.locales import locale_of
from mtpipe.documents.segments import Kind

REFUSED, VERBATIM, NOT_PROSE, FOREIGN = 1, 2, 4, 8  # the flags of a token's state
VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
MASK = "\uffff"  # hides each character of a program from the parser
MASKED = re.compile(f"({MASK}+)")
_STATES = {
    **dict.fromkeys("code kbd samp sub sup tt var".split(), VERBATIM),
    **dict.fromkeys("iframe math noembed noframes noscript plaintext pre rp".split(), NOT_PROSE),
    **dict.fromkeys("rt script style svg template textarea xmp".split(), NOT_PROSE),
}
# Front matter, and the code of PHP, ERB, Django and the like, which may hold any markup.
_PROGRAM = re.compile(
    r"(?s)\A---\n.*?\n---\n|<\?(?:php\b|=).*?(?:\?>|\Z)|<%(?:(?!<%).)*?%>|\{[{%#][^{}\n]*[}%#]\}"
)
_VALUE = re.compile(r"\{\{[^%]*\}\}|<[?%]=[^<]*")
_EMPTY_RAW_TEXT = re.compile(r"<(?:iframe|script|style|textarea|title)\b[^<>]*/>")
_TAG_START = re.compile(r"<[A-Za-z/]|\Z")
_ROWS = re.compile(r" *<t(?:body|d|h|head|r) ")
_NO_ATTRIBUTES: Mapping[str, str] = {}


@dataclass(slots=True)
class Token:
    kind: Kind | None  # None for text; POINT for a comment, or an element with no content
    start: int
    name: str
    text: str  # with its entities read
    attributes: Mapping[str, str]
    end: int = 0
    state: int = 0
    foreign: bool | None = None  # whether it names another language than the page's, if any


def masked(text: str, xml: bool = False) -> str:
    """As long as the text. In XML, <script/> is whole, and does not swallow what follows."""
    for pattern in (_PROGRAM, _EMPTY_RAW_TEXT) if xml else (_PROGRAM,):
        text = pattern.sub(lambda match: MASK * len(match[0]), text)
    return text.replace("\r", " ")


def program_kind(code: str) -> Kind:
    """A template's value is like a word, and no word moves past its other code."""
    return Kind.WORD if _VALUE.fullmatch(code) else Kind.BREAK


def tokens_of(
    text: str, hidden: str, start: int, end: int, xml: bool = False, language: str = ""
) -> list[Token]:
    """Of a stretch of the text. `hidden` is the text once `masked`. `language` is the source."""
    tokens: list[Token] = []
    lines = [
        0,
        *accumulate((len(line) + 1 for line in hidden[start:end].split("\n")), initial=start),
    ]
    last = None
    for last in turbohtml.tokenize(hidden[start:end], capture_source=True):
        at, kind, name = lines[last.line] + last.col, last.type, last.tag or ""
        if kind is TokenType.START_TAG:
            empty = name in VOID or (last.self_closing and (xml or name in ("svg", "math")))
            attributes = dict(last.attrs or ())
            tokens.append(Token(Kind.POINT if empty else Kind.OPEN, at, name, "", attributes))
        elif kind is TokenType.TEXT:
            tokens += _text_tokens(text, hidden, last.data or "", at)
        else:
            name = "!doctype" if kind is TokenType.DOCTYPE else name
            role = Kind.CLOSE if kind is TokenType.END_TAG else Kind.POINT
            tokens.append(Token(role, at, name, "", _NO_ATTRIBUTES))
    if last is not None:  # a tag that never ends is no token, and must not be taken for part of one
        unended = _TAG_START.search(hidden, at := tokens[-1].start, end)
        tokens[-1].end = (
            at + len(last.source) if last.source else unended.start() if unended else end
        )
    for token, following in zip(tokens, tokens[1:]):
        token.end = following.start
    if language:
        _mark_languages(tokens, locale_of(language).language)
    if any(_changed(0, token) for token in tokens if token.kind in (Kind.OPEN, Kind.POINT)):
        _inherit(tokens, hidden)
    return tokens


def _text_tokens(text: str, hidden: str, data: str, at: int) -> Iterator[Token]:
    for n, own in enumerate(MASKED.split(data) if MASK in data else [data]):
        if n % 2 and (start := hidden.find(own, at)) >= 0:
            code = text[start : (at := start + len(own))]
            shown = code if code.startswith("{{") else ""  # which a corpus keeps, as a placeholder
            yield Token(program_kind(code), start, "", shown, _NO_ATTRIBUTES)
        elif own:
            yield Token(None, at, "", own, _NO_ATTRIBUTES)


def _mark_languages(tokens: list[Token], language: str) -> None:
    """A page that is itself labelled wrongly, or not at all, is not believed about its parts."""
    named = [
        (tag, locale_of(code.lower()).language != language)
        for tag in tokens
        if tag.attributes
        and (code := tag.attributes.get("lang") or tag.attributes.get("xml:lang"))
        and MASK not in code
    ]
    if {foreign for tag, foreign in named if tag.name in ("html", "body")} == {False}:
        for tag, foreign in named:
            tag.foreign = foreign


def _changed(state: int, tag: Token) -> int:
    """The state inside an element, given that round it."""
    state |= _STATES.get(tag.name, 0)
    if not tag.attributes:
        return state
    if tag.foreign is not None:
        state = state | FOREIGN if tag.foreign else state & ~FOREIGN
    wish = tag.attributes.get("translate", "inherit").lower()
    if wish == "no" or "notranslate" in tag.attributes.get("class", "").split():
        return state | REFUSED
    return state & NOT_PROSE if wish in ("yes", "") else state


def _inherit(tokens: list[Token], hidden: str) -> None:
    skeleton = "".join([_bone(n, token, hidden) for n, token in enumerate(tokens)])
    if _ROWS.match(skeleton):  # a template for part of a table, whose tags would be ignored
        skeleton = "<table>" + skeleton
    stack: list[tuple[turbohtml.Node, int]] = [(turbohtml.parse(skeleton, positions=False), 0)]
    while stack:
        parent, state = stack.pop()
        for node in parent:
            if isinstance(node, turbohtml.Element):
                inner = state
                if number := node.attr("n"):  # or else the parser has implied it
                    token = tokens[int(number)]
                    token.state = inner = _changed(state, token)
                stack.append((node, inner))
            elif state and isinstance(node, turbohtml.Text):
                for number in filter(str.isdigit, node.data.split()):
                    tokens[int(number)].state = state


def _bone(number: int, token: Token, hidden: str) -> str:
    """The token with only its number for attributes or text."""
    if token.text:
        return " " if token.text.isspace() else f" {number} "
    if token.name in ("", "!doctype"):
        return hidden[token.start : token.end] if token.name else ""
    name = "object" if token.name == "template" else token.name  # whose content is in the tree
    if token.kind is Kind.CLOSE:
        return f"</{name}>"
    ended = token.kind is Kind.POINT and name not in VOID
    slash = "/" if not ended and hidden[token.end - 2] == "/" else ""
    return f"<{name} n={number} {slash}>" + f"</{name}>" * ended
