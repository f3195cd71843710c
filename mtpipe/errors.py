"""The one exception that users are meant to see."""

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
