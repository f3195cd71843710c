"""Making a compact model, from a probing one or straight from training."""

import itertools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from mtpipe.errors import UserError
from mtpipe.files import StrPath
from mtpipe.formats.lm import compact, probing
from mtpipe.formats.lm.layout import BACKOFF, PROBABILITY, PROBING, SIGN
from mtpipe.lm import perfect_hash
from mtpipe.lm.model import Model
from mtpipe.lm.quantise import Quantiser
from mtpipe.ragged import Array
from mtpipe.spill import Partitions

_PROBABILITY_BITS, _BACKOFF_BITS = 8, 6
_WORD_FINGERPRINT_BITS = 32
_BATCH = 1 << 19  # entries that are dealt out to a table's parts at once
_ENTRY = np.dtype([("hash", "u8"), ("points", "i4", 2)])


class Order(NamedTuple):
    """The n-grams of one order above the first."""

    size: int  # their number, roughly
    batches: Iterable[tuple[Array, Array]]  # KenLM's keys, and [n-gram, value] as flagged bits


def compact_from_probing(model: Model, path: StrPath, memory: int) -> Iterator[memoryview]:
    if model.kind != PROBING:
        raise UserError("is a trie or compact already; give an ARPA file or a probing binary", path)
    vocabulary, unigrams, *tables = (probing.buckets(model.data, table) for table in model.tables)
    keys, ids = probing.used(vocabulary)
    orders = [
        Order(
            int(len(table) / probing.MULTIPLIER),
            map(probing.used, np.split(table, range(_BATCH, len(table), _BATCH))),
        )
        for table in tables
    ]
    return compact_pieces(keys, ids[:, 0], unigrams[: model.words, :2], orders, memory)


def compact_pieces(
    keys: Array, ids: Array, unigrams: Array, orders: list[Order], memory: int
) -> Iterator[memoryview]:
    """The file, given the hash and id of each word but <unk>, and [word, value] as flagged bits."""
    words, top = len(unigrams), len(orders) + 1
    first = _vocabulary_table(compact.hashed(keys), ids, words), np.ascontiguousarray(unigrams)
    rest = (_table(order, _bits(n, top, words), memory) for n, order in enumerate(orders, 2))
    return compact.file_pieces(top, words, itertools.chain(first, rest))


def _bits(n: int, top: int, words: int) -> dict[str, int]:
    """The fields of a slot.

    A false match gains the most where backing off costs the most: with many words, and for bigrams.
    """
    return {
        "key_bits": min(max(words.bit_length() - 3, 10), 14) + 2 * (n == 2),
        "probability_bits": _PROBABILITY_BITS,
        "backoff_bits": _BACKOFF_BITS if n < top else 0,
    }


def _vocabulary_table(hashes: Array, ids: Array, words: int) -> Array:
    id_bits, count = words.bit_length(), perfect_hash.count_parts(words)
    key_bits = min(_WORD_FINGERPRINT_BITS, compact.MOST_BITS - id_bits)
    parts = compact.scaled(hashes, count)
    sizes = np.bincount(parts, minlength=count).tolist()
    table, data = perfect_hash.new_table(sizes, {"key_bits": key_bits, "probability_bits": id_bits})
    for part in range(count):
        own = parts == part
        perfect_hash.fill_part(data, table, part, hashes[own], ids[own].astype(np.int64))
    return data


def _table(order: Order, bits: dict[str, int], memory: int) -> Array:
    probabilities, backoffs = Quantiser(), Quantiser()
    with Partitions(perfect_hash.count_parts(order.size), _ENTRY, memory) as parts:
        for keys, values in order.batches:
            entries = np.empty(len(keys), _ENTRY)
            entries["hash"] = hashes = compact.hashed(keys)
            entries["points"][:, PROBABILITY] = probabilities.count(values[:, PROBABILITY] | SIGN)
            if bits["backoff_bits"]:
                entries["points"][:, BACKOFF] = backoffs.count(values[:, BACKOFF])
            parts.scatter(entries, compact.scaled(hashes, len(parts)))
        probability_codes, probability_values = probabilities.fit(bits["probability_bits"])
        backoff_codes, backoff_values = backoffs.fit(bits["backoff_bits"])
        codebooks = probability_values, backoff_values
        table, data = perfect_hash.new_table(parts.sizes(), bits, codebooks)
        for part in range(len(parts)):
            entries = parts.take(part)
            codes = probability_codes.take(entries["points"][:, PROBABILITY]) << table.backoff_bits
            if table.backoff_bits:
                codes |= backoff_codes.take(entries["points"][:, BACKOFF])
            perfect_hash.fill_part(data, table, part, entries["hash"], codes)
    return data
