"""Which run a folder holds. One that is replaced took hours, so it is set aside, not deleted."""

import fcntl
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mtpipe.errors import UserError
from mtpipe.neural.card import CARD, EXPORTED, SHORTLIST, SUBWORDS, WEIGHTS
from mtpipe.neural.settings import Recipe, Shape
from mtpipe.progress import log

PROGRESS, CHECKPOINTS, RECORD, REPLACED = "progress.tsv", "checkpoints", "run.json", "replaced"
FILES = (EXPORTED, SHORTLIST, WEIGHTS, CARD, SUBWORDS, PROGRESS)
KEPT_RUNS = 3
# A run that is older than a setting was trained as that setting's field does by default.
_UNRECORDED = Shape()._asdict() | Recipe()._asdict()


class Checkpoint(NamedTuple):
    update: int
    epoch: float
    seconds: float
    cpu_seconds: float
    loss: float  # for each target piece since the last checkpoint
    dev_loss: float
    dev_bleu: float  # 0 for a language model

    @property
    def merit(self) -> tuple[float, float]:
        return self.dev_bleu, -self.dev_loss

    def __str__(self) -> str:
        return (
            f"update {self.update:,}, epoch {self.epoch:.1f}, {self.seconds / 60:.1f} min: "
            f"loss {self.loss:.3f}, dev loss {self.dev_loss:.3f}"
        ) + (f", dev BLEU {self.dev_bleu:.2f}" if self.dev_bleu else "")


class Record(NamedTuple):
    changed: list[str]  # the settings in which it differs from the run that is wanted
    history: list[Checkpoint]


def open_run(folder: Path, settings: dict[str, Any], replace: bool) -> list[Checkpoint]:
    """Make the folder that of a run with these settings. Returns its checkpoints so far."""
    record = _read_record(folder, settings)
    if record and record.history and not record.changed:
        return record.history
    valuable = bool(record.history) if record else any((folder / n).exists() for n in FILES)
    if valuable and not replace:
        problem = "files, and no run to resume"
        if record:
            problem = f"a run with another {record.changed[0].replace('_', ' ')} setting"
        raise UserError(f"holds {problem}; give another folder, or --replace", folder)
    if not record and any((folder / CHECKPOINTS).glob("[!.]*")):
        raise UserError("is not of a run that can be resumed; remove it", folder / CHECKPOINTS)
    if valuable:
        number = max((int(run.name) for run in _set_aside(folder)), default=0) + 1
        _move(folder, folder / REPLACED / str(number))
        log.warning("moved what %s held to %s", folder, folder / REPLACED / str(number))
    _remove_files(folder)
    history = _take_back(folder, settings)
    for run in _set_aside(folder)[:-KEPT_RUNS]:
        shutil.rmtree(run)
    return history


def _read_record(folder: Path, settings: dict[str, Any]) -> Record | None:
    try:
        fields = json.loads((folder / CHECKPOINTS / RECORD).read_bytes())
        recorded = _UNRECORDED | fields["settings"]
        changed = [key for key in settings if recorded[key] != settings[key]]
        return Record(changed, [Checkpoint(*row) for row in fields["history"]])
    except (FileNotFoundError, ValueError, KeyError, TypeError, RecursionError):
        return None


def _set_aside(folder: Path) -> list[Path]:
    """Oldest first."""
    runs = (run for run in (folder / REPLACED).glob("*") if run.name.isdecimal())
    return sorted(runs, key=lambda run: int(run.name))


def _take_back(folder: Path, settings: dict[str, Any]) -> list[Checkpoint]:
    for run in _set_aside(folder):
        if (record := _read_record(run, settings)) and not record.changed:
            shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)  # of no update
            _move(run, folder)
            shutil.rmtree(run)
            return record.history
    return []


def _move(source: Path, target: Path) -> None:
    """The checkpoints move in one step, while the other files are in both places."""
    target.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        if (source / name).exists():
            shutil.copy2(source / name, target)
    if (source / CHECKPOINTS).exists():
        (source / CHECKPOINTS).rename(target / CHECKPOINTS)


def _remove_files(folder: Path) -> None:
    for name in FILES:
        (folder / name).unlink(missing_ok=True)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError("another run is training here; wait for it", folder) from None
        yield
