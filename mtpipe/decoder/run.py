"""Decoding a whole input, with its results going to stdout and files."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import TypeVar

from mtpipe.decoder.decoder import BLOCK_BYTES, Decoder
from mtpipe.errors import BadLine
from mtpipe.files import Block, TextFile, output
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress

T = TypeVar("T")


def map_blocks(
    function: Callable[[Block], T], file: TextFile, blocks: Iterable[Block], threads: int
) -> Iterator[T]:
    """Decode a file's blocks in order, naming the line of any that is refused."""

    def located(block: Block) -> T:
        try:
            return function(block)
        except BadLine as error:
            raise file.error(str(error), block.first_line + error.index) from None

    return ordered_map(located, blocks, threads)


def decode_file(decoder: Decoder, file: TextFile) -> int:
    """Returns the number of lines."""
    settings, lines = decoder.settings, 0
    n_best = settings.n_best_list.file if settings.n_best_list else ""
    paths = ("" if n_best == "-" else "-", n_best, settings.alignment_output_file)
    with ExitStack() as files:
        streams = [files.enter_context(output(path)) if path else None for path in paths]
        results = map_blocks(
            lambda block: decoder.decode(block.data, block.first_line - 1),
            file,
            file.blocks(BLOCK_BYTES // 8 if n_best else BLOCK_BYTES),  # lists take much memory
            settings.threads,
        )
        for result in progress(results, "decoding", "blocks"):
            lines += result.best.count(b"\n")
            for path, stream, data in zip(paths, streams, result):
                if stream:
                    stream.write(data)
                    if path == "-":
                        stream.flush()
    return lines
