"""The YAML or TOML at the top of a page for a site generator. Only what readers see is text."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from mtpipe.documents.prose.stretches import Source, Stretch
from mtpipe.documents.segments import Segment, text_of

_KEY = "(?mi)^(?:abstract|description|excerpt|linktitle|sidebar_label|subtitle|summary|title)"
_YAML = re.compile(
    r"""(?s)---[ \t]*\n(?=(?:\s*#[^\n]*\n)*+\s*["']?[\w-][^\n:]*:\s|---)"""  # and so is no rule
    r"(.*?)(?<=\n)(?:---|\.\.\.)[ \t]*\n"
)
_TOML = re.compile(r"(?s)\+\+\+[ \t]*\n(.*?)(?<=\n)\+\+\+[ \t]*\n")
_YAML_ENTRY = re.compile(_KEY + r":(?=\s).*+(?:\n++[ \t].*+)*+")
_TOML_ENTRY = re.compile(_KEY + r""" *= *("(?:\\["\\]|[^"\\\n])++"|'[^'\n]++')""")
_BARE = re.compile(r"(?i)(?!(?:y|n|yes|no|on|off|true|false|null)$)[^\W\d_](?:(?!: | #).)*(?<!:)")


def front_matter(text: str) -> tuple[int, list[Stretch]]:
    """Where it ends, and its texts."""
    if match := _YAML.match(text):
        return match.end(), list(_yaml_stretches(text, *match.span(1)))
    if match := _TOML.match(text):
        values = _TOML_ENTRY.finditer(text, *match.span(1))
        return match.end(), [Stretch(*v.span(1), [_toml_value(v[1])], _quoted) for v in values]
    return 0, []


def _toml_value(string: str) -> str:
    return json.loads(string, strict=False) if string[0] == '"' else string[1:-1]


def _yaml_stretches(text: str, start: int, end: int) -> Iterator[Stretch]:
    """Each entry is parsed alone, so no alias is expanded, and a fault elsewhere does no harm."""
    import yaml  # slow to load, and only front matter needs it

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    for entry in _YAML_ENTRY.finditer(text, start, end):
        try:
            value = list(islice(yaml.parse(entry[0], loader), 5))[4]  # stream, document, map, key
        except yaml.YAMLError:
            continue
        if isinstance(value, yaml.ScalarEvent) and not value.anchor and not value.tag:
            first, last = value.start_mark.index, len(entry[0][: value.end_mark.index].rstrip())
            write = _quoted if value.style in ('"', "'") else _bare
            if value.style or _BARE.match(value.value):  # and so is no date, null or the like
                yield Stretch(entry.start() + first, entry.start() + last, [value.value], write)


def _quoted(segment: Segment, source: Source) -> str:
    """JSON's strings are valid in both languages."""
    return json.dumps(text_of(segment), ensure_ascii=False)


def _bare(segment: Segment, source: Source) -> str:
    text = text_of(segment).strip()
    return text if text.isprintable() and _BARE.fullmatch(text) else _quoted(segment, source)
