"""YAML, also with Rails's language at the top. libyaml's events tell where each value is.

No alias is expanded: its text is translated where the anchor is.
"""

import re
import textwrap
from collections.abc import Iterator
from functools import partial
from typing import Any

import yaml

from mtpipe.documents.declared import Saved, read_exact
from mtpipe.documents.edits import Span
from mtpipe.documents.resources.comments import comment_on
from mtpipe.documents.resources.json_text import quoted
from mtpipe.documents.resources.trees import (
    MAX_DEPTH,
    TOO_DEEP,
    Node,
    tree_document,
    tree_entries,
)
from mtpipe.documents.segments import Document, Segment, written
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Entries
from mtpipe.files import TextFile

MAX_REPEATED = 1_000_000  # values that a file's aliases stand for
_STRING = "tag:yaml.org,2002:str"
_RESOLVER = yaml.resolver.Resolver()
_PROPERTIES = re.compile(r"(?:[&!]\S*+(?:\s|#.*)*+)*+")  # an anchor and a tag
_BLOCK_HEADER = re.compile(r"[^\r\n]*+\s*+")
_NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
# With what Ruby or YAML 1.2 would take for a symbol, a boolean or a number.
_NOT_PLAIN = re.compile(r"""[-?:,\[\]{}#&*!|>'"%@`\s]|(?i:[yn]|[+.\d][\w.,+-]*)$""")
_ENDS_PLAIN = re.compile(r":\s|\s#|[\t\n]|[:\s]$")
_FOLDED_BREAK = re.compile(r"(?m)^[^ \t\n].*\n(?=\n*+[^ \t\n])")


def read_entries(file: TextFile, settings: ImportSettings) -> Entries:
    saved = read_exact(file, file.whole())
    return tree_entries(file, saved, _Reader(file, saved).tree(), _spelled, settings)


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    saved = read_exact(file, data).in_unicode()
    return tree_document(file, saved, _Reader(file, saved).tree(), _spelled, languages, settings)


class _Reader:
    def __init__(self, file: TextFile, saved: Saved) -> None:
        self._file, self._saved = file, saved
        self._events: Iterator[Any] = yaml.parse(saved.text, yaml.CSafeLoader)
        self._sizes: dict[str, int] = {}  # by anchor, with its own aliases expanded
        self._count = self._repeated = 0

    def tree(self) -> Node:
        try:
            documents = [
                self._node(next(self._events), None, False, 0)
                for event in self._events
                if isinstance(event, yaml.DocumentStartEvent)
            ]
        except yaml.YAMLError as error:
            mark = getattr(error, "problem_mark", None)
            cause = getattr(error, "problem", None) or getattr(error, "reason", "")
            line = mark and mark.line + 1
            raise self._file.error(f"not valid YAML ({cause}); repair it", line) from None
        if len(documents) == 1:
            return documents[0]
        numbered = [node._replace(name=str(n)) for n, node in enumerate(documents, 1)]
        return Node(None, (0, 0), (0, 0), children=numbered)

    def _node(self, event: Any, key: Any, flow: bool, depth: int) -> Node:
        """`key` is the first event of its key, if it has one."""
        span, before = _span(event), self._count
        name, place = (getattr(key, "value", "?"), _span(key)) if key else (None, span)
        self._count += 1
        if isinstance(event, yaml.ScalarEvent):
            node = self._scalar(event, name, place, flow)
        elif isinstance(event, yaml.AliasEvent):
            return self._alias(event, Node(name, place, span))
        elif depth == MAX_DEPTH:
            raise self._file.error(TOO_DEEP, event.start_mark.line + 1)
        else:
            children = list(self._children(event, depth + 1))
            comment = comment_on(self._saved, place[0], place[1], "#") if key else ""
            comma = bool(event.flow_style)
            node = Node(name, place, span, children=children, comma=comma, comment=comment)
        if event.anchor:
            self._sizes[event.anchor] = self._count - before
        return node

    def _children(self, parent: Any, depth: int) -> Iterator[Node]:
        flow, mapping = bool(parent.flow_style), isinstance(parent, yaml.MappingStartEvent)
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            if not mapping:
                yield self._node(event, None, flow, depth)
                continue
            if event.anchor or not isinstance(event, yaml.ScalarEvent):
                self._node(event, None, flow, depth)
            yield self._node(next(self._events), event, flow, depth)

    def _alias(self, event: Any, node: Node) -> Node:
        self._count += (size := self._sizes.get(event.anchor, 1))
        self._repeated += size
        if self._repeated > MAX_REPEATED:
            cause = f"its aliases stand for over {MAX_REPEATED:,} values"
            raise self._file.error(f"{cause}; is it the right file?", event.start_mark.line + 1)
        return node

    def _scalar(self, event: Any, name: str | None, key: Span, flow: bool) -> Node:
        (start, end), text, value, style = _span(event), self._saved.text, event.value, event.style
        if event.tag not in (None, "!", _STRING) or not value.strip():
            return Node(name, key, (start, end))
        if not style and event.tag != _STRING and (value[0] == ":" or not _is_string(value)):
            return Node(name, key, (start, end))
        start = _PROPERTIES.match(text, start).end()  # type: ignore[union-attr]
        comment = comment_on(self._saved, key[0], start + 1 if style in ("|", ">") else end, "#")
        write = _double if style == '"' else _single if style == "'" else partial(_plain, flow)
        if style in ("|", ">"):
            start = _BLOCK_HEADER.match(text, start).end()  # type: ignore[union-attr]
            body = text[start:end].rstrip()
            end, write = start + len(body), self._block_writer(start, body, value, style)
            value = value.strip()
        fixed = bool(event.anchor) or text[key[0]] in "&!"
        return Node(name, key, (start, end), value, write, fixed=fixed, comment=comment)

    def _block_writer(self, start: int, body: str, value: str, style: str) -> partial[str]:
        text, value = self._saved.text, value.lstrip("\n")
        column = len(text[max(0, start - 400) : start].splitlines()[-1].rpartition("\n")[2])
        indent = (column if text[start - 1] in " \t" else 0) - (len(value) - len(value.lstrip(" ")))
        lines = [line.strip() for line in body.splitlines()]
        wrapped = len(lines) > value.strip().count("\n") * 2 + 1
        width = max(40, *map(len, lines)) if wrapped else 1 << 30
        return partial(_block, self._saved.newline, " " * indent, width if style == ">" else 0)


def _span(event: Any) -> Span:
    return event.start_mark.index, event.end_mark.index


def _is_string(plain: str) -> bool:
    return _RESOLVER.resolve(yaml.ScalarNode, plain, (True, False)) == _STRING


def _spelled(text: str) -> str:
    return _plain(True, [text])


def _plain(flow: bool, segment: Segment) -> str:
    text = written(segment)
    unsafe = _NOT_PLAIN.match(text) or _ENDS_PLAIN.search(text) or _NEEDS_ESCAPE.search(text)
    if unsafe or not _is_string(text) or (flow and set(text) & set(",:?[]{}")):
        return _double(segment)
    return text


def _single(segment: Segment) -> str:
    if "\n" in (text := written(segment)) or _NEEDS_ESCAPE.search(text):
        return _double(segment)
    return "'" + text.replace("'", "''") + "'"


def _double(segment: Segment) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted(written(segment)))


def _block(newline: str, indent: str, width: int, segment: Segment) -> str:
    """A block is folded if it has a `width`. It has no escapes, so what needs one is dropped."""
    text = _NEEDS_ESCAPE.sub("", written(segment)).strip()
    lines = text.split("\n")
    if width:
        lines = _FOLDED_BREAK.sub(r"\g<0>\n", text).split("\n")
        lines = [piece for line in lines for piece in _wrapped(line, width)]
    return newline.join([lines[0], *(line and indent + line for line in lines[1:])])


def _wrapped(line: str, width: int) -> list[str]:
    """Folding gives back one space for each break, and leaves an indented line alone."""
    if len(line) <= width or line != " ".join(line.split()):
        return [line]
    return textwrap.wrap(line, width, break_long_words=False, break_on_hyphens=False)
