"""The passes of `build` as separate jobs, which may run on machines that share a folder.

One process saves the index, which every job maps. `extract` jobs each take a stretch of the
corpus, `count` jobs a stretch of the target ranges, and `score` jobs one of the source ranges.
`join` then makes of their parts what a single process writes. Job 3 of `count` expects the results
of the step before in FOLDER/extract.1 and so on. These files last only for one build.
"""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtpipe.files import TextFile
from mtpipe.formats import arrays
from mtpipe.formats.mixture import Part
from mtpipe.phrases.build import Builder, Counts, Index, add_counts, index_corpus
from mtpipe.phrases.concordance import Concordance
from mtpipe.phrases.corpus import Batch, Corpus, Side, read_corpus
from mtpipe.phrases.ordering import Ranges
from mtpipe.phrases.settings import PhraseSettings
from mtpipe.ragged import Array, Ragged, offsets
from mtpipe.spill import Partitions

_KIND, _VERSION = "phrase-shard", 1


class Job(NamedTuple):
    step: str
    number: int  # from 1
    jobs: int
    folder: Path

    def parts(self, step: str) -> list[Path]:
        """The folders of all the jobs of a step."""
        return [self.folder / f"{step}.{number + 1}" for number in range(self.jobs)]

    def share(self, weights: Sequence[int] | Array) -> range:
        """This job's stretch of some items, so that all stretches weigh about the same."""
        before = offsets(weights)
        owners = before[:-1] * self.jobs // (before[-1] + 1) + 1
        return range(*np.searchsorted(owners, (self.number, self.number + 1)))


def run(job: Job, output: Path, settings: PhraseSettings, kind: type[Builder] = Builder) -> None:
    builder = kind(_load_index(job.folder), settings)
    if job.step == "extract":
        batches = builder.corpus.batches
        share = job.share([len(batch.links) for batch in batches])
        with Partitions(len(builder.targets), builder.occurrence, builder.room) as occurrences:
            builder.extract(batches[share.start : share.stop], occurrences)
            _save_records(occurrences, output)
    elif job.step == "count":
        extracted = _Results(job, "extract")
        with Partitions(len(builder.sources), builder.pair, builder.room) as pairs:
            counts = builder.count(extracted.take, extracted.ours, pairs)
            _save_records(pairs, output, **counts._asdict())
    else:
        counted = _Results(job, "count")
        counts = add_counts([Counts(file["having"], file["targets"]) for file in counted.files])
        if job.step == "score":
            builder.write_part(counted.take, counted.ours, counts, output)
        else:
            builder.join(job.parts("score"), counts, output)


class _Results:
    """The records that all the jobs of a step have saved."""

    def __init__(self, job: Job, step: str) -> None:
        self.files = [arrays.load(part / "records", _KIND, _VERSION)[0] for part in job.parts(step)]
        self._parts = [Ragged(file["records"], file["starts"]) for file in self.files]
        self.ours = job.share(np.sum([part.lengths() for part in self._parts], axis=0))

    def take(self, number: int) -> Array:
        data = np.concatenate([part.row(number).view(np.uint8) for part in self._parts])
        return data.view(self._parts[0].values.dtype)


class _Pieces(arrays.Spool):
    """Arrays that are saved as one, without being in memory together."""

    def __init__(self, pieces: Iterable[Array], dtype: np.dtype, shape: tuple[int, ...]) -> None:
        self._pieces, self.dtype, self.shape = pieces, dtype, shape
        self.nbytes = int(np.prod(shape)) * dtype.itemsize

    def pieces(self) -> Iterable[memoryview]:
        return (piece.reshape(-1).view(np.uint8).data for piece in self._pieces)


def _save_records(partitions: Partitions, output: Path, **more: Array) -> None:
    starts = offsets(partitions.sizes())
    pieces = map(partitions.take, range(len(partitions)))
    records = _Pieces(pieces, partitions.dtype, (int(starts[-1]),))
    arrays.save(
        output / "records",
        _KIND,
        _VERSION,
        {"records": records, "starts": starts, **more},
        sampled=True,
    )


def save_index(
    files: tuple[TextFile, TextFile, TextFile],
    folder: Path,
    settings: PhraseSettings,
    mixture: Sequence[Part] = (),
) -> None:
    index = index_corpus(read_corpus(*files, tempfile.TemporaryFile, mixture), settings)
    source, target, batches = index.corpus
    starts = offsets([len(batch.links) for batch in batches])
    links = _Pieces((b.links for b in batches), batches[0].links.dtype, (int(starts[-1]), 2))
    spans = np.array([(f.start, f.stop, e.start, e.stop, weight) for f, e, _, weight in batches])
    stored: dict[str, Array | arrays.Spool] = {"links": links, "starts": starts, "spans": spans}
    for n, (side, ranges) in enumerate([(source, index.sources), (target, index.targets)]):
        columns = [side.tokens, *side.spellings, side.sentence_starts, ranges.firsts]
        if n < len(index.concordances):
            columns += [index.concordances[n].positions, index.concordances[n].sentences]
        stored |= {f"{n}.{number}": column for number, column in enumerate(columns)}
    arrays.save(
        folder / "index", _KIND, _VERSION, stored, [source.barrier, target.barrier], sampled=True
    )


def _load_index(folder: Path) -> Index:
    stored, barriers = arrays.load(folder / "index", _KIND, _VERSION)
    sides, ranges, concordances = [], [], []
    for n, barrier in enumerate(barriers):
        columns = (array for name, array in stored.items() if name.startswith(f"{n}."))
        tokens, text, word_starts, sentence_starts, firsts, *suffixes = columns
        sides.append(Side(tokens, Ragged(text, word_starts), sentence_starts, barrier))
        ranges.append(Ranges(sides[-1], firsts))
        if suffixes:
            concordances.append(Concordance(tokens, sentence_starts, *suffixes))
    links = Ragged(stored["links"], stored["starts"])
    batches = [
        Batch(slice(*span[:2]), slice(*span[2:4]), links.row(number), span[4])
        for number, span in enumerate(stored["spans"].tolist())
    ]
    return Index(Corpus(sides[0], sides[1], batches), ranges[0], ranges[1], concordances)
