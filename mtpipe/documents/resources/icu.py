"""The choices inside ICU messages: `{n, plural, one {a dog} other {# dogs}}`."""

import re
from dataclasses import replace
from typing import NamedTuple

from mtpipe.documents.plurals import CATEGORIES, categories, source_forms
from mtpipe.documents.resources.messages import showing_number
from mtpipe.documents.segments import Code, Segment, merged, text_of
from mtpipe.documents.units import Usage

MAX_DEPTH = 4  # each level may multiply the branches by six
_CHOICE = re.compile(r"\{\s*[\w.]+\s*,\s*(plural|selectordinal|select)\s*,(?:\s*offset:\s*\d+)?")
_SELECTOR = re.compile(r"(\s*)([=\w-]+)(\s*)\{")
_END = re.compile(r"\s*\}")
_BRACE = re.compile("[{}]")
_STAND_IN = re.compile(r"(\{_code\d+\})")  # reads as a placeholder, which a code may be


class Branch(NamedTuple):
    before: str
    selector: str
    after: str
    message: str


class Choice(NamedTuple):
    kind: str
    head: str
    branches: dict[str, Branch]
    tail: str


def for_target(segment: Segment, usage: Usage, languages: tuple[str, str]) -> tuple[Segment, Usage]:
    """The message with a branch for each of the target's categories, still to be translated.

    A branch that is copied gets copies of its codes. Their markup must be strings.
    """
    if "{" not in (text := text_of(segment)) or _STAND_IN.search(text):
        return segment, usage
    codes = {own.markup: own for own in segment if isinstance(own, Code)}
    names = {markup: f"{{_code{n}}}" for n, markup in enumerate(codes)}
    before = "".join(own if isinstance(own, str) else names[own.markup] for own in segment)
    if (after := with_categories(before, languages)) == before:
        return segment, usage
    named = dict(zip(names.values(), codes.values()))
    pieces = merged(replace(named[own]) if own in named else own for own in _STAND_IN.split(after))
    return pieces, usage if codes else usage._replace(original=text)


def with_categories(text: str, languages: tuple[str, str], depth: int = 0) -> str:
    if "{" not in text or depth == MAX_DEPTH:
        return text
    parts = []
    for part in _parts(text):
        if isinstance(part, Choice):
            kept = part.branches.values() if part.kind == "select" else _branches(part, languages)
            inner = (
                f"{before}{selector}{after}{{{with_categories(message, languages, depth + 1)}}}"
                for before, selector, after, message in kept
            )
            part = part.head + "".join(inner) + part.tail
        parts.append(part)
    return "".join(parts)


def _branches(choice: Choice, languages: tuple[str, str]) -> list[Branch]:
    ordinal = choice.kind == "selectordinal"
    source, target = (categories(language, ordinal) for language in languages)
    if source.keys() == target.keys():
        return list(choice.branches.values())
    forms = {name: own for name, own in choice.branches.items() if name in CATEGORIES}
    exact = [own for name, own in choice.branches.items() if name not in CATEGORIES]
    general = showing_number({name: own.message for name, own in forms.items()})
    return exact + [
        forms["other"]._replace(selector=name, message=forms[form].message)
        for name, form in source_forms(languages, frozenset(forms), general, ordinal).items()
        if name == "other" or any(f"={n}" not in choice.branches for n in target[name])
    ]


def readings(text: str) -> dict[str, str]:
    """The whole message as it reads for each selector of its first choice; empty if it has none."""
    parts = _parts(text) if "{" in text else []
    first = next((part for part in parts if isinstance(part, Choice)), None)
    return {selector: _reading(parts, selector, 1) for selector in first.branches} if first else {}


def _reading(parts: list[str | Choice], selector: str, depth: int) -> str:
    texts = []
    for part in parts:
        if isinstance(part, Choice):
            part = part.branches.get(selector, part.branches["other"]).message
            part = _reading(_parts(part), selector, depth + 1) if depth < MAX_DEPTH else part
        texts.append(part)
    return "".join(texts)


def _parts(text: str) -> list[str | Choice]:
    """From a malformed choice on, all is text."""
    parts: list[str | Choice] = []
    at = 0
    while (head := _CHOICE.search(text, at)) and (found := _choice(text, head)):
        parts += text[at : head.start()], found[0]
        at = found[1]
    return [*parts, text[at:]]


def _choice(text: str, head: re.Match[str]) -> tuple[Choice, int] | None:
    branches, at = {}, head.end()
    while (start := _SELECTOR.match(text, at)) and (at := _closed(text, start.end())):
        branches[start[2]] = Branch(start[1], start[2], start[3], text[start.end() : at - 1])
    if "other" not in branches or not at or not (end := _END.match(text, at)):
        return None
    return Choice(head[1], head[0], branches, end[0]), end.end()


def _closed(text: str, at: int) -> int:
    """Past the brace that closes the one before `at`, or 0."""
    depth = 1
    for brace in _BRACE.finditer(text, at):
        if not (depth := depth + (1 if brace[0] == "{" else -1)):
            return brace.end()
    return 0
