"""What KenLM's binaries of format version 5 start with."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import StrPath
from mtpipe.formats.lm.layout import require

MAGIC = b"mmap lm http://kheafield.com/code "
PROBING, REST_COSTS, TRIE, QUANTISED_TRIE, ARRAY_TRIE, QUANTISED_ARRAY_TRIE = range(6)

_SIGNATURE = struct.pack(  # with test values for the machine's number formats
    "<56s3f3IQ", MAGIC + b"format version 5\n", 0, 1, -0.5, 1, 0xFFFFFFFF, 0, 1
)
_PARAMETERS = struct.Struct("<B3xfI?3xI")  # order, multiplier, kind, has words, kind's version
_FIRST_WORD = b"<unk>\0"


class Header(NamedTuple):
    kind: int
    counts: list[int]  # of each order
    multiplier: float  # buckets for each entry of a probing table
    has_words: bool  # whether their spellings follow the tables
    end: int

    def check_ending(self, data: memoryview, tables_end: int) -> None:
        first = data[tables_end : tables_end + len(_FIRST_WORD)]
        require(not self.has_words or first == _FIRST_WORD and data[-1] == 0)


def probing_header(counts: Sequence[int], multiplier: float) -> bytes:
    parameters = _PARAMETERS.pack(len(counts), multiplier, PROBING, True, 0)
    return _SIGNATURE + parameters + struct.pack(f"<{len(counts)}Q4x", *counts)


def read_header(data: memoryview, path: StrPath) -> Header:
    order, multiplier, kind, has_words, version = _PARAMETERS.unpack_from(data, len(_SIGNATURE))
    if data[: len(_SIGNATURE)] != _SIGNATURE:
        cause = "a KenLM binary that is unfinished, damaged or not of format version 5"
        raise UserError(f"{cause}; run mt-lm compile on its ARPA file", path)
    require(kind <= QUANTISED_ARRAY_TRIE and version == (kind >= TRIE) and order >= 2)
    at, fields = len(_SIGNATURE) + _PARAMETERS.size, struct.Struct(f"<{order}Q4x")
    counts = list(fields.unpack_from(data, at))
    require(max(counts) <= 8 * len(data))
    return Header(kind, counts, multiplier, has_words, at + fields.size)
