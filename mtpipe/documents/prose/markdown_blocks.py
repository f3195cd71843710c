"""Markdown's paragraphs, headings and cells, as text and codes with their places in the file."""

import html
import re
from array import array
from bisect import bisect_left
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import pyromark
from pyromark import Options

from mtpipe.documents.prose.stretches import Source, Stretch
from mtpipe.documents.segments import Code, Kind, Segment, Shown, merged, text_of
from mtpipe.text.normal import Range
from mtpipe.text.whitespace import one_line

_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_HEADING_ATTRIBUTES
    | Options.ENABLE_MATH
)
_MASK = "\uffff"
_MASKED = re.compile(f"({_MASK}+)")
# What is not CommonMark, but means something to site generators. It is hidden from the parser.
_EXTENSION = re.compile(
    r"""(?mx) \{\{[^`{}\n]*+\}\} | \{%[^`{}\n]*%\}   # templates
    | \{(?:[:.]|(?<=\)\{))[^`{}\n]*+\}  # attributes
    | \\\( (?=[^\n)]{0,200}?[=^]) [^`\n]{1,200}? \\\)  # a formula, and no escaped bracket
    | \[\[[^`\[\]\n]++\]\](?![(\[]) | \[![A-Za-z]++\](?![(\[]) | \[TOC\]  # wiki links, alerts
    | \[\^[^\s`\[\]]++\] (?!:) | \[(?<=[^\s>]\[)\^[^\s`\[\]]++\]  # notes, even if not defined
    | (?::::++|!!!|\?\?\?\+?) \ ?[\w-]*+ (?=\s|\[|$)  # admonitions
    | import\ (?<=^import\ ) .* ['"];?(?=\ *$)  # MDX"""
)
# MkDocs's admonitions and tabs, whose indented content is not code.
_CONTAINER = re.compile(
    r"""(?mx) ^(\ *+) ( (?:!!!|\?\?\?\+?) \ ?[\w-]++ (?:\ inline(?:\ end)?)? | ===[+!]?(?=\ +") )
    (?: (\ +") (.*) " )? \ *$"""
)
# Jekyll's and Hugo's blocks of code.
_LISTING = re.compile(
    r"""(?msx) ^\ *+ \{(?:%-?|\{[<%]) \ *+ (highlight|comment|mermaid|katex) \b
    (?: (?!```|\{[{<%-]++\ *+\1). )*? \{(?:%-?|\{[<%]) \ *+ (?:end|/\ *+) \1 [^{}\n]*+ \}\}?"""
)
_LINE_MARKS = ("{%", "[!", ":::", "!!!", "???", "import")
_PAIRS = frozenset(["Emphasis", "Strong", "Strikethrough"])
_INLINE = _PAIRS.union(
    "Text Code Link Image InlineHtml FootnoteReference".split(),
    "SoftBreak HardBreak InlineMath DisplayMath".split(),
)
_TITLE = re.compile(r"""\s("(?:\\.|[^"\\\n\uffff])*+"|'(?:\\.|[^'\\\n\uffff])*+')\s*+\)?$""")
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_PREFIX = re.compile(r"[ \t>]*")
_FURTHER_BYTE = re.compile(b"[\x80-\xbf]")  # of a character in UTF-8

_Event = tuple[str, str, Any, int, int]  # its type, what it starts or ends, its data, its place


@dataclass(frozen=True, eq=False)
class LineEnd(Code):
    soft: bool = False
    prefix: str = ""  # of the next line, inside quotations and lists


class InlineTag(Code):
    """Of HTML, before its part in the sentence is known."""


@dataclass
class Block:
    """A code's markup is its place in the file, or else a string."""

    start: int
    end: int
    context: str  # Heading or TableCell, whose text has one line; or empty
    image: bool = False  # whether it is only an image, with its description
    pieces: Segment = field(default_factory=list)
    spellings: dict[int, str] = field(default_factory=dict)  # of what it always escapes
    heading: bool = False


class Reader:
    def __init__(self, text: str, start: int = 0, outer: "Reader | None" = None) -> None:
        """With an `outer` reader, the text is a translation of one of its blocks."""
        self.text, self._outer = text, outer
        self.hidden = "\n" * start + _hidden(text[start:], outer is None)
        self._data = self.hidden.encode()
        self._further = array("q", map(re.Match.start, _FURTHER_BYTE.finditer(self._data)))
        self.html_blocks: list[list[Range]] = []  # the lines of each
        self.attributes: list[Stretch] = []  # the titles of links, and the like
        self._links: list[Any] = []  # those that are open

    def blocks(self) -> Iterator[Block]:
        events, block, context, heading = self._events(), None, "", False
        for event in events:
            kind, tag, _, start, end = event
            if (tag or kind) in _INLINE:
                block = block or Block(first := start - self._is_escaped(start), first, context)
                block.heading = heading
                if tag == "Image":
                    yield self._image(block, event, events)
                else:
                    self._add(block, event, events)
                continue
            if block:
                yield self._finished(block)
            one_line = tag == "TableCell" or (tag == "Heading" and self.hidden[start] == "#")
            block, context = None, tag if one_line and kind == "Start" else ""
            heading = (kind, tag) == ("Start", "Heading") and self.text[start] == self.hidden[start]
            if tag in ("CodeBlock", "HtmlBlock"):
                lines = [own[3:] for own in _through_end(events, tag) if own[0] == "Html"]
                self.html_blocks += [lines] if lines else []

    def _events(self) -> Iterator[_Event]:
        events: Any = pyromark.events_with_range(
            self.hidden, options=_OPTIONS, broken_link_callback=self._resolved
        )
        for event, place in events:
            value: Any
            kind, value = (event, None) if isinstance(event, str) else event.popitem()
            tag = ""
            if kind == "Start" or kind == "End":
                tag, value = (value, None) if isinstance(value, str) else value.popitem()
            yield kind, tag, value, *self._range(place)

    def _range(self, place: Any) -> Range:
        """The parser counts bytes."""
        start, end = place["start"], place["end"]
        return start - bisect_left(self._further, start), end - bisect_left(self._further, end)

    def _resolved(self, link: Any) -> tuple[str, str] | None:
        """[text][label] is a link even if another file defines the label, but a[i][j] is not."""
        at = link["span"]["start"]
        full = link["link_type"] == "Reference" and not self._data[at - 1 : at].isalnum()
        known = self._outer and _label(link["reference"]) in self._outer._definitions
        return ("", "") if full or known else None

    @cached_property
    def _definitions(self) -> dict[str, Any]:
        found = (
            pyromark.reference_definitions(self.hidden, options=_OPTIONS)
            if "]:" in self.hidden
            else {}
        )
        return {_label(label): definition for label, definition in found.items()}

    def add_defined_titles(self) -> None:
        for definition in self._definitions.values():
            if definition["title"]:
                self._add_title(*self._range(definition["span"]))

    def _is_escaped(self, at: int) -> bool:
        return self.hidden[at - 1 : at] == "\\"

    def _add(self, block: Block, event: _Event, events: Iterator[_Event]) -> None:
        kind, tag, value, start, end = event
        pieces = block.pieces
        self._note_prefix(block, event)
        if kind == "Text":
            self._add_text(block, value, start, end)
        elif kind in ("SoftBreak", "HardBreak"):
            pieces.append(LineEnd(Kind.BREAK, (start, end), soft=kind == "SoftBreak"))
        elif kind == "InlineHtml":
            pieces.append(InlineTag(Kind.POINT, (start, end)))
        elif tag in _PAIRS:
            size = (
                2 if tag == "Strong" or (tag != "Emphasis" and self.text[start + 1] == "~") else 1
            )
            role = Kind.OPEN if kind == "Start" else Kind.CLOSE
            pieces.append(Code(role, self.text[start] * size, tag))
            end = start + size if kind == "Start" else end
        elif tag == "Link" and kind == "End":
            end = self._close_link(block, self._links.pop(), start + 1, end)
        elif tag == "Link" and value["link_type"] not in ("Autolink", "Email"):
            self._links.append(value)
            pieces.append(Code(Kind.OPEN, "[", "link"))
            end = start + 1
        else:
            if tag:  # an address, or an image in another's description
                deque(_through_end(events, tag), 0)
            shown = value["dest_url"] if tag == "Link" else value if kind == "Code" else ""
            role = Kind.POINT if kind == "FootnoteReference" else Kind.WORD
            pieces.append(Shown(role, (start, end), text=shown))
        block.end = end

    def _note_prefix(self, block: Block, event: _Event) -> None:
        if block.pieces and isinstance(last := block.pieces[-1], LineEnd):
            prefix = _PREFIX.match(
                self.text, block.end, event[4] if event[0] == "End" else event[3]
            )
            block.pieces[-1] = replace(last, prefix=prefix[0] if prefix else "")

    def _add_text(self, block: Block, text: str, start: int, end: int) -> None:
        if start > block.end and self._is_escaped(start):
            block.spellings[ord(text[0])] = "\\" + text[0]
        if _MASK not in text or len(text) != end - start:
            block.pieces.append(text)
            if len(text) == 1 and self.text[start] == "&" and end - start > 1:
                block.spellings[ord(text)] = self.text[start:end]
            return
        for n, own in enumerate(_MASKED.split(text)):
            if n % 2:
                self._add_extension(block.pieces, start, start + len(own))
            elif own:
                block.pieces.append(own)
            start += len(own)

    def _add_extension(self, pieces: Segment, start: int, end: int) -> None:
        code, last = self.text[start:end], pieces[-1] if pieces else ""
        if code.startswith(_LINE_MARKS) or (
            code[:3] in ("{{<", "{{%") and self._is_line(start, end)
        ):
            pieces.append(Code(Kind.BREAK, (start, end)))
        elif code.startswith(("{{", "[[", "\\(")):
            pieces.append(Shown(Kind.WORD, (start, end), text=code))
        elif (
            code[0] == "{"
            and isinstance(last, Code)
            and last.markup[-1] == start
            and self.text[start - 1] == ")"
        ):
            pieces[-1] = replace(last, markup=(last.markup[0], end))  # a link's attributes
        else:
            pieces.append(Code(Kind.POINT, (start, end)))

    def _is_line(self, start: int, end: int) -> bool:
        before = self.text[max(0, start - 80) : start].rpartition("\n")[2]
        return not before.strip(" >") and self.text.startswith("\n", end)

    def _image(self, block: Block, event: _Event, events: Iterator[_Event]) -> Block:
        """To its sentence it is like a word, and its description is translated apart."""
        *_, link, start, end = event
        image = Block(start, start + 2, block.context, True, [Code(Kind.OPEN, "![", "link")])
        while (inner := next(events))[:2] != ("End", "Image"):
            self._add(image, inner, events)
        self._note_prefix(image, inner)
        image.end = self._close_link(image, link, start + 2, end)
        self._note_prefix(block, event)
        block.pieces.append(Code(Kind.WORD, (start, image.end)))
        block.end = image.end
        return self._finished(image)

    def _close_link(self, block: Block, link: Any, start: int, end: int) -> int:
        """`start` is that of its text. Tells where the link really ends."""
        form, at = link["link_type"], self.hidden.find("]", block.end, end)
        closing: str | Range = at, end
        if form.startswith(("Shortcut", "Collapsed")):  # its text is its label, until translated
            closing = f"][{self.text[start:at]}]"
            end += 2 * (form.startswith("Collapsed") and self.text.startswith("[]", end))
        elif form == "Inline" and link["title"]:
            self._add_title(at, end)
        block.pieces.append(Code(Kind.CLOSE, closing, "link"))
        return end

    def _add_title(self, start: int, end: int) -> None:
        if title := _TITLE.search(self.hidden, start, end):
            quote, text = title[1][0], html.unescape(_ESCAPE.sub(r"\1", title[1][1:-1]))
            self.attributes.append(Stretch(*title.span(1), [text], partial(_write_title, quote)))

    def _finished(self, block: Block) -> Block:
        if InlineTag in map(type, block.pieces):
            from mtpipe.documents.prose.markdown_html import with_tags

            block.pieces = with_tags(self, block.pieces)
        block.pieces = merged(block.pieces)
        text, source = text_of(block.pieces), self.text[block.start : block.end]
        for letter, spelling in list(block.spellings.items()):
            if text.count(chr(letter)) > source.count(spelling):
                del block.spellings[letter]
        if block.context == "TableCell":
            block.spellings[ord("|")] = r"\|"
        return block


def _hidden(text: str, whole: bool) -> str:
    """As long as the text, but with nothing that the parser would misread."""
    if whole and any(mark in text for mark in ("!!!", "???", "===")):
        text = _CONTAINER.sub(_as_item, text)
    if whole and "{" in text:
        text = _LISTING.sub(lambda own: re.sub(".", " ", own[0]), text)
    return _EXTENSION.sub(lambda own: _MASK * len(own[0]), text)


def _as_item(line: re.Match[str]) -> str:
    """An item of a list has the same indent. The title becomes a heading in that."""
    indent, marks, quote, title = line.groups("")
    return (indent + "-\t#".ljust(len(marks + quote)) + title).ljust(len(line[0]))


def _through_end(events: Iterator[_Event], tag: str) -> Iterator[_Event]:
    depth = 1
    while depth:
        yield (event := next(events))
        depth += (event[1] == tag) * (1 if event[0] == "Start" else -1)


def _label(text: str) -> str:
    return " ".join(text.casefold().split())


def _write_title(quote: str, segment: Segment, source: Source) -> str:
    text = re.sub(rf"[\\|{quote}]|&(?=\S)", r"\\\g<0>", one_line(text_of(segment)))
    return quote + text + quote
