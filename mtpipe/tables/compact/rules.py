"""Building a compiled rule table with rounded scores, without writing its text."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from mtpipe.files import BLOCK_BYTES, TextFile
from mtpipe.phrases.build import Counts, Take
from mtpipe.phrases.corpus import Corpus
from mtpipe.phrases.rules import RuleBuilder, write_glue
from mtpipe.phrases.scoring import PHRASE_SCORES, Rows
from mtpipe.phrases.settings import COMPACT_RULES, RULE_TABLE
from mtpipe.phrases.writer import table_lines
from mtpipe.ragged import Array
from mtpipe.tables.rules import save_blocks


class CompactRuleBuilder(RuleBuilder):
    def write(self, pairs: Take, numbers: range, counts: Counts, folder: Path) -> int:
        sizes = []

        def text(corpus: Corpus, rows: Rows, orientations: Array) -> bytes:
            sizes.append(len(rows.pairs))
            return b"".join(lines.tobytes() for lines, _ in table_lines(corpus, rows, orientations))

        self._save(self.score(pairs, numbers, self.estimate(counts), text), folder)
        return sum(sizes)

    def write_part(self, pairs: Take, numbers: range, counts: Counts, folder: Path) -> None:
        super().write(pairs, numbers, counts, folder)

    def join(self, parts: list[Path], counts: Counts, folder: Path) -> None:
        self._save(chain(*(TextFile(part / RULE_TABLE).chunks() for part in parts)), folder)

    def _save(self, text: Iterable[bytes], folder: Path) -> None:
        write_glue(folder)
        save_blocks(_even_chunks(text), PHRASE_SCORES, folder / COMPACT_RULES, self.threads)


def _even_chunks(text: Iterable[bytes]) -> Iterator[bytes]:
    """A compiled table's bytes depend on where its text was cut, which jobs must not change."""
    pending = bytearray()
    for chunk in text:
        pending += chunk
        while len(pending) >= BLOCK_BYTES:
            yield bytes(pending[:BLOCK_BYTES])
            del pending[:BLOCK_BYTES]
    yield bytes(pending)
