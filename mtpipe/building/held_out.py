"""Setting dev and test sets aside, and keeping their sentences out of the training text.

The pairs held out are those whose sources have the lowest hashes. That does not depend on the
corpus's order, and mostly stays the same as the corpus grows. A hash's last bit decides between
dev and test, so no sentence ever moves from one to the other. Where documents keep their
boundaries, short runs of neighbouring pairs are held out instead, so that the sets have contexts.
"""

import heapq
import itertools
from collections.abc import Iterable, Iterator
from hashlib import blake2b

from mtpipe.building.parts import kept, write_pieces
from mtpipe.building.work_folder import TEXTS
from mtpipe.files import TextFile, parallel_blocks, write_chunks
from mtpipe.formats.mixture import read_mixture
from mtpipe.text.clean import Cleaner, content_rules, wording

PARTS = ("dev", "test")
MIN_SOURCES = 200
_SHARE = 20  # a set has a twentieth of the different sources,
_SMALL_SET = 50  # or up to a tenth, to reach this size
_MAX_WORDS = 80
_RUN = 10  # pairs

Pair = tuple[bytes, bytes]
Run = tuple[Pair, ...]


def choose(pairs: Iterable[Pair], most: int, boundaries: bool = False) -> dict[str, list[Pair]]:
    """Dev and test sets of up to `most` pairs each. They are empty if the corpus is tiny.

    With `boundaries`, an empty pair stands between two runs.
    """
    enough = max(_SHARE * most, MIN_SOURCES)
    lowest: dict[bytes, Run] = {}
    ceiling = b"\xff" * 9
    for run in _runs(pairs) if boundaries else zip(pairs):
        key = blake2b(b"\n".join([wording(pair[0]) for pair in run]), digest_size=8).digest()
        if key <= ceiling and all(map(_is_sentence_pair, run)):
            lowest[key] = min(run, lowest.get(key, run))
            if len(lowest) > 2 * enough:
                lowest = dict(heapq.nsmallest(enough, lowest.items()))
                ceiling = max(lowest)
    count = sum(map(len, lowest.values()))
    size = min(most, max(count // _SHARE, min(_SMALL_SET, count // 10))) * (count >= MIN_SOURCES)
    return {
        part: _first(
            (lowest[key] for key in sorted(lowest) if key[-1] % 2 == bit), size, boundaries
        )
        for bit, part in enumerate(PARTS)
    }


def _runs(pairs: Iterable[Pair]) -> Iterator[Run]:
    for usable, group in itertools.groupby(pairs, _is_sentence_pair):
        while usable and (run := tuple(itertools.islice(group, _RUN))):
            yield run


def _first(runs: Iterable[Run], size: int, boundaries: bool) -> list[Pair]:
    pairs: list[Pair] = []
    for run in runs:
        if size > 0:
            pairs += [(b"", b"")] * (boundaries and bool(pairs)) + [*run[:size]]
        size -= len(run)
    return pairs


def _is_sentence_pair(pair: Pair) -> bool:
    sized = all(0 < len(side.split()) <= _MAX_WORDS for side in pair)
    return sized and wording(pair[0]) != wording(pair[1])


def _files(part: str, languages: Iterable[str]) -> list[TextFile]:
    return [TextFile(f"{TEXTS}/{part}.{language}") for language in languages]


def _pairs(files: list[TextFile]) -> Iterator[Pair]:
    for source, target in parallel_blocks(*files):
        yield from zip(source.data.split(b"\n")[:-1], target.data.split(b"\n"))


def split(
    languages: list[str],
    most: int,
    held: list[str],
    given: list[str],
    several: bool = False,
    boundaries: bool = False,
) -> str:
    """Cut texts/all into the `held` sets and the rest, which also avoids the `given` sets.

    The rest is texts/train or, of `several` corpora, texts/own with its parts.
    """
    whole = _files("all", languages)
    sets = choose(_pairs(whole), most, boundaries) if held else {}
    for part in held:
        for side, file in enumerate(_files(part, languages)):
            write_chunks((pair[side] + b"\n" for pair in sets[part]), file.path)
    avoided = [file for part in held + given for file in _files(part, languages)]
    cleaner = Cleaner(content_rules(False, avoided, False), boundaries=boundaries)
    rest, parts = ("own", read_mixture(f"{TEXTS}/all.parts")) if several else ("train", [])
    write_pieces(kept(cleaner, parallel_blocks(*whole), parts), parts, f"{TEXTS}/{rest}", languages)
    if held and not sets[held[0]]:
        return f"under {MIN_SOURCES} different sentences are too few to hold any out"
    sizes = [f"{sum(map(any, sets[part]))} pairs for {part.upper()}" for part in held]
    return "; ".join([*sizes, f"TRAIN {cleaner.summary()}"])


def overlap_warnings(language: str, parts: list[str]) -> Iterator[str]:
    """A line for each set of which over a hundredth is in the training text."""
    sets = {
        part: [wording(line.encode()) for line in _files(part, [language])[0].lines() if line]
        for part in parts
    }
    unseen = set().union(*sets.values())
    for block in _files("train", [language])[0].blocks():
        unseen.difference_update(map(wording, block.data.split(b"\n")))
    for part, sentences in sets.items():
        if 100 * (seen := sum(line not in unseen for line in sentences)) > len(sentences):
            yield (
                f"mt-make: {seen} of the {len(sentences)} sentences of {part.upper()} are also in "
                "TRAIN, which flatters the system; add overlap to DROP to train without them"
            )
