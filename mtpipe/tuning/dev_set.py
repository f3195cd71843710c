"""The text that tuning translates again and again."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from mtpipe.decoder.translations import Translations, Wanted
from mtpipe.errors import BadLine
from mtpipe.files import TextFile, parallel_lines
from mtpipe.parallel import ordered_map
from mtpipe.tuning.decoding import Decoder

_BATCH = 50  # lines: few enough to share out evenly among threads


class DevSet(NamedTuple):
    file: TextFile
    lines: list[bytes]
    references: list[list[bytes]]  # by sentence

    def translate(
        self, decoder: Decoder, sentences: Sequence[int], size: int
    ) -> Iterator[Translations]:
        """An n-best list for each of these sentences."""

        def lists(batch: Sequence[int]) -> list[Translations]:
            lines = b"".join(self.lines[sentence] + b"\n" for sentence in batch)
            try:
                return decoder.translations(lines, Wanted(size))
            except BadLine as error:
                raise self.file.error(str(error), batch[error.index] + 1) from None

        batches = (sentences[first : first + _BATCH] for first in range(0, len(sentences), _BATCH))
        return chain.from_iterable(ordered_map(lists, batches, decoder.settings.threads))


def read_dev_set(
    source: TextFile, references: list[TextFile], lattices: list[bytes] | None = None
) -> DevSet:
    """If the source holds lattices, they are given too, since one may take several lines."""
    texts = [source, *references] if lattices is None else references
    rows = [[line.encode() for line in row] for row in parallel_lines(*texts)]
    if lattices is not None:
        if len(lattices) != len(rows):
            counts = f"has {len(lattices)} lattices, and {references[0]} has {len(rows)} lines"
            raise source.error(f"{counts}; the files must be parallel")
        rows = [[lattice, *row] for lattice, row in zip(lattices, rows)]
    for column, file in enumerate([source, *references[:1]]):
        if not any(row[column].strip() for row in rows):
            raise file.error("is empty; tuning needs a dev set of a hundred sentences or more")
    return DevSet(source, [row[0] for row in rows], [row[1:] for row in rows])
