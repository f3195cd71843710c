"""Keeping links to a Markdown heading, whose automatic anchor changes with its text.

A heading that is linked to gets its old anchor in a tag. Unlike a rewritten link, that holds with
any site generator, and when a reviewer rewords the heading.
"""

import html
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from mtpipe.documents.declared import read_saved
from mtpipe.errors import UserError
from mtpipe.files import TextFile

_LINK = re.compile(r"""(?:\]\( *<?|\]: *<?|href=["'])([^\s#:<>"'()]*+)#([^\s<>"'()]++)""")
_DEFINED = re.compile(r"""(?:\b(?:id|name)=["']?|\{:? *#)([^\s"'<>}]++)""")
_INDEXES = "index", "_index", "README"  # which a link to their folder leads to


class Anchors:
    """Those that are linked to, in the text or from `elsewhere`, and that nothing defines."""

    def __init__(self, text: str, name: str, elsewhere: Iterable[str]) -> None:
        wanted = {anchor for page, anchor in _links(text) if page in ("", Path(name).stem)}
        wanted.update(elsewhere)
        self._by_key, self._seen = defaultdict[str, list[str]](list), Counter[str]()
        for anchor in sorted(wanted.difference(_DEFINED.findall(text))) if wanted else ():
            self._by_key[_key(anchor)].append(anchor)

    def tags_for(self, heading: str) -> str:
        """Headings must come in order, since the anchors of repeated ones are numbered."""
        if not self._by_key or not (key := _key(heading)):
            return ""
        number, self._seen[key] = self._seen[key], self._seen[key] + 1
        anchors = self._by_key.pop(f"{key}{number or ''}", ())
        return "".join(f'<a id="{html.escape(anchor)}"></a>' for anchor in anchors)


def _key(text: str) -> str:
    """Generators differ in what they make of marks and accents, but keep the letters and digits."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))


def _links(text: str) -> Iterator[tuple[str, str]]:
    """The page, without its folder or suffix, and the anchor."""
    for address, anchor in _LINK.findall(text):
        yield PurePosixPath(unquote(address)).stem, unquote(anchor)


def anchors_between(paths: list[Path], encoding: str) -> dict[Path, list[str]]:
    """For each of these files, the anchors that the others may link to."""
    linked = defaultdict[str, set[str]](set)
    for path in filter(Path.is_file, paths):  # a pipe can be read only once
        with suppress(UserError, OSError):  # which is reported when its turn comes
            file = TextFile(path, encoding)
            for page, anchor in _links(read_saved(file, file.whole()).text):
                linked[page].add(anchor)
    linked.pop("", None)

    def into(path: Path) -> list[str]:
        names = (path.stem, path.parent.name) if path.stem in _INDEXES else (path.stem,)
        return sorted(anchor for name in names for anchor in linked.get(name, ()))

    return {path: into(path) for path in paths} if linked else {}
