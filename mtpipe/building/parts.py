"""Keeping track of several corpora as they are joined and cleaned. These run in the work folder.

Beside a joined text lies a `.parts` file, in the format of a mixture, that says whose lines it has.
A part is named after its setting and its place there, as in `TRAIN 2`.
"""

import itertools
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from mtpipe.building.settings import Settings
from mtpipe.building.work_folder import CLEAN, PREPARED, TEXTS
from mtpipe.files import Block, TextFile, join_lines, output, parallel_blocks
from mtpipe.formats.mixture import Part, by_part, read_mixture, write_mixture
from mtpipe.interrupts import unfinished
from mtpipe.text.clean import Cleaner, Texts, content_rules, wording

DICTIONARY = "DICTIONARY"
DROPPED = f"{CLEAN}/dropped.tsv"
# Pairs dropped for these reasons are of no use to the aligner, but their targets are good text.
_FOR_LENGTH = ("empty", "too short", "too long", "bad length ratio")

Piece = tuple[int, Texts]  # some lines of a part, with its number


def count_parts(setting: str, texts: Sequence[TextFile], boundaries: bool = False) -> list[Part]:
    """With `boundaries`, each but the last is followed by an empty line."""
    return [
        Part(count_lines(text) + (boundaries and n < len(texts)), 1, f"{setting} {n}")
        for n, text in enumerate(texts, 1)
    ]


def count_lines(text: TextFile) -> int:
    return sum(block.data.count(b"\n") for block in text.blocks())


def blocks_of(name: str, languages: Iterable[str]) -> Iterator[tuple[Block, ...]]:
    return parallel_blocks(*(TextFile(f"{name}.{language}") for language in languages))


def kept(cleaner: Cleaner, blocks: Iterable[Sequence[Block]], parts: list[Part]) -> Iterator[Piece]:
    for number, own in by_part(blocks, parts):
        yield from ((number, texts) for texts in cleaner.clean([tuple(own)]))


def write_pieces(
    pieces: Iterable[Piece], parts: list[Part], name: str, languages: Sequence[str]
) -> None:
    """Write a joined text and, if there are parts, how many lines each has in it."""
    lines = [0] * max(len(parts), 1)
    with output(f"{name}.{languages[0]}") as sources, output(f"{name}.{languages[1]}") as targets:
        for number, (source, target) in pieces:
            sources.write(source)
            targets.write(target)
            lines[number] += source.count(b"\n")
        if parts:
            write_mixture((p._replace(lines=n) for p, n in zip(parts, lines)), f"{name}.parts")


def join(settings: Settings, avoided: Sequence[str]) -> None:
    """Make texts/train of texts/own, the dictionary and the back-translated texts/mono.

    Back-translations of the `avoided` sets are left out, as they would give the answers away.
    """
    languages = settings["SRC"], settings["TGT"]
    texts = [
        (blocks_of(f"{TEXTS}/own", languages), read_mixture(f"{TEXTS}/own.parts"), Cleaner({}))
    ]
    if settings["DICTIONARY"]:
        lines = count_lines(TextFile(f"{TEXTS}/dictionary.{languages[0]}"))
        blocks = blocks_of(f"{TEXTS}/dictionary", languages)
        texts.append((blocks, [Part(lines, 1, DICTIONARY)], Cleaner({})))
    if settings["BACKTRANSLATE"] == "yes":
        sides = TextFile(f"{TEXTS}/back.{languages[0]}"), TextFile(f"{TEXTS}/mono.{languages[1]}")
        answers = [TextFile(f"{TEXTS}/{part}.{languages[1]}") for part in avoided]
        cleaner = Cleaner(
            content_rules(False, answers, False), boundaries=settings["CONTEXT"] == "1"
        )
        texts.append((parallel_blocks(*sides), read_mixture(f"{TEXTS}/mono.parts"), cleaner))
    firsts = itertools.accumulate((len(parts) for _, parts, _ in texts), initial=0)
    pieces = (
        (first + number, piece)
        for first, (blocks, parts, cleaner) in zip(firsts, texts)
        for number, piece in kept(cleaner, blocks, parts)
    )
    every = [part for _, parts, _ in texts for part in parts]
    write_pieces(pieces, every, f"{TEXTS}/train", languages)


def clean_each(
    languages: list[str],
    counts: list[int],
    clean: Callable[[str, list[str]], None],
    boundaries: bool,
) -> None:
    """Clean each part of prepared/train by itself, and write it as many times as it counts.

    So a corpus is judged by its own kind of text, and loses no pair for sharing it with another.
    `clean` takes a part's name and the arguments that name mt-clean's files.
    With `boundaries`, an empty line follows each part, and each entry of a word list.
    """
    parts = read_mixture(f"{TEXTS}/train.parts")
    before = [0, *itertools.accumulate(part.lines for part in parts)]

    def pieces(folder: Path) -> Iterator[Piece]:
        files = [f"{folder}/{name}.{own}" for name in ("given", "kept") for own in languages]
        blocks = by_part(blocks_of(f"{PREPARED}/train", languages), parts)
        with output(DROPPED) as dropped:
            for number, own in itertools.groupby(blocks, lambda pair: pair[0]):
                texts = ((0, (source.data, target.data)) for _, (source, target) in own)
                write_pieces(texts, [], f"{folder}/given", languages)
                clean(parts[number].name, ["--dropped", f"{folder}/dropped", *files])
                dropped.writelines(_renumbered(TextFile(folder / "dropped"), before[number]))
                end = b"\n\n" if boundaries and parts[number].name == DICTIONARY else b"\n"
                for _ in range(counts[number] if number < len(counts) else 1):
                    for source, target in blocks_of(f"{folder}/kept", languages):
                        yield (
                            number,
                            (source.data.replace(b"\n", end), target.data.replace(b"\n", end)),
                        )
                    if boundaries:
                        yield number, (b"\n", b"\n")

    with tempfile.TemporaryDirectory(".tmp", dir=CLEAN) as folder, unfinished(Path(folder)):
        write_pieces(pieces(Path(folder)), parts, f"{CLEAN}/train", languages)


def _renumbered(dropped: TextFile, lines_before: int) -> Iterator[bytes]:
    for block in dropped.blocks():
        rows = (row.partition("\t") for row in block.lines())
        yield join_lines(f"{int(line) + lines_before}\t{rest}" for line, _, rest in rows)


def spare_targets() -> Iterator[bytes]:
    """Those that were dropped only for their length, and so can still teach a language model."""
    for row in TextFile(DROPPED).lines():
        _, reason, source, target = row.encode().split(b"\t")
        if reason.decode() in _FOR_LENGTH and target.strip() and wording(source) != wording(target):
            yield target + b"\n"
