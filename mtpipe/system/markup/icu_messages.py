"""The frames of ICU's and Java's messages: `{n, plural, one {a dog} other {# dogs}}`.

The texts in the branches are translated, and all that lies round them stays.
"""

import re
from collections.abc import Iterator

from mtpipe.text.normal import Range

_TOKEN = re.compile(
    r"(?P<select>\{\s*[\w.]+\s*,\s*(?:plural|select|selectordinal)\s*,[^{}]*+\{)"
    r"|(?P<choice>\{\s*\w+\s*,\s*choice\s*,[^{}#<≤]*+[#<≤])"
    r"|(?P<limit>\|\s*+-?[\d.∞]++\s*+[#<≤])|(?P<open>\{)|(?P<close>\})"
)
_AFTER_BRANCH = re.compile(r"\}\s*+(?:(?P<next>[=\w-]++\s*+\{)|\})")


def frames(text: str) -> Iterator[Range]:
    if "{" not in text:
        return
    inside: list[str | None] = []  # what each open brace began
    at = 0
    while token := _TOKEN.search(text, at):
        kind, at = token.lastgroup, token.end()
        within = inside[-1] if inside else None
        if kind == "close" and inside:
            inside.pop()
        elif kind in ("select", "choice", "open"):
            inside.append(kind)
        if (kind, within) == ("close", "select"):
            if after := _AFTER_BRANCH.match(text, token.start()):
                at = after.end()
                inside += ["select"] * bool(after["next"])
            yield token.start(), at
        elif kind in ("select", "choice") or (within == "choice" and kind != "open"):
            yield token.span()
