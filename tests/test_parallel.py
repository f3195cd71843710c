import os

import pytest

from mtpipe.parallel import usable_cores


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
