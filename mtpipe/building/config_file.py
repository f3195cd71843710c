"""The slips in a file of settings that make would pass over in silence."""

import difflib
import re
from collections.abc import Collection, Sequence

from mtpipe.building.settings import SETTINGS
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.progress import log

_START = re.compile(r"\s*(?:(?:export|override)\s+)*([\w.-]+)\s*(?:([:+?!]*=)|:)")
_COMMENT = re.compile(r"(?<!\\)#.*")
_ONE_LETTER = re.compile(r"\$\$|\$(\w)(\w*)")  # make reads $HOME as $(H)OME


def check_config(path: str, variables: Collection[str], arguments: Sequence[str]) -> set[str]:
    """Returns the names that the file assigns. `variables` are all that make found defined."""
    text = b"".join(block.data for block in TextFile(path, None).blocks()).decode(errors="replace")
    text = _COMMENT.sub("", text.removeprefix("\ufeff"))
    used = set(re.findall(r"(?:\$[({]?|ifn?def +)([\w.-]+)", " ".join([text, *arguments])))
    assigned, continued, in_rule = set(), False, False
    for number, line in enumerate(text.split("\n"), 1):
        if in_rule and line.startswith("\t"):
            continue
        if not continued and (start := _START.match(line)):
            name, in_rule = start[1], not start[2]
            if in_rule:
                _check_rule(name, path, number)
            elif name not in SETTINGS and name not in used:
                log.warning("%s:%d: %s", path, number, unknown_setting(name))
            assigned.add(name)
        for letter, rest in _ONE_LETTER.findall(line):
            if letter and letter not in variables:
                name = letter + rest
                remedy = f"write $({name}) for its value, or $${name} for a dollar sign"
                raise UserError(f"make would drop the ${letter} of ${name}; {remedy}", path, number)
        continued = line.rstrip("\r").endswith("\\")
    return assigned


def _check_rule(name: str, path: str, number: int) -> None:
    """A name in lower case may be a target of the user's own."""
    cause = f"a colon sets nothing; write {closest_setting(name)} = VALUE"
    if name in SETTINGS:
        raise UserError(cause, path, number)
    if closest_setting(name):
        log.warning("%s:%d: %s", path, number, cause)


def closest_setting(name: str) -> str | None:
    return next(iter(difflib.get_close_matches(name.upper(), SETTINGS, 1, 0.8)), None)


def unknown_setting(name: str) -> str:
    close = closest_setting(name)
    return f"{name} is not a setting; {f'did you mean {close}?' if close else 'see mt-make --help'}"
