"""Format strings: a translation must use the arguments of its source, or the program fails.

The grammars are those that gettext's manual gives for each `*-format` flag.
"""

import re
from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

_PRINTF = (
    r"%(?:(?P<name>\d+)\$|\((?P<key>[^()]*)\))?[-+#0 'I]*(?:\d+|\*(?:\d+\$)?)?"
    r"(?:\.(?:\d*|\*(?:\d+\$)?))?(?P<type>(?:hh?|ll?|[zjtL])?[a-zA-Z@]|<\w+>)"
)
_BRACES = r"\{(?P<name>[^{}:!,]*)(?:[^{}]|\{[^{}]*\})*\}"


class Grammar(NamedTuple):
    directive: str  # its groups `name`, `key` or `number` name the argument; `type` must agree
    doubled: str = ""  # the characters that stand for themselves when written twice


_GRAMMARS = {
    flag: grammar
    for flags, grammar in {
        "c objc python php perl javascript awk lua tcl elisp librep d ocaml modula2 "
        "gfc-internal": Grammar(_PRINTF, "%"),
        "ruby": Grammar(
            r"%[-+#0 \d.]*[{<](?P<number>\w+)(?:\}|>[-+#0\d.]*[a-zA-Z])|" + _PRINTF, "%"
        ),
        "boost": Grammar(r"%(?P<number>\d+)%|%\|[^|]*\||" + _PRINTF, "%"),
        "gcc-internal": Grammar(r"%(?:(?P<name>\d+)\$)?(?P<type>[<>']|[q+#lw.*\d]*[a-zA-Z])", "%"),
        "java-printf": Grammar(
            r"%(?:(?P<name>\d+)\$|<)?[-+#0 ,(]*[\d.]*(?P<type>[tT]?[a-zA-Z])", "%"
        ),
        "go": Grammar(r"%[-+#0 ]*[\d.*]*(?:\[(?P<name>\d+)\])?(?P<type>[a-zA-Z])", "%"),
        "object-pascal": Grammar(r"%(?:(?P<name>\d+):)?-?[\d.*]*(?P<type>[a-zA-Z])", "%"),
        "smalltalk ycp": Grammar(r"%(?P<name>\d)", "%"),
        "qt qt-plural kde kde-kuit": Grammar(r"%L?(?P<name>\d\d?|n)"),
        "lisp scheme": Grammar(r"~(?:[-+\d,#vV]|'.)*(?P<type>[:@]*[^~])", "~"),
        "python-brace csharp rust c++": Grammar(_BRACES, "{}"),
        "perl-brace": Grammar(r"\{(?P<name>\w+)\}"),
        "sh": Grammar(r"\$(?:(?P<name>\w+)|\{(?P<key>\w+)\})"),
        # MessageFormat: braces in apostrophes are text, and a choice holds text to translate.
        "java": Grammar(r"(?P<key>'[{}][^']*')|\{(?P<name>\d+)(?P<type>,\s*\w+|)", "'"),
    }.items()
    for flag in flags.split()
}


class FormatString:
    """What the flags of an entry demand of its translation."""

    def __init__(self, flags: Iterable[str]) -> None:
        names = [flag.removeprefix("possible-").removesuffix("-format") for flag in flags]
        self._grammars = [_GRAMMARS[name] for name in names if name in _GRAMMARS]
        self._java = "java" in names

    def plain(self, text: str) -> str:
        """As an engine or a corpus should have it: Java's doubled apostrophe splits words."""
        return text.replace("''", "'") if self._java else text

    def fits(self, source: str, target: str, all_needed: bool = True) -> bool:
        for grammar in self._grammars:
            wanted, found = _arguments(grammar, source), _arguments(grammar, target)
            if found - wanted or (all_needed and wanted - found):
                return False
        return True

    def written(self, source: str, target: str, all_needed: bool = True) -> str | None:
        """A plain translation as a format string, or None if its arguments are other ones."""
        if not self._java and self.fits(source, target, all_needed):
            return target
        for grammar in self._grammars:
            target = _mended(grammar, source, target)
        return target if self.fits(source, target, all_needed) else None


def has_same_arguments(one: str, other: str) -> bool:
    """By the commonest grammars, since many entries have no flag."""
    return FormatString(["c", "python-brace"]).fits(one, other)


def _pieces(grammar: Grammar, text: str) -> list[re.Match[str]]:
    """The directives, and special characters that stand alone."""
    twice = "".join(re.escape(2 * own) + "|" for own in grammar.doubled)
    alone = "".join("|" + re.escape(own) for own in grammar.doubled)
    found = re.finditer(f"{twice}(?P<whole>{grammar.directive}{alone})", text)
    return [piece for piece in found if piece["whole"]]


def _name(piece: re.Match[str]) -> str | None:
    return next(filter(None, map(piece.groupdict().get, ("name", "key", "number"))), None)


def _arguments(grammar: Grammar, text: str) -> set[tuple[str, str]]:
    """An argument with no name is known by its turn, so `%2$s %1$d` fits `%d %s`."""
    turns, found = count(1), set()
    for piece in _pieces(grammar, text):
        if piece[0] in [*grammar.doubled]:
            found.add((piece[0], ""))
        else:
            found.add((_name(piece) or str(next(turns)), piece.groupdict().get("type") or ""))
    return found


def _mended(grammar: Grammar, source: str, target: str) -> str:
    """Special characters are doubled, and directives with no name get their order back."""
    own = [piece for piece in _pieces(grammar, source) if piece[0] not in [*grammar.doubled]]
    unnamed = [piece[0] for piece in own if not _name(piece)]
    kept = [piece[0] for piece in own] + [2 * mark for mark in grammar.doubled if mark != "'"]
    either = "|".join(map(re.escape, [*sorted(kept, key=len)[::-1], *grammar.doubled]))
    turns = iter(unnamed)

    def mended(piece: re.Match[str]) -> str:
        if piece[0] in unnamed:
            return next(turns, piece[0])
        return piece[0] * (1 if piece[0] in kept else 2)

    return re.sub(either, mended, target) if either else target
