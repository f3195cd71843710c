"""JSON: flat or nested, i18next's plurals, Flutter's ARB, and Chrome's and FormatJS's records."""

import re

from mtpipe.documents.declared import Saved, read_exact
from mtpipe.documents.resources import json_text
from mtpipe.documents.resources.comments import comment_on
from mtpipe.documents.resources.json_text import Member, members, quoted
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

_ESCAPED_LETTER = re.compile(r"\\u(?!00[0-7])")


def read_entries(file: TextFile, settings: ImportSettings) -> Entries:
    saved = read_exact(file, file.whole())
    return tree_entries(file, saved, _tree(file, saved), quoted, settings)


def open_document(
    file: TextFile, data: bytes, languages: tuple[str, str], settings: FillSettings
) -> Document:
    saved = read_exact(file, data).in_unicode()
    return tree_document(file, saved, _tree(file, saved), quoted, languages, settings)


def _tree(file: TextFile, saved: Saved) -> Node:
    text, root = json_text.parse(file, saved)
    ascii_only = text.isascii() and _ESCAPED_LETTER.search(text) is not None

    def write(segment: Segment) -> str:
        return quoted(written(segment), ascii_only)

    def node(member: Member, depth: int) -> Node:
        name, key, span, value = member
        if isinstance(value, str):
            return Node(name, key, span, value, write, comment=comment(member))
        if depth == MAX_DEPTH:
            raise file.error(TOO_DEEP)
        inner = members(text, member) if isinstance(value, (dict, list)) else ()
        children = [node(own, depth + 1) for own in inner]
        return Node(name, key, span, children=children, comment=comment(member))

    def comment(member: Member) -> str:
        return "" if text is saved.text else comment_on(saved, member.key[0], member.span[1], "//")

    return node(root, 0)
