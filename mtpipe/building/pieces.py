"""Cutting a text among the jobs of a sharded step."""

from itertools import islice
from pathlib import Path

from mtpipe.files import output


def cut_lines(text: Path, pieces: list[Path]) -> None:
    """Line-parallel texts are cut alike. No byte changes, as it might through a TextFile."""
    with open(text, "rb") as lines:
        total = sum(1 for _ in lines)
        ends = [total * number // len(pieces) for number in range(len(pieces) + 1)]
        lines.seek(0)
        for path, start, end in zip(pieces, ends, ends[1:]):
            with output(path) as piece:
                piece.writelines(islice(lines, end - start))
