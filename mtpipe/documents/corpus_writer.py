"""Writing rows of text as line-parallel files, TSV or TMX."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import TypeVar

from mtpipe.files import join_lines, output, write_chunks

T = TypeVar("T")


def write_parallel(rows: Iterable[tuple[str, ...]], paths: Sequence[str]) -> None:
    with ExitStack() as stack:
        streams = [stack.enter_context(output(path)) for path in paths]
        for batch in _batches(rows):
            for stream, lines in zip(streams, zip(*batch)):
                stream.write(join_lines(lines))


def write_lines(lines: Iterable[str], path: str) -> None:
    write_chunks(map(join_lines, _batches(lines)), path)


def _batches(items: Iterable[T]) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(itertools.islice(rest, 1000)):
        yield batch
