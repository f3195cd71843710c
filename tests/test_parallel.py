import itertools
import os
import sys
import threading

import pytest

from mtpipe.parallel import ordered_map, usable_cores


@pytest.mark.parametrize(
    "variables, cores",
    [
        ({}, 8),
        ({"SLURM_CPUS_ON_NODE": "6", "SLURM_CPUS_PER_TASK": "4"}, 4),
        ({"SLURM_CPUS_ON_NODE": "64", "MTPIPE_CORES": ""}, 8),
        ({"SLURM_CPUS_ON_NODE": "6", "MTPIPE_CORES": "2"}, 2),
    ],
)
def test_a_job_keeps_to_its_cores(monkeypatch, variables, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda pid: range(8), raising=False)
    monkeypatch.setattr(os, "environ", variables)
    assert usable_cores() == cores


@pytest.mark.parametrize("threads", [1, 2])
def test_no_exception_ends_a_stream_in_silence(threads):
    with pytest.raises(RuntimeError):
        list(ordered_map(next, [iter("a"), iter(""), iter("b")], threads))
    with pytest.raises(SystemExit):
        list(ordered_map(str, map(sys.exit, [1]), threads))


def test_a_stream_that_is_given_up_leaves_no_thread():
    before = set(threading.enumerate())
    results = ordered_map(str, itertools.count(), 2)
    assert next(results) == "0"
    results.close()
    for thread in set(threading.enumerate()) - before:
        thread.join(30)
        assert not thread.is_alive()
