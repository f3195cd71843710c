"""JSON and YAML as trees of keys, and the conventions that programs lay on both."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mtpipe.documents.declared import Saved
from mtpipe.documents.edits import Span
from mtpipe.documents.locale_paths import is_locale, language_of
from mtpipe.documents.plurals import CATEGORIES, categories
from mtpipe.documents.resources.comments import is_marked
from mtpipe.documents.resources.keyed import document_of, entries_of
from mtpipe.documents.resources.messages import segment_of
from mtpipe.documents.resources.records import Form, Key, Label, Plural, Resource, Text, Writer
from mtpipe.documents.resources.settings_files import is_in_doubt, refuse_data
from mtpipe.documents.segments import Document, written
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.documents.units import Entries
from mtpipe.files import TextFile

MAX_DEPTH = 64
TOO_DEEP = f"is nested more than {MAX_DEPTH} deep; is it the right file?"
_FORM = re.compile(rf"(.*?)(?:^|[_.])({'|'.join(CATEGORIES)})")
_NOTE = re.compile(r"[@#]|//|\$schema$|_+comment")  # ARB's and MediaWiki's @key, and stand-ins
# Chrome's and FormatJS's files give each message a record, the rest of which is for translators.
_MESSAGES = frozenset(["message", "defaultMessage"])
_RECORD = _MESSAGES | {"description", "placeholders", "comment", "id"}
_RAILS_SETTINGS = re.compile(r"date\.order|i18n\.(?:transliterate|plural)|number\..*round_mode")


class Node(NamedTuple):
    name: str | None  # None in a list
    key: Span  # with any quotation marks
    span: Span  # of the value, or of the part of it that `write` makes
    text: str | None = None  # None for all but a string
    write: Writer = written
    children: Sequence["Node"] = ()
    comma: bool = True  # whether commas part the children
    fixed: bool = False  # whether it may be neither copied nor removed
    comment: str = ""


def tree_entries(
    file: TextFile, saved: Saved, root: Node, spell: Callable[[str], str], settings: ImportSettings
) -> Entries:
    """`spell` writes a string as the format does."""
    root, label = _labelled(file, root, spell, settings.languages)
    language = label.language if label else language_of(file.path, settings.languages)
    return entries_of(file, saved, Resource(list(_items(root, language)), label), settings)


def tree_document(
    file: TextFile,
    saved: Saved,
    root: Node,
    spell: Callable[[str], str],
    languages: tuple[str, str],
    settings: FillSettings,
) -> Document:
    root, label = _labelled(file, root, spell, languages)
    if not label and is_in_doubt(file, languages, settings):
        refuse_data(file, _values(root), settings, _has_records(root))
    resource = Resource(list(_items(root, languages[0])), label)
    return document_of(file, saved, resource, languages, settings)


def _labelled(
    file: TextFile, root: Node, spell: Callable[[str], str], languages: Sequence[str]
) -> tuple[Node, Label | None]:
    """Where the texts are, and the language: Rails has it as the one key, ARB as @@locale."""
    if root.text is not None:
        raise file.error("holds a single value, with no key; is it the right file?")
    nodes = root.children
    if nodes and all(node.children and is_locale(node.name or "", languages) for node in nodes):
        if len(nodes) > 1:
            names = ", ".join(node.name or "" for node in nodes[:5])
            raise file.error(f"holds several languages ({names}); give each a file of its own")
        return nodes[0], Label(nodes[0].name or "", nodes[0].key, spell)
    for node in nodes:
        if node.name == "@@locale" and node.text:
            return root, Label(node.text, node.span, lambda code: spell(code.replace("-", "_")))
    return root, None


def _items(node: Node, language: str | None, key: Key = ()) -> Iterator[Text | Plural]:
    children = _for_translation(node.children)
    plurals = dict(_plurals(node, children, language, key))
    for place, child in enumerate(children):
        if child.name in plurals:
            yield from plurals[child.name]
            continue
        # Two lists are paired by place only if they are equally long.
        own = (*key, f"{place + 1}/{len(children)}" if child.name is None else child.name)
        if own[0] in ("date", "i18n", "number") and _RAILS_SETTINGS.fullmatch(".".join(own)):
            continue
        if child.text is not None:
            yield Text(own, child.span, segment_of(child.text), child.write)
        else:
            yield from _items(child, language, own)


def _for_translation(nodes: Sequence[Node]) -> Sequence[Node]:
    names = {node.name for node in nodes}
    if names & _MESSAGES and names <= _RECORD and _is_record(nodes):
        marked = any(map(_is_marked, nodes))
        return [node for node in nodes if node.name in _MESSAGES and not marked]
    left = {
        node.name[1:]
        for node in nodes
        if node.name and node.name[0] == "@" and any(map(_is_marked, node.children))
    }
    return [
        node
        for node in nodes
        if not (node.name in left or _NOTE.match(node.name or ""))
        and not (node.comment and is_marked(node.comment))
    ]


def _is_record(nodes: Sequence[Node]) -> bool:
    return any(node.name in _MESSAGES and node.text is not None for node in nodes)


def _is_marked(node: Node) -> bool:
    return node.name in ("description", "comment") and is_marked(node.text or "")


def _plurals(
    parent: Node, nodes: Sequence[Node], language: str | None, key: Key
) -> Iterator[tuple[str | None, list[Plural]]]:
    """The name of each form, the first with its plural: `one` in Rails, `file_one` in i18next."""
    groups: dict[str, dict[str, Node]] = defaultdict(dict)
    for node in nodes:
        if node.name and node.name.endswith(CATEGORIES) and (match := _FORM.fullmatch(node.name)):
            groups[match[1]][match[2]] = node
    for stem, group in groups.items():
        ordinal = stem.endswith("_ordinal")
        if _is_plural(group, language, ordinal):
            forms = {name: _form(node, name) for name, node in group.items()}
            plurals = [Plural((*key, stem) if stem else key, forms, parent.comma, ordinal, True)]
            for node in group.values():
                yield node.name, plurals
                plurals = []


def _is_plural(group: dict[str, Node], language: str | None, ordinal: bool) -> bool:
    """Neither a lone gender_other, nor step_one and step_two beside step_other."""
    if "other" not in group or any(node.text is None or node.fixed for node in group.values()):
        return False
    known = categories(language, ordinal).keys() if language else set(CATEGORIES)
    return group.keys() <= {"zero", "one", *known} and (len(group) > 1 or len(known) == 1)


def _form(node: Node, category: str) -> Form:
    start, end = node.key
    end -= end - start > len(node.name or "")  # a quotation mark
    text = Text((), node.span, segment_of(node.text or ""), node.write)
    return Form(text, (start, node.span[1]), (end - len(category), end))


def _values(node: Node) -> Iterator[str | None]:
    """Each value at a leaf, or None if it is no string."""
    for child in _for_translation(node.children):
        yield from _values(child) if child.children else [child.text]


def _has_records(node: Node) -> bool:
    """Whether some list holds mappings, as tables of data do."""
    return any(
        (child.name is None and any(own.name for own in child.children)) or _has_records(child)
        for child in _for_translation(node.children)
    )
