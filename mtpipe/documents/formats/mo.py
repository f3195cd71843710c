"""Compiled gettext catalogues: two tables of the lengths and offsets of strings."""

import re
import struct
from collections.abc import Iterator

from mtpipe.documents.catalogues.entries import Entry
from mtpipe.documents.catalogues.messages import catalogue_units
from mtpipe.documents.settings import ImportSettings
from mtpipe.documents.units import Unit
from mtpipe.files import TextFile

_ORDERS = {b"\xde\x12\x04\x95": "<", b"\x95\x04\x12\xde": ">"}


def read_units(file: TextFile, settings: ImportSettings) -> Iterator[Unit]:
    try:
        return catalogue_units(list(_entries(file.whole())), settings)
    except (ValueError, LookupError, struct.error):
        raise file.error("not a whole MO file; compile it again, or import the PO") from None


def _entries(data: bytes) -> Iterator[Entry]:
    order = _ORDERS[data[:4]]
    count, *tables = struct.unpack_from(order + "3I", data, 8)
    pairs = dict(zip(*(_strings(data, order, table, count) for table in tables), strict=True))
    charset = re.search(rb"charset=(?!CHARSET)([\w-]+)", pairs.get(b"", b""))
    encoding = charset[1].decode() if charset else "utf-8"
    for key, forms in pairs.items():
        context, parted, ids = key.decode(encoding).rpartition("\x04")
        sources, targets = ids.split("\0")[:2], forms.decode(encoding).split("\0")
        yield Entry(context=context if parted else None, ids=sources, forms=targets)


def _strings(data: bytes, order: str, table: int, count: int) -> Iterator[bytes]:
    total = 0
    for row in range(count):
        length, start = struct.unpack_from(order + "2I", data, table + 8 * row)
        # Each string ends in a NUL and has its own bytes, so a small file holds no more than that.
        if data[start + length] or (total := total + length) > len(data):
            raise ValueError
        yield data[start : start + length]
