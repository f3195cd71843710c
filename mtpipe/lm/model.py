"""A back-off language model, held as a KenLM probing binary whichever file it came from."""

import itertools
import mmap
from typing import NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import StrPath, TextFile
from mtpipe.formats.arpa import BEGIN, END, ArpaReader
from mtpipe.formats.probing import MAGIC, is_binary, probe, read_layout
from mtpipe.lm.compile import binary_parts
from mtpipe.lm.symbols import word_key
from mtpipe.ragged import Array, frozen


class LanguageModel(NamedTuple):
    """Has one Numba type, whatever the model. Query it with `mtpipe.lm.query`."""

    cells: Array  # the whole binary, as uint32
    tables: Array  # the vocabulary's, then those of orders 2 and up
    unigrams: int  # their first cell
    words: int  # ids are below this; 0 is the unknown word
    order: int  # at least 2
    begin: int  # the id of <s>
    end: int  # the id of </s>


def load(path: StrPath, threads: int = 1) -> LanguageModel:
    """Map a probing binary into memory, or build one there from an ARPA file."""
    data = _binary(path, threads)
    tables, unigrams, words = read_layout(data, path)
    cells = np.frombuffer(data, np.uint32, len(data) // 4)
    places = (probe(cells, tables[0], word_key(symbol)) for symbol in (BEGIN, END))
    begin, end = (int(cells[cell]) if found else 0 for cell, found in places)
    if max(begin, end) >= words:
        raise UserError("its vocabulary is damaged; copy it again, or rerun mt-lm compile", path)
    return frozen(LanguageModel(cells, tables, unigrams, words, len(tables), begin, end))


def _binary(path: StrPath, threads: int) -> memoryview:
    if is_binary(path):
        with open(path, "rb") as file:
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    rest = TextFile(path).chunks()
    first = next(rest, b"")
    chunks = itertools.chain([first], rest)
    if first.startswith(MAGIC):  # compressed, or from a pipe
        return memoryview(b"".join(chunks))
    return np.concatenate(binary_parts(ArpaReader(path, chunks), threads)).data
