"""The target side of a linked corpus as bilingual tokens, to train a language model on."""

from collections.abc import Iterator

import numpy as np

from mtpipe.formats.bilingual import MAX_TOKEN_BYTES, write_token
from mtpipe.formats.fields import write_byte
from mtpipe.jit import compiled
from mtpipe.ragged import Array, Ragged
from mtpipe.vocabulary import LF, SPACE
from mtpipe.wordalign.linked import LinkedCorpus, link_rows


def bilingual_text(corpus: LinkedCorpus) -> Iterator[bytes]:
    for source, target, links, _ in corpus:
        source_text, target_text = (vocabulary.spellings for vocabulary in corpus.vocabularies)
        bounds = np.stack([source_text.starts[source.values + n] for n in (0, 1)], axis=1)
        # Positions in the block, in the order of a table's links: by target word, then source.
        rows, size = link_rows(links), max(1, len(source.values))
        i, j = source.starts[rows] + links.values[:, 0], target.starts[rows] + links.values[:, 1]
        j, i = np.divmod(np.unique(j * size + i), size)
        by_word = Ragged(
            np.stack((i, j), axis=1).ravel(),
            2 * np.searchsorted(j, np.arange(len(target.values) + 1)),
        )
        out = np.empty(len(target.values) * (MAX_TOKEN_BYTES + 1) + target.rows, np.uint8)
        yield out[: _write(out, target, target_text, by_word, source_text.values, bounds)].tobytes()


@compiled
def _write(
    out: Array, target: Ragged, spellings: Ragged, links: Ragged, source: Array, bounds: Array
) -> int:
    at = 0
    for line in range(len(target.starts) - 1):
        for position in range(target.starts[line], target.starts[line + 1]):
            if position > target.starts[line]:
                at = write_byte(out, at, SPACE)
            number = target.values[position]
            word = spellings.values[spellings.starts[number] : spellings.starts[number + 1]]
            own = links.values[links.starts[position] : links.starts[position + 1]]
            at = write_token(out, at, word, position, own, source, bounds)
        at = write_byte(out, at, LF)
    return at
