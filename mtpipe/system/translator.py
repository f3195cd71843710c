"""Translating with a system folder."""

from collections.abc import Iterator
from pathlib import Path

from mtpipe.characters import symbols
from mtpipe.decoder.decoder import BLOCK_BYTES, Decoder
from mtpipe.decoder.run import map_blocks
from mtpipe.files import TextFile
from mtpipe.progress import progress
from mtpipe.system.description import read_description
from mtpipe.text.filters import Filter


def load_translator(folder: Path, threads: int) -> Filter:
    """A filter from source lines to translated lines, for use from any number of threads."""
    description = read_description(folder)
    if description.prepare != "standard":
        translate = Decoder.load(folder / "moses.ini", threads=threads).translate
        if description.prepare == "characters":
            return lambda data: symbols.join(translate(symbols.split(data)))
        return translate
    from mtpipe.system.raw_text import RawText  # sacremoses is slow to import

    decoder = Decoder.load(folder / "moses.ini", threads=threads, xml_input="exclusive")
    return RawText(decoder.translate, description, folder)


def translate_file(translate: Filter, file: TextFile, threads: int) -> Iterator[bytes]:
    blocks = map_blocks(
        lambda block: translate(block.data), file, file.blocks(BLOCK_BYTES), threads
    )
    yield from progress(blocks, "translating", "blocks")
