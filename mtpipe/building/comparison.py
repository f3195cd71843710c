"""A table of builds: their scores, and the settings in which they differ."""

import json
import re
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mtpipe.building.settings import RESOURCES, SETTINGS, Settings, defaults
from mtpipe.building.work_folder import SAVED_SETTINGS, SCORED_SETTINGS, TEST
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.progress import log

_SCORE = re.compile(r"([^|\s]+)\|(\S+) = ([0-9.]+)")
_UNLISTED = ("WORK", "CONFIG", "REPORT_FLAGS", *RESOURCES)


class Result(NamedTuple):
    settings: Settings
    scores: dict[str, str]
    methods: dict[str, tuple[str, int]]  # for each score, its signature and its reference's CRC


def compare(folders: Sequence[Path]) -> list[list[str]]:
    """A heading, and a row for each work folder."""
    results = [_result(folder) for folder in folders]
    metrics = list({name: None for result in results for name in result.scores})
    if any(len({r.methods[name] for r in results if name in r.scores}) > 1 for name in metrics):
        log.warning("these scores come from different test sets or settings, so do not compare")
    differing = [
        name
        for name in SETTINGS
        if name not in _UNLISTED and len({result.settings[name] for result in results}) > 1
    ]
    return [["WORK", *metrics, *differing]] + [
        [
            " ".join(cell.split()) or "-"
            for cell in (str(folder), *(scores.get(name, "") for name in metrics))
            + tuple(settings[name] for name in differing)
        ]
        for folder, (settings, scores, _) in zip(folders, results)
    ]


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def _result(folder: Path) -> Result:
    """With the settings that gave the score, even if a later build has begun with others."""
    score = folder / TEST / "score.txt"
    scored = score.is_file() and (folder / SCORED_SETTINGS).is_file()
    settings = _read_settings(folder / (SCORED_SETTINGS if scored else SAVED_SETTINGS), folder)
    if not score.is_file():
        return Result(settings, {}, {})
    reference = folder / TEST / f"reference.{settings['TGT']}"
    checksum = zlib.crc32(reference.read_bytes()) if reference.is_file() else 0
    found = [match for line in TextFile(score).lines() if (match := _SCORE.match(line))]
    return Result(settings, {m[1]: m[3] for m in found}, {m[1]: (m[2], checksum) for m in found})


def _read_settings(path: Path, folder: Path) -> Settings:
    """A setting that the build's release did not know has its default."""
    if not path.is_file():
        raise UserError("is not a folder that this release has built in; give a WORK", folder)
    try:
        saved = {name: str(value) for name, value in json.loads(path.read_bytes()).items()}
    except (ValueError, AttributeError):
        raise UserError("is damaged; delete it, and run the build again", path) from None
    return defaults(saved) | saved
