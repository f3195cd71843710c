"""The time and memory of each step of a build, from the records that mtpipe.usage left."""

import json
import re
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

from mtpipe.errors import UserError

_OWN_STEP = "report.html"  # recorded only after the page is written
_JOB = re.compile(r"/[a-z]+\.\d+$")  # the folder of one job of a sharded step


class Step(NamedTuple):
    start: float
    target: str
    commands: list[str]
    seconds: float
    cpu_seconds: float
    peak_bytes: int  # of its largest process


def read_steps(work: Path) -> tuple[list[Step], Step | None]:
    """The last run of each step, in the order in which they started, and all of them as one."""
    usage, runs = work / "stamps/usage", defaultdict(list)
    for path in usage.rglob("*.json"):
        target = _JOB.sub("", path.parent.relative_to(usage).as_posix())
        runs[target].append(_read_record(path, target))
    runs.pop(_OWN_STEP, None)
    every = [run for own in runs.values() for run in own]
    return sorted(map(_joined, runs.values())), _joined(every) if every else None


def _read_record(path: Path, target: str) -> Step:
    try:
        record = json.loads(path.read_bytes())
        start, seconds, cpu = (float(record[key]) for key in ("start", "seconds", "cpu_seconds"))
        return Step(start, target, [record["command"]], seconds, cpu, int(record["peak_bytes"]))
    except (ValueError, KeyError, TypeError):
        raise UserError("is damaged; delete it", path) from None


def _joined(runs: list[Step]) -> Step:
    """Wall time counts once where commands overlap, as pipes, shards and parallel steps do."""
    runs, seconds, end = sorted(runs), 0.0, 0.0
    for run in runs:
        seconds += max(0, run.start + run.seconds - max(end, run.start))
        end = max(end, run.start + run.seconds)
    counts = Counter(sorted(command for run in runs for command in run.commands))
    return runs[0]._replace(
        commands=[f"{command} ×{n}" if n > 1 else command for command, n in counts.items()],
        seconds=seconds,
        cpu_seconds=sum(run.cpu_seconds for run in runs),
        peak_bytes=max(run.peak_bytes for run in runs),
    )
