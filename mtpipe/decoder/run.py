"""Decoding a whole input, with its results going to stdout and files."""

from contextlib import ExitStack

from mtpipe.decoder.decoder import BLOCK_BYTES, Decoder
from mtpipe.decoder.inputs import sentence_blocks
from mtpipe.decoder.output import Output
from mtpipe.decoder.settings import LATTICES, NETWORKS
from mtpipe.errors import BadLine, UserError
from mtpipe.files import Block, TextFile, output
from mtpipe.parallel import ordered_map
from mtpipe.progress import progress


def decode_file(decoder: Decoder, file: TextFile) -> tuple[int, int]:
    """Returns the number of sentences, and of those whose line of output is empty."""

    def decode(numbered: tuple[Block, int]) -> Output:
        block, first = numbered
        try:
            return decoder.decode(block.data, first)
        except BadLine as error:
            raise file.error(str(error), block.first_line + error.index) from None

    settings, lines, empty = decoder.settings, 0, 0
    n_best = settings.n_best_list.file if settings.n_best_list else ""
    graph = settings.output_search_graph
    paths = ("" if "-" in (n_best, graph) else "-", n_best, settings.alignment_output_file, graph)
    size = BLOCK_BYTES // 8 if n_best or graph else BLOCK_BYTES  # those take much memory
    size *= 4 if settings.inputtype in (NETWORKS, LATTICES) else 1  # a word takes more bytes
    with ExitStack() as files:
        streams = [files.enter_context(output(path)) if path else None for path in paths]
        results = ordered_map(decode, sentence_blocks(file, settings, size), settings.threads)
        for result in progress(results, "decoding", "blocks"):
            lines += result.best.count(b"\n")
            empty += result.best.split(b"\n").count(b"") - 1
            for path, stream, data in zip(paths, streams, result):
                if stream:
                    stream.write(data)
                    if path == "-":
                        stream.flush()
        if (wanted := max(decoder.inputs.references, default=-1) + 1) > lines:
            counts = f"{file} has {lines}, and {' or '.join(settings.constraint)} has {wanted}"
            raise UserError(f"unequal numbers of sentences: {counts}; the files must be parallel")
    return lines, empty
