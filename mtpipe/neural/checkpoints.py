"""A training run's files, from which it goes on exactly as if it had not been stopped.

checkpoints/run.json is written last, and names the update whose files are whole.
"""

import json
import os
import re
from pathlib import Path
from typing import Any

from torch import Tensor

from mtpipe.files import TEMPORARY_PREFIX, join_lines, write_chunks
from mtpipe.neural.card import WEIGHTS
from mtpipe.neural.model import read_tensors, write_tensors
from mtpipe.neural.runs import CHECKPOINTS, PROGRESS, RECORD, Checkpoint, open_run

# What a run writes in checkpoints/. Anything else there, but for files cut short, is the user's.
_OWN = re.compile(r"((weights|optimiser)\.[0-9]+\.safetensors|run\.json)")


class Run:
    def __init__(self, folder: Path, settings: dict[str, Any], replace: bool) -> None:
        self.folder, self.settings = folder, settings
        self._checkpoints = folder / CHECKPOINTS
        self.history = open_run(folder, settings, replace)
        if not self.history:
            self._checkpoints.mkdir(exist_ok=True)
            self._commit()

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
        self._commit()

    def _commit(self) -> None:
        record, averaged = self._checkpoints / RECORD, self.history[-self.settings["average"] :]
        needed = {self._path("weights", past.update) for past in averaged}
        needed |= {self._path("optimiser", past.update) for past in self.history[-1:]}
        for path in (*needed, *self.folder.glob(WEIGHTS)):
            _flush(path)
        fields = {"settings": self.settings, "history": self.history}
        write_chunks([json.dumps(fields).encode()], record)
        _flush(record)
        for path in set(self._checkpoints.iterdir()) - needed - {record}:
            if _OWN.fullmatch(path.name) or path.match(TEMPORARY_PREFIX + "*"):
                path.unlink()

    def _path(self, kind: str, update: int) -> Path:
        return self._checkpoints / f"{kind}.{update}.safetensors"


def _flush(path: Path) -> None:
    """Or a power cut could find the old checkpoint deleted and the new one not yet on disk."""
    with open(path, "rb") as file:
        os.fsync(file.fileno())
