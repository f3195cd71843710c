"""What mt-neural translate writes."""

from collections.abc import Iterator

from mtpipe.files import TextFile, join_lines
from mtpipe.formats.n_best import format_entry
from mtpipe.neural.settings import FEATURE, Search
from mtpipe.neural.translation import Translation, Translator
from mtpipe.progress import progress

BLOCK_BYTES = 1 << 17  # enough lines to sort into batches of like length


def translate_file(
    translator: Translator, file: TextFile, search: Search, as_list: bool, threads: int
) -> Iterator[bytes]:
    for block in progress(file.blocks(BLOCK_BYTES), "translating", "blocks"):
        found = translator.translate(block.lines(), search, threads)
        if as_list:
            numbered = enumerate(found, block.first_line - 1)
            yield join_lines(_entry(n, one, search) for n, several in numbered for one in several)
        else:
            yield join_lines(_line(several[0], search) for several in found)


def _line(translation: Translation, search: Search) -> str:
    links = " ".join(f"{source}-{target}" for source, target in translation.links())
    return f"{translation.text} ||| {links}" if search.attention else translation.text


def _entry(number: int, translation: Translation, search: Search) -> str:
    text, score, length, _ = translation
    features = {FEATURE: [score], "Pieces0": [float(length)]}
    return format_entry(number, text, features, score / max(length, 1) ** search.length_penalty)
