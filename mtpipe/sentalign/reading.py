"""Documents from files, and lists of such files."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from mtpipe.documents.registry import HIDDEN, PROSE_FORMATS, format_of, read_paragraphs
from mtpipe.documents.units import Paragraph
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.progress import log, progress
from mtpipe.sentalign.sentences import Document
from mtpipe.text.sentences import split_sentences

_MARKS = ("", "<p>", "</p>")
_NOT_TEXT = re.compile(
    r"\.(png|jpe?g|gif|svg|ico|webp|bmp|tiff?|css|js|woff2?|ttf|otf|eot|mp[34]|mkv|avi|webm|wav"
    r"|pdf|doc|xlsx?|pptx?|od[sp]|rtf|epub|zip|tar(\.\w+)?|db)$",
    re.IGNORECASE,
)


def read_document(file: TextFile, language: str | None = None) -> tuple[Document, list[int]]:
    """A document, split into sentences if its language is given, and each sentence's number.

    One more number follows the last sentence's: that of the end.
    """
    if language is None and format_of(file.path) not in PROSE_FORMATS:
        return document_of_lines(file.lines())
    sentences: list[str] = []
    starts, times = [], []
    for paragraph in read_paragraphs(file):
        parts = split_sentences(paragraph.text, language) if language else [paragraph.text]
        if paragraph.start is not None:
            times += _share_time(paragraph, parts)
        elif language:
            starts.append(len(sentences))
        sentences += parts
    return Document(sentences, starts, times), list(range(len(sentences) + 1))


def document_of_lines(lines: Iterable[str]) -> tuple[Document, list[int]]:
    """As `read_document`, for a sentence or a paragraph mark on each line."""
    sentences: list[str] = []
    starts, numbers = [], []
    for number, line in enumerate(lines):
        if line.strip().lower() in _MARKS:
            starts.append(len(sentences))
        else:
            sentences.append(" ".join(line.split()))
            numbers.append(number)
    return Document(sentences, starts), [*numbers, len(numbers) + len(starts)]


def _share_time(cue: Paragraph, sentences: list[str]) -> list[tuple[float, float]]:
    assert cue.start is not None and cue.end is not None
    ends = list(accumulate(map(len, sentences), initial=0))
    times = [cue.start + (cue.end - cue.start) * end / (ends[-1] or 1) for end in ends]
    return list(zip(times, times[1:]))


def read_pairs(file: TextFile) -> Iterator[tuple[str, str]]:
    """The first two columns. A relative path is looked for here, and then beside the list."""
    for block in TextFile(file.path, None).blocks():  # file names are bytes
        for number, raw in enumerate(block.data.split(b"\n"), block.first_line):
            if not raw.strip():
                continue
            if b"\r" in raw:
                raise file.error("holds a carriage return; end each line with LF", number)
            paths = os.fsdecode(raw).split("\t")[:2]
            if len(paths) < 2 or "\0" in "".join(paths):
                raise file.error("not a pair; write source path, tab, target path in UTF-8", number)
            yield _locate(paths[0], file, number), _locate(paths[1], file, number)


def _locate(path: str, listing: TextFile, line: int) -> str:
    for place in (path, os.path.join(os.path.dirname(listing.path), path)):
        if os.path.exists(place) and not os.path.isdir(place):
            return place
    raise listing.error(f"{path}: no such file; give paths from here or from the list", line)


def read_folder(folder: str, encoding: str) -> dict[str, str]:
    """The text of each document under a folder, by path. Hidden files and media are passed over."""
    texts, skipped = {}, []
    for path in progress(sorted(_files(folder)), "reading", "documents"):
        if _NOT_TEXT.search(path):
            skipped.append(path)
        elif "\t" in path or "\n" in path:
            raise UserError("a tab or line break in a name cannot be listed; rename it", repr(path))
        else:
            texts[path] = " ".join(p.text for p in read_paragraphs(TextFile(path, encoding)))
    if skipped:
        log.warning("skipped %d files that are not text, such as %s", len(skipped), skipped[0])
    if not texts:
        raise UserError("holds no documents; mt-import --help lists the formats", folder)
    return texts


def _files(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        paths = (os.path.join(parent, name) for name in names if not name.startswith(HIDDEN))
        yield from filter(os.path.isfile, paths)
