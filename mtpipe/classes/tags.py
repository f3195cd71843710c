"""Files of `word TAB tag` lines, and text with tags in place of its words or beside them.

A factored token is `word|tag`, split at its last bar: a word may hold bars, but a tag may not.
"""

import re
from collections.abc import Iterable, Iterator

from mtpipe.classes.tagger import ExternalTagger
from mtpipe.files import TextFile, parallel_blocks
from mtpipe.progress import log
from mtpipe.text.escapes import escape

UNKNOWN = b"UNK"  # the tag of words that are not listed
_BAR, _SPACE = escape("|").encode(), escape(" ").encode()
_QUOTED = re.compile(rb'"[^\t]+"\t"[^\t]+"')


def format_classes(words: Iterable[bytes], classes: Iterable[int]) -> bytes:
    return b"".join(b"%s\t%d\n" % entry for entry in sorted(zip(words, classes)))


def read_tags(file: TextFile) -> dict[bytes, bytes]:
    """Each word's first tag, spelled as in text. Further columns are ignored."""
    tags: dict[bytes, bytes] = {}
    conflicts = 0
    for block in file.blocks():
        for number, line in enumerate(_lines(block.data), block.first_line):
            if not line.strip(b" \t"):
                continue
            word, tag, *_ = (field.strip(b" ") for field in (line + b"\t").split(b"\t"))
            if not (word and tag):
                raise file.error("lacks a word or a tag; write word, TAB, tag on each line", number)
            if b"\r" in line.partition(b"\t")[2]:
                raise file.error("lines end in CR alone; save it with LF or CRLF line ends", number)
            if _QUOTED.match(line):
                raise file.error("word and tag are in quotes; save it without quoting", number)
            tag = _spelled(tag).replace(b" ", _SPACE)
            conflicts += tags.setdefault(word, tag) != tag
    if not tags:
        raise file.error("lists no words; make it with mt-classes learn")
    if conflicts:
        log.warning("%s: words keep their first tag; other tags ignored: %d", file, conflicts)
    return tags


class Tagger:
    """A filter that writes each word's tag, alone or as a factor."""

    def __init__(self, tags: dict[bytes, bytes], factored: bool) -> None:
        self._tokens = _Tokens(tags, factored)

    def __call__(self, data: bytes) -> bytes:
        token = self._tokens.__getitem__
        return b"".join(b" ".join(map(token, _words(line))) + b"\n" for line in _lines(data))


class _Tokens(dict[bytes, bytes]):
    def __init__(self, tags: dict[bytes, bytes], factored: bool) -> None:
        super().__init__({w: _factored(w, tag) for w, tag in tags.items()} if factored else tags)
        self._factored = factored

    def __missing__(self, word: bytes) -> bytes:
        return _factored(word, UNKNOWN) if self._factored else UNKNOWN


def run_tagger(tagger: ExternalTagger, factored: bool, data: bytes) -> bytes:
    """Lines with each word's tags, alone or after it."""
    sentences, lines = [list(_words(line)) for line in _lines(data)], []
    for words, own in zip(sentences, tagger(sentences)):
        tags = map(b"|".join, own)
        lines.append(b" ".join(map(_factored, words, tags) if factored else tags) + b"\n")
    return b"".join(lines)


def join_tags(words_file: TextFile, tags_file: TextFile, factored: bool) -> Iterator[bytes]:
    """Blocks of factored text, or of its tags alone, from two token-parallel files."""
    for words_block, tags_block in parallel_blocks(words_file, tags_file):
        pairs = zip(_lines(words_block.data), _lines(_spelled(tags_block.data)))
        lines = []
        for number, pair in enumerate(pairs, words_block.first_line):
            words, tags = (list(_words(line)) for line in pair)
            if len(words) != len(tags):
                counts = f"unequal token counts: {len(tags)} here, {len(words)} in {words_file}"
                raise tags_file.error(f"{counts}; give one tag for each word", number)
            lines.append(b" ".join(map(_factored, words, tags) if factored else tags) + b"\n")
        yield b"".join(lines)


def _factored(word: bytes, tag: bytes) -> bytes:
    if word.endswith(b"||"):  # a third bar would make the separator of a table's columns
        stem = word.rstrip(b"|")
        word = stem + _spelled(word[len(stem) :])
    return word + b"|" + tag


def _spelled(text: bytes) -> bytes:
    return text.replace(b"|", _BAR)


def _lines(data: bytes) -> list[bytes]:
    return data.split(b"\n")[:-1]


def _words(line: bytes) -> Iterator[bytes]:
    return filter(None, line.replace(b"\t", b" ").split(b" "))
