"""The running text of an HTML page and the attributes that people read, and the page's language."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from mtpipe.documents.edits import Edit
from mtpipe.documents.locales import locale_of
from mtpipe.documents.prose.html_tokens import (
    FOREIGN,
    MASK,
    MASKED,
    REFUSED,
    Token,
    program_kind,
    tokens_of,
)
from mtpipe.documents.prose.stretches import Source, Stretch
from mtpipe.documents.segments import LETTER, Code, Kind, Segment, merged
from mtpipe.text.whitespace import join_wrapped

BLOCKS = frozenset(
    "address article aside base blockquote body br button caption center dd details dialog div dl "
    "dt fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr html legend "
    "li link main menu meta nav ol optgroup option p pre search section select summary table tbody "
    "td textarea tfoot th thead title tr ul !doctype".split()
)
_UNSEEN = frozenset(["", *"noscript rp rt script style template wbr".split()])
_READ = frozenset(["alt", "aria-description", "aria-label", "placeholder", "title"])
_DESCRIPTION = re.compile(r"(?i)description|(?:og|twitter):(?:description|title|image:alt)")
_ATTRIBUTE = re.compile(
    r"""(?a)[\s/]*+([^\s/>][^\s/>=]*+)(?:\s*+=\s*+("[^"]*+"|'[^']*+'|[^\s>]*+))?"""
)
_SPACES = " \t\n"


class Page:
    """A page, or the HTML in another file. Each code's markup is its place in the text."""

    def __init__(self, text: str, hidden: str, xml: bool = False) -> None:
        self._text, self._hidden, self._xml = text, hidden, xml

    def tokens(self, start: int, end: int, language: str = "") -> list[Token]:
        return tokens_of(self._text, self._hidden, start, end, self._xml, language)

    def stretches(self, tokens: list[Token], lines: bool = False) -> Iterator[Stretch]:
        """With `lines`, a line break beside a tag stays."""
        for run in runs_of(tokens):
            if any(token.kind is None and not token.text.isspace() for token, *_ in run):
                start, end = self._stripped(run[0][0].start, run[-1][-1].end)
                yield Stretch(start, end, self._segment(run, lines), self._write)

    def _stripped(self, start: int, end: int) -> tuple[int, int]:
        own = self._hidden[start:end]
        return end - len(own.lstrip(_SPACES)), start + len(own.rstrip(_SPACES))

    def _segment(self, run: list[list[Token]], lines: bool) -> Segment:
        segment: Segment = []
        after_link = False
        for n, group in enumerate(run):
            token = group[0]
            if token.kind is None and not token.state:
                segment += self._text_of(token, n == 0, n == len(run) - 1, lines)
                after_link &= token.text.isspace()
            elif token.name != "wbr" or not _is_inside_word(run, n):  # it would break elsewhere
                if after_link and (token.kind, token.name) == (Kind.OPEN, "a"):  # as in a menu
                    segment.append(Code(Kind.BREAK, (0, 0)))
                after_link = (token.kind, token.name) == (Kind.CLOSE, "a")
                segment.append(Code(kind_of(group), (token.start, group[-1].end), token.name))
        return merged(segment)

    def _text_of(self, token: Token, first: bool, last: bool, lines: bool) -> Segment:
        text = token.text.lstrip(_SPACES) if first else token.text
        pieces: Segment = [text.rstrip(_SPACES) if last else text]
        if lines and pieces != [""]:
            start, end = self._stripped(token.start, token.end)
            if not first and "\n" in self._hidden[token.start : start]:
                text = str(pieces[0]).lstrip(_SPACES)
                pieces = [Code(Kind.BREAK, (token.start, start)), text]
            if not last and start < end and "\n" in self._hidden[end : token.end]:
                pieces[-1:] = text.rstrip(_SPACES), Code(Kind.BREAK, (end, token.end))
        return [join_wrapped(piece) if isinstance(piece, str) else piece for piece in pieces]

    def _write(self, segment: Segment, source: Source, quote: str = "") -> str:
        def escaped(text: str) -> str:
            text = html.escape(text, quote=False).replace(
                "\xa0", "&#160;" if self._xml else "&nbsp;"
            )
            return text.replace(quote, html.escape(quote))

        pieces = (escaped(p) if isinstance(p, str) else source(*p.markup) for p in segment)
        return quote + "".join(pieces) + quote

    def attribute_stretches(self, tokens: list[Token]) -> Iterator[Stretch]:
        for tag in tokens:
            if (
                tag.attributes
                and not tag.state & (REFUSED | FOREIGN)
                and (names := _read_attributes(tag))
            ):
                values = self._values(tag)
                yield from (self._attribute(*values[name]) for name in names if name in values)

    def _values(self, tag: Token) -> dict[str, tuple[int, int]]:
        """Where each stands, with its quotation marks. Of two with one name, the first counts."""
        found = list(_ATTRIBUTE.finditer(self._hidden, tag.start + 1 + len(tag.name), tag.end))
        return {own[1].lower().lstrip(MASK): own.span(2) for own in reversed(found) if own[2]}

    def _attribute(self, start: int, end: int) -> Stretch:
        quote = self._hidden[start] if self._hidden[start] in "\"'" else ""
        segment: Segment = []
        at = start + len(quote)
        for n, own in enumerate(MASKED.split(self._hidden[at : end - len(quote)])):
            span = at, (at := at + len(own))
            code = Code(program_kind(self._text[slice(*span)]), span)
            segment.append(code if n % 2 else html.unescape(own))
        return Stretch(start, end, merged(segment), partial(self._write, quote=quote or '"'))

    def labels(self, tokens: list[Token], languages: tuple[str, str]) -> Iterator[Edit[str]]:
        """The page gets the target's language and direction, as does all that had the source's."""
        source, target = map(locale_of, languages)
        old, new = ("rtl" if own.right_to_left else "ltr" for own in (source, target))
        wanted = dict.fromkeys(["lang", "xml:lang"], html.escape(languages[1].replace("_", "-")))
        wanted["dir"] = new
        needed = ["lang", "dir"] if target.right_to_left else ["lang"]
        root = next((tag for tag in tokens if (tag.kind, tag.name) == (Kind.OPEN, "html")), None)
        for tag in tokens:
            if tag is not root and (tag.state or wanted.keys().isdisjoint(tag.attributes)):
                continue
            for name, span in self._values(tag).items():
                value = tag.attributes.get(name, "").lower() if name in wanted else MASK
                fits = value == old if name == "dir" else locale_of(value)[0] == source.language
                if MASK not in value and (fits or tag is root):
                    yield Edit(*span, f'"{wanted[name]}"')
        missing = [name for name in needed if not root or name not in self._values(root)]
        added = "".join(f' {name}="{wanted[name]}"' for name in missing)
        if root:
            yield Edit(at := root.start + len("<html"), at, added)
        elif target.right_to_left:  # a page may leave the tag out; a fragment has no doctype either
            doctypes = [token.end for token in tokens if token.name == "!doctype"]
            yield from (Edit(at, at, f"<html{added}>") for at in doctypes[:1])


def option_values(tokens: list[Token]) -> Iterator[Edit[str]]:
    """A form sends the text of an option that has no value, so that gets its old text as one."""
    sent = False
    for tag, text, after in zip(tokens, tokens[1:], tokens[2:]):
        if tag.name == "select":
            sent = "name" in tag.attributes
        elif sent and (tag.kind, tag.name) == (Kind.OPEN, "option") and not tag.state:
            plain = text.kind is None and after.name and LETTER.search(text.text)
            if plain and "value" not in tag.attributes:
                value = html.escape(re.sub(f"[{_SPACES}]+", " ", text.text).strip(" "))
                yield Edit(at := tag.start + len("<option"), at, f' value="{value}"')


def _read_attributes(tag: Token) -> set[str]:
    """A style sheet's title is its name, and the value of a button with a name goes to a server."""
    given = tag.attributes
    names = set() if tag.name in ("link", "style") else given.keys() & _READ
    if tag.name == "meta" and _DESCRIPTION.fullmatch(given.get("name", given.get("property", ""))):
        names.add("content")
    elif tag.name in ("optgroup", "option", "track"):
        names.add("label")
    elif given.get("type", "").lower() in ("button", "reset", "submit") and "name" not in given:
        names.update(["value"] if tag.name == "input" else [])
    return names


def _groups(tokens: list[Token], kept: int = ~0) -> Iterator[list[Token]]:
    """Each token alone, but an inline element in a `kept` state with all that is in it."""
    group: list[Token] = []
    opened = Counter[str]()
    for token in tokens:
        if group:
            closes = token.kind is Kind.CLOSE and opened[token.name] > 0
            neutral = token.text.isspace() if token.kind is None else not token.name
            if token.state & kept or closes or neutral:
                group.append(token)
                opened[token.name] += (token.kind is Kind.OPEN) - closes
                if not opened[group[0].name]:
                    yield group
                    group = []
                continue
            yield group
            group = []
        if token.state & kept and token.kind is Kind.OPEN and token.name not in BLOCKS:
            group, opened = [token], Counter([token.name])
        else:
            yield [token]
    if group:
        yield group


def kind_of(group: list[Token]) -> Kind:
    """The part that markup plays in its sentence."""
    first, last = group[0], group[-1]
    if first.name in BLOCKS:
        return Kind.BREAK
    if first.kind is Kind.POINT or (
        len(group) > 1 and (last.kind, last.name) == (Kind.CLOSE, first.name)
    ):
        return Kind.POINT if first.name in _UNSEEN else Kind.WORD
    return Kind.BREAK if first.state or first.kind is None else first.kind  # part of an element


def runs_of(tokens: list[Token], kept: int = ~0) -> Iterator[list[list[Token]]]:
    """Each stretch that a browser sets as a block."""
    run: list[list[Token]] = []
    for group in _groups(tokens, kept):
        if group[0].name in BLOCKS or (group[0].text and group[0].state & kept):
            yield run
            run = []
        else:
            run.append(group)
    yield run


def _is_inside_word(run: list[list[Token]], n: int) -> bool:
    """A capital that follows is a sign of a name in a program, which is copied."""
    if not 0 < n < len(run) - 1:
        return False
    before, after = run[n - 1][0].text[-1:], run[n + 1][0].text[:1]
    return before.isalpha() and after.isalpha() and not after.isupper()
