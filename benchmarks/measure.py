"""Whole-process timing of shell commands, and the setting that every comparison runs in."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from benchmarks.peers import Peer

BIN = Path(__file__).resolve().parent.parent / "bin"


class Cost(NamedTuple):
    cpu: float  # user and system seconds, children included
    wall: float
    megabytes: float  # peak resident size of the largest process


class MissingPeer(Exception):
    pass


@dataclass
class Bench:
    data: Path  # corpora, laid out as docs/benchmarks.md describes
    work: Path  # commands run here; prepared inputs are kept between runs
    peers: list[Path]  # searched before PATH
    repeats: int
    only: str  # a pattern for the rows to time, in the jobs that have rows
    release: Path | None = None  # the folder of release 0.1.0's commands
    commands: Path = BIN

    @property
    def path(self) -> str:
        folders = self.commands, *self.peers, Path(sys.executable).parent
        return os.pathsep.join([*map(str, folders), os.environ["PATH"]])

    def require(self, *programs: str) -> None:
        for program in programs:
            if not shutil.which(program, path=self.path):
                raise MissingPeer(program)

    def run(self, script: str) -> Cost:
        """Run a bash script once. It finds the corpora under $DATA."""
        environment = os.environ | {"PATH": self.path, "DATA": str(self.data), "LC_ALL": "C"}
        with open(self.work / "log", "ab") as log:
            start = time.perf_counter()
            shell = ["bash", "-e", "-o", "pipefail", "-c", script]
            process = subprocess.Popen(shell, cwd=self.work, env=environment, stderr=log)
            _, status, usage = os.wait4(process.pid, 0)
        if status:
            raise SystemExit(f"failed: {script}\nsee {log.name}")
        wall = time.perf_counter() - start
        return Cost(usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024)

    def prepare(self, name: str, script: str) -> None:
        """Run the script unless it has already made the input called `name`."""
        done = self.work / f".{name}.done"
        if not done.exists():
            self.run(script)
            done.touch()

    def time(self, script: str) -> Cost:
        """The cheapest of the repeated runs."""
        return min(self.run(script) for _ in range(self.repeats))

    def time_ours(self, script: str) -> Cost:
        """As `time`, with a warm JIT cache: a run that had to compile does not count."""
        with open(self.work / "log", "a+b") as log:
            first = self.run(script)
            if b"compiling for this machine" in log.read():
                return self.time(script)
        return min([first, *(self.run(script) for _ in range(self.repeats - 1))])

    def released(self) -> "Bench":
        """The same setting, in which the commands are those of release 0.1.0."""
        if not self.release:
            raise MissingPeer("release 0.1.0")
        return replace(self, commands=self.release)

    def time_peer(self, peer: Peer) -> Cost:
        self.require(*peer.programs.split())
        self.run(peer.setup)
        return self.time(peer.script)


def report(job: str, ours: Cost, peer_name: str = "", peer: Cost | None = None) -> None:
    line = f"{job}: {_describe(ours)}"
    if peer:
        line += f"; {peer_name}: {_describe(peer)}; CPU ratio {peer.cpu / ours.cpu:.1f}"
    print(line, flush=True)


def _describe(cost: Cost) -> str:
    return f"{cost.cpu:.2f} CPU s, {cost.wall:.2f} s wall, {cost.megabytes:.0f} MB"


def use_one_core() -> None:
    """For this process and all that it starts. Our commands then default to one thread."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
