"""Every command on a small input and on one ten times larger, as a Markdown table: `make bench`."""

import re

from benchmarks.measure import Bench, Cost, MissingPeer, use_one_core
from benchmarks.rows import ROWS, Row, at_scale

SMALL, LARGE = 100, 1000
HEADER = """\
| Command | Large input | Small, s | MB | Large, s | MB | Peer | Large, s | MB | Ratio |
|---|---|--:|--:|--:|--:|---|--:|--:|--:|"""


def run(bench: Bench) -> None:
    use_one_core()
    small, large = at_scale(bench, SMALL), at_scale(bench, LARGE)
    print(HEADER, flush=True)
    for row in ROWS:
        if re.search(bench.only, row.name):
            print("|", " | ".join([row.name, *_cells(row, small, large)]), "|", flush=True)


def _cells(row: Row, small: Bench, large: Bench) -> list[str]:
    if not row.installed:
        return [f"needs {row.needs}", *[""] * 8]
    ours = row.time(large, LARGE, LARGE)  # first, since the small run may use its models
    costs = *_cost(row.time(small, SMALL, LARGE)), *_cost(ours)
    return [row.input.at(LARGE), *costs, *_peer(row, large, ours)]


def _peer(row: Row, large: Bench, ours: Cost) -> list[str]:
    if row.peer is None:
        return [""] * 4
    try:
        cost = large.time_peer(row.peer)
    except MissingPeer as missing:
        return [f"no {missing}", *[""] * 3]
    return [row.peer.name, *_cost(cost), f"{cost.cpu / ours.cpu:.1f}"]


def _cost(cost: Cost) -> list[str]:
    return [f"{cost.cpu:.2f}", f"{cost.megabytes:.0f}"]
