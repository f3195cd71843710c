"""The names in a work folder, and keeping it in order. The rules spell the same names."""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mtpipe.errors import UserError
from mtpipe.files import TEMPORARY_PREFIX, write_chunks
from mtpipe.interrupts import remove
from mtpipe.progress import log

FORMAT = "2"  # part of every stamp: raise it when files made by earlier rules will not do
TEXTS, PREPARED, CLEAN, MODEL, TEST = "texts", "prepared", "clean", "model", "test"
SYSTEM, NEW_SYSTEM, OLD_SYSTEM = "system", "system.tmp", "system.old"
SHARDS = "shards.tmp"
STAMPS = "stamps"
USAGE = f"{STAMPS}/usage"
INPUTS = f"{STAMPS}/inputs.json"
SAVED_SETTINGS = f"{STAMPS}/settings.json"
SCORED_SETTINGS = f"{STAMPS}/scored.json"  # as they were when the test set was scored
_OVERWRITTEN = (
    *("imported", TEXTS, "tokenized", "words", PREPARED, CLEAN),
    *("tags", MODEL, SYSTEM, TEST),
)
_OPTIONAL_MODELS = (
    *("lm.arpa", "factor-lm.arpa", "bilingual-lm.arpa"),
    *("phrase-table.gz", "reordering-table.gz", "reordering-table.bin"),
)
# What a step leaves when it is stopped: the rules' temporary names, and those of atomic_path.
_PARTIAL = ("*.tmp", TEMPORARY_PREFIX + "*")


def check_room(work: Path, inputs: Iterable[str]) -> None:
    """Refuse to overwrite what an earlier build did not make."""
    folders = [work / name for name in (*_OVERWRITTEN, SHARDS)]
    for path in inputs:
        if work.resolve().is_relative_to(Path(path).resolve()):
            raise UserError("WORK would be read as documents; choose one outside this", path)
        if any(Path(path).resolve().is_relative_to(folder.resolve()) for folder in folders):
            raise UserError("a build could overwrite this; move it out of WORK", path)
    for folder in folders:
        if folder.exists() and not (work / STAMPS).is_dir():
            raise UserError("a build would overwrite this; choose another WORK", folder)


@contextmanager
def occupied(work: Path) -> Iterator[None]:
    """Keep other builds out, and leave no partial file.

    Make inherits the lock, so it is held until all the steps have ended, however they end.
    """
    (work / STAMPS).mkdir(parents=True, exist_ok=True)
    with open(work / STAMPS / "lock", "ab") as lock:
        os.set_inheritable(lock.fileno(), True)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.warning("waiting for another build in %s to end", work)
            fcntl.flock(lock, fcntl.LOCK_EX)
        _sweep(work)  # after SIGKILL
        _discard_other_format(work)
        try:
            yield
        finally:
            _sweep(work)


def _discard_other_format(work: Path) -> None:
    """The stamps have every step run again. These are the files that no step might replace."""
    if not (mark := work / STAMPS / f"format.{FORMAT}").exists():
        models = [f"{MODEL}/{name}" for name in _OPTIONAL_MODELS]
        for path in (*map(work.joinpath, (*models, USAGE)), *work.glob(f"{STAMPS}/format.*")):
            remove(path)
        mark.touch()


def _sweep(work: Path) -> None:
    # No step writes in the system's folder, but mt-learn may be doing so.
    folders = [work / name for name in _OVERWRITTEN if name != SYSTEM]
    folders += [*work.glob(f"{STAMPS}/**"), *work.glob(f"{SHARDS}/*")]
    partial = [path for folder in folders for name in _PARTIAL for path in folder.glob(name)]
    for path in (*partial, *map(work.joinpath, (NEW_SYSTEM, OLD_SYSTEM, "report.html.tmp"))):
        remove(path)
    with suppress(OSError):  # unless it holds finished jobs
        (work / SHARDS).rmdir()


def save_settings(work: Path, settings: dict[str, str]) -> None:
    write_chunks([json.dumps(settings, indent=1).encode()], work / SAVED_SETTINGS)


def saved_settings(work: Path) -> dict[str, str]:
    """Those of the build that is running, or else of the last one."""
    return json.loads((work / SAVED_SETTINGS).read_bytes())
