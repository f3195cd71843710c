"""The kinds of input that -inputtype names, and the references that -constraint adds to them."""

from collections.abc import Iterator

from mtpipe.decoder.config import Config
from mtpipe.decoder.features.inputs import InputScores
from mtpipe.decoder.lattice.references import read_references
from mtpipe.decoder.settings import LATTICES, NETWORKS, Settings
from mtpipe.decoder.source import Source, read_source
from mtpipe.errors import BadLine
from mtpipe.files import BLOCK_BYTES, Block, TextFile
from mtpipe.formats import lattices
from mtpipe.formats.xml_input import Markup, split


class Inputs:
    def __init__(self, config: Config, settings: Settings, encoding: str) -> None:
        self._settings, self._scores = settings, InputScores(config).probabilities
        self._word = config.factors.word
        files = [TextFile(path, encoding) for path in settings.constraint]
        self.references = read_references(files, settings.start_translation_id)

    def read(self, lines: bytes, first: int = 0) -> Source:
        """`first` is the number of the first sentence, from 0."""
        if not self._settings.needs_lattices:
            return read_source(lines, self._settings, word=self._word)
        found = list(self._lattices(lines))
        for number, lattice in enumerate(found, first) if self._settings.constraint else ():
            if number not in self.references:
                names = " or ".join(self._settings.constraint)
                message = f"has no reference in {names}; give a line for each sentence"
                raise BadLine(message, lattice.line)
        references = [self.references[first + n] for n in range(len(found)) if self.references]
        return Source(b"", [Markup()] * len(found), lattices=found, references=references)

    def _lattices(self, lines: bytes) -> Iterator[lattices.Lattice]:
        if self._settings.inputtype == NETWORKS:
            return lattices.read_networks(lines, self._scores, self._word)
        if self._settings.inputtype == LATTICES:
            return lattices.read_plf(lines, self._scores, self._word)
        rows = enumerate(lines.split(b"\n")[:-1])
        return (lattices.one_path(split(line), self._scores, index) for index, line in rows)

    def sentences(self, file: TextFile) -> list[bytes]:
        """Each, less its last LF. They are checked now, while an error can name its line."""
        found: list[bytes] = []
        for block, first in sentence_blocks(file, self._settings, BLOCK_BYTES):
            try:
                self.read(block.data, first)
            except BadLine as error:
                raise file.error(str(error), block.first_line + error.index) from None
            networks = self._settings.inputtype == NETWORKS
            found += (
                lattices.split_networks(block.data) if networks else block.data.split(b"\n")[:-1]
            )
        return found


def sentence_blocks(file: TextFile, settings: Settings, size: int) -> Iterator[tuple[Block, int]]:
    """Blocks of whole sentences, each with the number of its first."""
    if settings.inputtype != NETWORKS:
        yield from ((block, block.first_line - 1) for block in file.blocks(size))
        return
    first = 0
    for block in lattices.whole_networks(file, file.blocks(size)):
        yield block, first
        first += len(lattices.split_networks(block.data))
