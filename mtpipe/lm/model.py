"""A back-off language model in one of the binary formats, and its entries."""

import itertools
import mmap
import os
import struct
from typing import NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import StrPath, TextFile
from mtpipe.formats.arpa import BEGIN, END, ArpaReader
from mtpipe.formats.lm import compact, kenlm_header, probing, trie
from mtpipe.formats.lm.layout import (
    COMPACT,
    PROBING,
    SIGN,
    TRIE,
    UNKNOWN_WORD,
    Entry,
    Layout,
    extend_key,
    require,
)
from mtpipe.jit import compiled, four_bytes, kernel
from mtpipe.lm.compile import probing_from_arpa
from mtpipe.lm.symbols import word_key
from mtpipe.ragged import Array, frozen

_MAGICS = kenlm_header.MAGIC, compact.MAGIC


class Model(NamedTuple):
    """Has one Numba type, whatever the format. Query it with `mtpipe.lm.query`."""

    data: Array  # the bytes of the whole binary
    tables: Array  # the vocabulary's, then those of orders 1 and up
    kind: int
    words: int  # ids are below this; 0 is the unknown word
    order: int  # at least 2
    begin: int = 0  # the id of <s>
    end: int = 0  # the id of </s>


def is_binary(path: StrPath) -> bool:
    """Whether this is a binary model in a plain file, which can be mapped into memory."""
    if path == "-" or not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return file.read(max(map(len, _MAGICS))).startswith(_MAGICS)


def load(path: StrPath, threads: int = 1) -> Model:
    """Map a binary into memory, or build a probing one there from an ARPA file."""
    return from_binary(_binary(path, threads), path)


def from_binary(data: memoryview, path: StrPath) -> Model:
    try:
        kind, tables, words, end = _read_layout(data, path)
        require(end <= len(data))
    except (ValueError, struct.error):
        cause = "truncated or damaged; copy it again, or rerun mt-lm compile"
        raise UserError(cause, path) from None
    model = frozen(Model(np.frombuffer(data, np.uint8), tables, kind, words, len(tables) - 1))
    begin, end = (_find_symbol(model, word_key(symbol)) for symbol in (BEGIN, END))
    return model._replace(begin=begin, end=end)


def _binary(path: StrPath, threads: int) -> memoryview:
    if is_binary(path):
        with open(path, "rb") as file:
            return memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    rest = TextFile(path).chunks()
    first = next(rest, b"")
    chunks = itertools.chain([first], rest)
    if first.startswith(_MAGICS):  # compressed, or from a pipe
        return memoryview(b"".join(chunks))
    return np.concatenate(probing_from_arpa(ArpaReader(path, chunks), threads)).data


def _read_layout(data: memoryview, path: StrPath) -> Layout:
    if data[: len(compact.MAGIC)] == compact.MAGIC:
        return compact.read_layout(data, path)
    header = kenlm_header.read_header(data, path)
    layout = (probing if header.kind < kenlm_header.TRIE else trie).read_layout(data, header)
    header.check_ending(data, layout.end)
    return layout


@compiled
def _find_symbol(model: Model, key: np.uint64) -> int:
    return find_word(model, key)


@kernel
def find_word(model: Model, key: np.uint64) -> int:
    """The id of the word whose spelling has this hash."""
    if model.kind == COMPACT:
        word = compact.find_word(model.data, model.tables[0], key)
    elif model.kind == PROBING:
        word = probing.find_word(model.data, model.tables[0], key)
    else:
        word = trie.find_word(model.data, model.tables[0], key)
    return word if word < model.words else UNKNOWN_WORD


@kernel
def unigram(model: Model, word: int) -> tuple[np.uint32, np.uint32]:
    """The bits of a word's probability and back-off."""
    at = model.tables[1].start + np.int64(word) * (model.tables[1].width >> 3)
    probability = four_bytes(model.data, at)
    if model.kind == TRIE:  # there the sign is no flag
        probability &= ~SIGN
    return np.uint32(probability), four_bytes(model.data, at + 4)


@kernel
def locate(model: Model, n: int, node: np.uint64, word: int) -> tuple[np.uint64, int]:
    """The node and place of the n-gram that is the word followed by the (n - 1)-gram of `node`."""
    if model.kind == COMPACT:
        return compact.locate(model.data, model.tables[n], node, word)
    if model.kind == PROBING:
        return probing.locate(model.data, model.tables[n], node, word)
    return trie.locate(model.data, model.tables, n, node, int(np.int64(word)))


@kernel
def locate_all(model: Model, n: int, nodes: Array, words: Array, places: Array) -> None:
    """As `locate`, for a few hundred n-grams at once. Their nodes are replaced."""
    if model.kind == TRIE:
        for i, word in enumerate(words):
            nodes[i], places[i] = trie.locate(model.data, model.tables, n, nodes[i], word)
        return
    for i, word in enumerate(words):
        nodes[i] = extend_key(nodes[i], word)
    if model.kind == COMPACT:
        compact.locate_all(model.data, model.tables[n], nodes, places)
    else:
        probing.locate_all(model.data, model.tables[n], nodes, places)


@kernel
def read(model: Model, n: int, node: np.uint64, place: int) -> Entry:
    """The entry of an n-gram that has been located."""
    if model.kind == COMPACT:
        return compact.read(model.data, model.tables[n], node, place)
    if model.kind == PROBING:
        return probing.read(model.data, model.tables[n], node, place)
    return trie.read(model.data, model.tables[n], node, place)
