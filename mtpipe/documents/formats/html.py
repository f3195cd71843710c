"""The running text of an HTML page, and the page with other text in its place.

The page is read as a list of tokens, not as a tree, so that all but the text is written back byte
for byte, however untidy it is.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

from mtpipe.documents.declared import Saved, read_saved
from mtpipe.documents.segments import LETTER, Code, Document, Kind, Segment, text_of, written
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Paragraph
from mtpipe.files import TextFile
from mtpipe.text.whitespace import join_wrapped, one_line

_CHARSET = re.compile(rb"""<(?:meta|\?xml)[^<>]*(?:charset|encoding)=["']?([\w-]+)""", re.I)
_BLOCKS = frozenset(
    "address article aside base blockquote body br button caption center dd details dialog div dl "
    "dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hr html legend li "
    "link main menu meta nav ol option p pre section select summary table tbody td textarea tfoot "
    "th thead title tr ul".split()
)
_NOT_PROSE = frozenset("iframe math noscript pre rp rt script style svg template textarea".split())
_VERBATIM = frozenset("code kbd samp sub sup tt var".split())
_VOID = frozenset("area base br col embed hr img input link meta param source track wbr".split())
_UNSEEN = frozenset("noscript rp rt script style template wbr".split())
_ENDED_BY_NEXT = frozenset("dd dt li option p td th".split())
# Front matter, and the code of PHP, ERB, Django and the like, which may hold any markup.
_PROGRAM = re.compile(
    r"(?s)\A---\n.*?\n---\n|<\?(?:php\b|=).*?(?:\?>|\Z)|<%(?:(?!<%).)*?%>|\{[{%#][^{}\n]*[}%#]\}"
)
_MASK = "\uffff"  # hides each character of it from the parser
_MASKED = re.compile(f"({_MASK}+)")
_VALUE = re.compile(r"\{\{[^%]*\}\}|<[?%]=[^<]*")
_SPACES = " \t\n"


@dataclass
class Token:
    kind: Kind | None  # None for text; POINT for a comment, or an element with no content
    name: str
    start: int
    text: str = ""  # with its entities read
    kept: bool = False  # whether the page says not to translate the element
    last: int = 0  # the number of the element's last token


class Page(NamedTuple):
    saved: Saved
    tokens: list[Token]  # ending with an empty one

    def source(self, first: int, last: int) -> str:
        return self.saved.text[self.tokens[first].start : self.tokens[last + 1].start]


class _Tokenizer(HTMLParser):
    def __init__(self, text: str) -> None:
        super().__init__()
        self.tokens: list[Token] = []
        self._source = text
        self._masked = text = _PROGRAM.sub(lambda match: _MASK * len(match[0]), text)
        self._lines = [0, 0, *accumulate(len(line) + 1 for line in text.split("\n"))]
        self._stack: list[Token] = []
        self._opened = Counter[str]()
        end = text.rfind(">") + 1  # beyond it, the parser would search afresh from each <
        self.feed(text[:end])
        self.close()
        self._add_text(html.unescape(text[end:]), end)
        for token in self._stack:
            token.last = len(self.tokens) - 1
        self.tokens.append(Token(None, "", len(text)))

    def _offset(self) -> int:
        line, column = self.getpos()
        return self._lines[line] + column

    def _add(self, kind: Kind, name: str = "") -> Token:
        self.tokens.append(token := Token(kind, name, self._offset(), last=len(self.tokens)))
        return token

    def _add_text(self, data: str, at: int) -> None:
        """A template's value is like a word, and no word moves past its other code."""
        for n, text in enumerate(_MASKED.split(data)):
            kind, start = None, at
            if n % 2:
                start = self._masked.index(text, at)
                text = self._source[start : (at := start + len(text))]
                kind = Kind.WORD if _VALUE.fullmatch(text) else Kind.BREAK
                text *= text.startswith("{{")  # which mt-import keeps, as a placeholder
            self.tokens.append(Token(kind, "", start, text, last=len(self.tokens)))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _ENDED_BY_NEXT and self._stack and self._stack[-1].name == tag:
            self._stack.pop().last = len(self.tokens) - 1
            self._opened[tag] -= 1
        token, given = self._add(Kind.POINT if tag in _VOID else Kind.OPEN, tag), dict(attrs)
        classes = (given.get("class") or "").split()
        token.kept = (given.get("translate") or "").lower() == "no" or "notranslate" in classes
        if token.kind is Kind.OPEN:
            self._stack.append(token)
            self._opened[tag] += 1

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._add(Kind.POINT, tag)

    def handle_endtag(self, tag: str) -> None:
        """An element that was left open ends with its parent."""
        self._add(Kind.CLOSE, tag)
        while self._opened[tag]:
            token = self._stack.pop()
            self._opened[token.name] -= 1
            token.last = len(self.tokens) - (1 if token.name == tag else 2)
            if token.name == tag:
                break

    def handle_data(self, data: str) -> None:
        self._add_text(data, self._offset())

    def handle_comment(self, data: str) -> None:
        self._add(Kind.POINT)

    handle_decl = handle_pi = unknown_decl = handle_comment  # type: ignore[assignment]


def parse_page(file: TextFile, data: bytes) -> Page:
    saved = read_saved(file, data, _CHARSET)
    try:
        return Page(saved, _Tokenizer(saved.text).tokens)
    except AssertionError as error:  # the parser's way of refusing <![ with no known keyword
        raise file.error(f"cannot be read as HTML ({error}); repair it") from None


def read_paragraphs(file: TextFile, settings: ImportSettings) -> Iterator[Paragraph]:
    page = parse_page(file, file.whole())
    texts = ("".join(page.tokens[n].text for n, _ in run) for run in _runs(page, False))
    return (Paragraph(line) for text in texts if (line := one_line(join_wrapped(text))))


def _runs(page: Page, translating: bool) -> Iterator[list[tuple[int, int]]]:
    """Each stretch that a browser sets as a block, as the first and last token of each piece."""
    run: list[tuple[int, int]] = []
    first = 0
    while first < len(page.tokens) - 1:
        token = page.tokens[first]
        whole = token.name in _NOT_PROSE or (translating and _is_verbatim(token))
        last = token.last if whole else first
        if token.name in _BLOCKS:
            yield run
            run = []
        else:
            run.append((first, last))
        first = last + 1
    yield run


def _is_verbatim(token: Token) -> bool:
    return token.kept or token.name in _VERBATIM


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    page = parse_page(file, data)
    found = ((run, _segment(page, run)) for run in _runs(page, True))
    runs = [(run, segment) for run, segment in found if LETTER.search(text_of(segment))]
    # A browser may take a page that names no encoding for anything that extends ASCII.
    unnamed = data.isascii() and not _CHARSET.search(data) and page.saved.encoding == "utf-8"
    saved = page.saved._replace(encoding="ascii") if unnamed else page.saved

    def render(segments: list[Segment]) -> bytes:
        pieces: list[str] = []
        done = 0
        for (run, _), segment in zip(runs, segments):
            old = page.source(run[0][0], run[-1][1])
            new = old.replace(old.strip(_SPACES), written(segment, _escaped).strip(_SPACES))
            pieces += (page.source(done, run[0][0] - 1), new)
            done = run[-1][1] + 1
        return saved.encode("".join(pieces) + page.source(done, len(page.tokens) - 2))

    return Document([segment for _, segment in runs], render)


def _segment(page: Page, run: list[tuple[int, int]]) -> Segment:
    segment: Segment = []
    after_link = False
    for first, last in run:
        token = page.tokens[first]
        if token.name == "wbr" and _is_inside_word(page, first):
            continue  # the word's translation would break elsewhere
        if token.kind is None:
            before = segment.pop() if segment and isinstance(segment[-1], str) else ""
            segment.append(f"{before}{join_wrapped(token.text)}")
            after_link &= token.text.isspace()
            continue
        kind = token.kind
        if token.name in _NOT_PROSE or _is_verbatim(token) or kind is Kind.POINT:
            kind = Kind.POINT if not token.name or token.name in _UNSEEN else Kind.WORD
        if after_link and (token.kind, token.name) == (Kind.OPEN, "a"):  # as in a menu
            segment.append(Code(Kind.BREAK, ""))
        after_link = (token.kind, token.name) == (Kind.CLOSE, "a")
        segment.append(Code(kind, page.source(first, last), token.name))
    return segment


def _is_inside_word(page: Page, number: int) -> bool:
    """A capital that follows is a sign of a name in a program, which is copied."""
    before, after = page.tokens[number - 1].text[-1:], page.tokens[number + 1].text[:1]
    return before.isalpha() and after.isalpha() and not after.isupper()


def _escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("\xa0", "&nbsp;")
