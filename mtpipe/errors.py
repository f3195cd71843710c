"""The one exception that users are meant to see."""

from os import PathLike


class UserError(Exception):
    """Bad input or settings. The message gives the cause and, after a semicolon, the remedy."""

    def __init__(
        self, message: str, file: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = ":".join(str(part) for part in (file, line) if part is not None)
        super().__init__(f"{place}: {message}" if place else message)
