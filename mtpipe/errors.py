"""The exception that users are meant to see, and the check on what Python callers pass."""

from collections.abc import Iterable
from os import PathLike

# A message may quote bad input, and must still be one readable line.
_KEPT_AT_EACH_END = 600
_CONTROLS = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160), 0x2028, 0x2029)}


class UserError(Exception):
    """Bad input or settings. The message gives the cause and, after a semicolon, the remedy."""

    def __init__(
        self, message: str, file: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = ":".join(str(part) for part in (file, line) if part is not None)
        if len(message) > 3 * _KEPT_AT_EACH_END:
            message = f"{message[:_KEPT_AT_EACH_END]} ... {message[-_KEPT_AT_EACH_END:]}"
        super().__init__((f"{place}: {message}" if place else message).translate(_CONTROLS))


def strings(items: Iterable[str], name: str) -> list[str]:
    """The items of a caller's argument `name`, or a TypeError that says which is no string."""
    if isinstance(items, str | bytes):
        raise TypeError(f"{name} must be a list of strings; put a single string in a list")
    listed = list(items)
    for index, item in enumerate(listed):
        if not isinstance(item, str):
            raise TypeError(f"{name}[{index}] is {type(item).__name__}, not a string")
    return listed


class BadLine(UserError):
    """Whoever knows the file can say where: this was line `index` of those given, from 0."""

    def __init__(self, message: str, index: int) -> None:
        super().__init__(message)
        self.index = index
