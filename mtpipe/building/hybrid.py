"""The n-best list on which a hybrid's weights are tuned."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from mtpipe.building.assembly import as_hybrid, by_name, describe, fill
from mtpipe.building.settings import Settings
from mtpipe.files import Block, TextFile, join_lines, write_chunks
from mtpipe.formats.moses_ini import weight_lines
from mtpipe.formats.n_best import LineWriter
from mtpipe.formats.rerank_weights import TOTAL
from mtpipe.formats.xml_input import split
from mtpipe.interrupts import remove, unfinished
from mtpipe.parallel import ordered_map
from mtpipe.system.engines.engine import Sentence
from mtpipe.system.engines.hybrid import FEATURES, WEIGHTS, HybridEngine
from mtpipe.system.engines.loading import load_engine

_TRIAL = Path("model/hybrid.tmp")


def dev_list(settings: Settings, ini: Path, parts: Sequence[Path], threads: int) -> Iterator[bytes]:
    """From an untuned system, so that its features are just those that will translate."""
    description = as_hybrid(describe(settings), settings)
    writer = LineWriter({name: 1 for name in FEATURES if name != TOTAL})

    def entries(block: Block) -> bytes:
        assert isinstance(engine, HybridEngine)
        found = engine.candidates([Sentence(split(line.encode())) for line in block.lines()])
        return b"".join(
            writer.line(number, text, values, total)
            for number, own in enumerate(found, block.first_line - 1)
            for text, (total, *values) in zip(own.lists.texts, own.values.tolist())
        )

    with unfinished(_TRIAL):
        fill(_TRIAL, description, ini, by_name(parts))
        untuned = weight_lines({name: [float(name == TOTAL)] for name in FEATURES})
        write_chunks([join_lines(untuned)], _TRIAL / WEIGHTS)
        engine = load_engine(_TRIAL, description, threads)
        blocks = TextFile(f"prepared/dev.{description.source}").blocks(engine.batch_bytes)
        yield from ordered_map(entries, blocks, threads)
    remove(_TRIAL)
