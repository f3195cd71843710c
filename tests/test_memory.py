import subprocess
import sys

import pytest

from mtpipe.memory import cgroup_limits
from tests.support import ENVIRONMENT


@pytest.mark.parametrize(
    "groups, files, limits",
    [
        ("0::/job/step", {"job/memory.max": "300", "job/step/memory.max": "max"}, [300]),
        ("0::/job", {"job/memory.high": "200"}, [200]),
        ("5:cpu:/a\n4:memory:/docker/a:b", {"memory/memory.limit_in_bytes": "100"}, [100]),
        ("0::/", {}, []),
        (None, {}, []),
    ],
)
def test_cgroup_limits(tmp_path, groups, files, limits):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | ({"proc/self/cgroup": groups} if groups else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert list(cgroup_limits(tmp_path)) == limits


def under_ulimit(code):
    command = ["bash", "-c", 'ulimit -d 1048576; exec "$@"', "-", sys.executable, "-c", code]
    return subprocess.run(command, capture_output=True, text=True, env=ENVIRONMENT)


def test_the_default_budget_follows_a_cap():
    code = "from mtpipe.memory import default_budget; print(default_budget() >> 20)"
    assert under_ulimit(code).stdout == "256\n"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts mappings as data")
def test_out_of_memory_names_the_setting():
    code = """from mtpipe.cli.command import command, memory_option, threads_option
command("")(memory_option(threads_option(lambda **_: bytearray(2 << 30))))([], "mt-x")"""
    assert under_ulimit(code).stderr == (
        "mt-x: error: out of memory; give a lower --memory or --threads "
        "(in a build, MEMORY or THREADS)\n"
    )
