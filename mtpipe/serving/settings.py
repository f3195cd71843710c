"""The server's settings, and the limits on what it is asked."""

from typing import NamedTuple

MAX_BODY_BYTES = 2 << 20  # room for MAX_CHARACTERS, even if JSON escapes them all
MAX_CHARACTERS = 100_000  # in all the texts of one request
MAX_TEXTS = 1000
MAX_ALTERNATIVES = 10
MAX_SEARCHED_CHARACTERS = 10_000  # with alternatives, whose search is not cut into turns
MAX_FILE_BYTES = 20 << 20
MAX_FILE_LINES = 500_000
MAX_FILE_CHARACTERS = 5_000_000  # of text to translate
MAX_REQUESTS = 128  # under way at once
READ_SECONDS = 60  # for a body to arrive
KEPT_SECONDS, KEPT_BYTES, KEPT_FILES = 600, 256 << 20, 1000  # translated files, to be fetched
STOP_SECONDS = 10  # for the requests under way to finish
REMEMBERED_WORDS = 1 << 15  # by each step that prepares or restores text
LEAST_KEY = 16  # characters


class ServeSettings(NamedTuple):
    host: str = "127.0.0.1"
    port: int = 5000  # LibreTranslate's, which its clients expect
    key: str | None = None
    names: tuple[str, ...] = ()  # that clients may call this machine by
    learn: bool = False
