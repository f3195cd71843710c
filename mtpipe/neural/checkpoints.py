"""A training run's files, from which it goes on exactly as if it had not been stopped.

checkpoints/run.json is written last, and names the update whose files are whole.
"""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor

from mtpipe.errors import UserError
from mtpipe.files import join_lines, write_chunks
from mtpipe.neural.card import CARD, SUBWORDS, WEIGHTS
from mtpipe.neural.model import read_tensors, write_tensors

PROGRESS = "progress.tsv"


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


class Run:
    def __init__(self, folder: Path, settings: dict[str, Any], replace: bool) -> None:
        self.folder, self.settings = folder, settings
        self._checkpoints = folder / "checkpoints"
        self.history = self._resume(replace)

    @property
    def best(self) -> Checkpoint:
        return max(self.history, key=lambda checkpoint: checkpoint.merit)

    def recent(self, count: int) -> list[Tensor]:
        """The weights at the last `count` checkpoints."""
        chosen = self.history[len(self.history) - count :]
        return [read_tensors(self._path("weights", past.update))["weights"] for past in chosen]

    def optimiser_state(self) -> dict[str, Tensor]:
        return read_tensors(self._path("optimiser", self.history[-1].update))

    def add(
        self, checkpoint: Checkpoint, state: dict[str, Tensor], averaged: dict[str, Tensor]
    ) -> None:
        self.history.append(checkpoint)
        write_tensors({"weights": state["weights"]}, self._path("weights", checkpoint.update))
        write_tensors(state, self._path("optimiser", checkpoint.update))
        if checkpoint is self.best:
            write_tensors(averaged, self.folder / WEIGHTS)
        rows = [Checkpoint._fields, *self.history]
        write_chunks([join_lines("\t".join(map(str, row)) for row in rows)], self.folder / PROGRESS)
        self._commit(self.history)

    def _commit(self, history: list[Checkpoint]) -> None:
        record = self._checkpoints / "run.json"
        write_chunks([json.dumps({"settings": self.settings, "history": history}).encode()], record)
        needed = {
            self._path("weights", past.update) for past in history[-self.settings["average"] :]
        }
        needed |= {record, *(self._path("optimiser", past.update) for past in history[-1:])}
        for path in set(self._checkpoints.iterdir()) - needed:
            path.unlink()

    def _resume(self, replace: bool) -> list[Checkpoint]:
        try:
            record = json.loads((self._checkpoints / "run.json").read_bytes())
            changed = [
                key for key in self.settings if record["settings"][key] != self.settings[key]
            ]
            if not changed:
                return [Checkpoint(*row) for row in record["history"]]
            problem = f"holds a run with another {changed[0].replace('_', ' ')} setting"
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            record, problem = None, "holds files, and no run to resume"
        names = [CARD, SUBWORDS, WEIGHTS, PROGRESS]
        if not replace and any((self.folder / name).exists() for name in names):
            raise UserError(f"{problem}; give another folder, or --replace", self.folder)
        if not record and self._checkpoints.is_dir() and any(self._checkpoints.glob("[!.]*")):
            raise UserError("is not of a run that can be resumed; remove it", self._checkpoints)
        for name in names:
            (self.folder / name).unlink(missing_ok=True)
        self._checkpoints.mkdir(exist_ok=True)
        self._commit([])
        return []

    def _path(self, kind: str, update: int) -> Path:
        return self._checkpoints / f"{kind}.{update}.safetensors"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / ".lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError("another run is training here; wait for it", folder) from None
        yield
