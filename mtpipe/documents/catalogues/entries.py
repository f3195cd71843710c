"""The entries of a PO file, each with the lines that it stands on, so that the rest can be kept."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from mtpipe.files import TextFile

_STRING = r'"((?:[^"\\]++|\\.)*+)"'
_STRINGS = re.compile(_STRING)
_LINE = re.compile(
    r"(?:(?P<keyword>msgctxt|msgid_plural|msgid|msgstr|domain)\s*+(?:\[\s*(?P<form>\d{1,3})\s*\])?)?"
    rf"\s*+(?P<strings>(?:{_STRING}\s*+)*+)(?:#.*)?"
)
# Which keywords each may follow.
_FOLLOWS = {
    "domain": ("", "msgstr", "msgstr[]"),
    "msgctxt": ("", "msgstr", "msgstr[]"),
    "msgid": ("", "msgstr", "msgstr[]", "msgctxt"),
    "msgid_plural": ("msgid",),
    "msgstr": ("msgid",),
    "msgstr[]": ("msgid_plural", "msgstr[]"),
}
_BYTE = r"\\(?:[0-3]?[0-7]{1,2}|x[0-9a-fA-F]{1,2})"
_ESCAPE = re.compile(rf'((?:{_BYTE})++)|\\([abfnrtv\\"])')
_NAMED = dict(zip('abfnrtv\\"', '\a\b\f\n\r\t\v\\"'))
_ESCAPES = {code: f"\\{code:03o}" for code in range(32)}
_ESCAPES |= {ord(character): "\\" + name for name, character in _NAMED.items()}
_SPECIAL = re.compile(r'[\0-\x1f"\\]')
_TEXT_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_INVALID = "not valid PO; check it with msgfmt"
_WIDTH = 79
_ROW = re.compile(rf".{{1,{_WIDTH - 2}}}$|.{{1,{_WIDTH - 3}}} |[^ ]+ ?| ")


@dataclass
class Entry:
    start: int = 0  # the index of its first line
    comments: list[str] = field(default_factory=list)  # the lines before its first keyword
    context: str | None = None
    ids: list[str] = field(default_factory=list)  # the text, and then any plural
    forms: list[str] = field(default_factory=list)
    places: list[range] = field(default_factory=list)  # the lines of each form
    flags: list[str] = field(init=False)

    def __post_init__(self) -> None:
        self.flags = " ".join(self.noted("#,")).replace(",", " ").split() if self.comments else []

    def noted(self, mark: str) -> list[str]:
        lines = map(str.strip, self.comments)
        return [line[len(mark) :].removeprefix(" ") for line in lines if line.startswith(mark)]

    def is_header(self) -> bool:
        return self.ids == [""] and self.context is None


def parse_entries(file: TextFile, lines: list[str], encoding: str) -> list[Entry]:
    """Obsolete entries are left out. An escaped number is a byte in the `encoding`."""
    entries: list[Entry] = []
    last, end = "", 0
    for keyword, form, text, place in _fields(file, lines, encoding):
        if last not in _FOLLOWS[keyword] or (form and int(form) != len(entries[-1].forms)):
            raise file.error(_INVALID, place.start + 1)
        if keyword in ("msgctxt", "msgid") and last != "msgctxt":
            # The comments of an obsolete entry are its own, and blank lines are nobody's.
            obsolete = [n for n in range(end, place.start) if lines[n].lstrip().startswith("#~")]
            start = obsolete[-1] + 1 if obsolete else end
            start = next(n for n in range(start, place.stop) if lines[n].strip())
            entries.append(Entry(start, lines[start : place.start]))
        if keyword == "msgctxt":
            entries[-1].context = text
        elif keyword.startswith("msgid"):
            entries[-1].ids.append(text)
        elif keyword != "domain":
            entries[-1].forms.append(text)
            entries[-1].places.append(place)
        last, end = "" if keyword == "domain" else keyword, place.stop
    if last not in _FOLLOWS["msgctxt"]:
        raise file.error(_INVALID, end)
    return entries


def _fields(
    file: TextFile, lines: list[str], encoding: str
) -> Iterator[tuple[str, str | None, str, range]]:
    """Each keyword, with its index, its text and its lines."""
    found: list[tuple[re.Match[str], list[str], list[int]]] = []
    for number, line in enumerate(map(str.strip, lines)):
        if not line or line[0] == "#":
            continue
        if not (match := _LINE.fullmatch(line)) or not (found or match["keyword"]):
            raise file.error(_INVALID, number + 1)
        if match["keyword"]:
            found.append((match, [], []))
        found[-1][1].extend(_STRINGS.findall(match["strings"]))
        found[-1][2].append(number)
    for match, strings, numbers in found:
        keyword = match["keyword"] + "[]" * bool(match["form"])
        if not strings or keyword not in _FOLLOWS:
            raise file.error(_INVALID, numbers[0] + 1)
        try:
            text = unescaped("".join(strings), encoding)
        except UnicodeError:
            cause = f"its escapes are not valid {encoding}"
            raise file.error(f"{cause}; check the header's charset", numbers[0] + 1) from None
        yield keyword, match["form"], text, range(numbers[0], numbers[-1] + 1)


def unescaped(text: str, encoding: str, errors: str = "strict") -> str:
    def character(escape: re.Match[str]) -> str:
        return _NAMED[escape[2]] if escape[2] else _decoded(escape[1], encoding, errors)

    return _ESCAPE.sub(character, text) if "\\" in text else text


def _decoded(escapes: str, encoding: str, errors: str) -> str:
    codes = (int(own[1:], 16) if own[0] == "x" else int(own, 8) for own in escapes.split("\\")[1:])
    return bytes(codes).decode(encoding, errors)


def without_bytes(line: str, encoding: str) -> str:
    """The line with letters for its escaped bytes, so that it can change its encoding."""

    def letters(escape: re.Match[str]) -> str:
        text = _decoded(escape[1], encoding, "replace") if escape[1] else ""
        return escape[0] if text.isascii() else _SPECIAL.sub(_escape, text)

    return line if line.startswith("#") else _ESCAPE.sub(letters, line)


def _escape(special: re.Match[str]) -> str:
    return _ESCAPES[ord(special[0])]


def field_lines(keyword: str, text: str, wrapped: bool = True) -> list[str]:
    """As gettext sets them: broken after each line feed, and at spaces to fit its width."""
    rows = [_SPECIAL.sub(_escape, row) for row in _TEXT_LINE.findall(text)]
    line = f'{keyword} "{"".join(rows)}"'
    if len(rows) < 2 and (len(line) <= _WIDTH or not wrapped):
        return [line]
    rows = [piece for row in rows for piece in _ROW.findall(row)] if wrapped else rows
    return [f'{keyword} ""', *(f'"{row}"' for row in rows)]
