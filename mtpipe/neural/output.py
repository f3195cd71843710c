"""What mt-neural translate writes."""

from collections.abc import Iterator

from mtpipe.files import TextFile, join_lines
from mtpipe.formats.n_best import LineWriter
from mtpipe.neural.factors import check_factors
from mtpipe.neural.settings import FEATURE, Search
from mtpipe.neural.translation import Translation, Translator
from mtpipe.progress import progress

BLOCK_BYTES = 1 << 17  # enough lines to sort into batches of like length
_LINES = LineWriter({FEATURE: 1, "Pieces0": 1})


def translate_file(
    translator: Translator, file: TextFile, search: Search, as_list: bool, threads: int
) -> Iterator[bytes]:
    factors = len(translator.card.vocabulary.factors)
    with_context = translator.card.vocabulary.reader()
    for block in progress(file.blocks(BLOCK_BYTES), "translating", "blocks"):
        check_factors(block.lines(), factors, file, block.first_line)
        found = translator.translate([*map(with_context, block.lines())], search, threads)
        if as_list:
            numbered = enumerate(found, block.first_line - 1)
            yield b"".join(_entry(n, one, search) for n, several in numbered for one in several)
        else:
            yield join_lines(_line(several[0], search) for several in found)


def _line(translation: Translation, search: Search) -> str:
    links = " ".join(f"{source}-{target}" for source, target in translation.links())
    return f"{translation.text} ||| {links}" if search.attention else translation.text


def _entry(number: int, translation: Translation, search: Search) -> bytes:
    text, score, length, _ = translation
    return _LINES.line(number, text.encode(), (score, length), translation.normalised(search))
