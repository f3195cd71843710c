"""SHARDS and LAUNCHER. To test with Slurm too, set MTPIPE_TEST_SRUN to a launcher: `srun -c 1`."""

import os
import shutil
import subprocess
import time
from collections import Counter

import pytest

from tests.test_interrupts import stop

# Notes each job. If it is the one that $1 names, it fails in the way that $2 does.
LAUNCHER = """#!/bin/sh
echo "${3##*/}" >> ../launched
case $3 in *$1) eval "$2" ;; *) exec "$3" ;; esac
"""
SRUN = os.environ.get("MTPIPE_TEST_SRUN")


def launcher(build, job="none", fault=""):
    (build.folder / "launch").write_text(LAUNCHER)
    (build.folder / "launched").write_text("")
    return f"LAUNCHER=sh ../launch {job} '{fault}'"


def launched(build):
    return (build.folder / "launched").read_text().split()


def resume_from(unbroken, build, *removed):
    shutil.copytree(unbroken.work, build.work)
    for name in removed:
        (build.work / name).unlink()


def test_shards_change_no_byte_and_a_rerun_keeps_the_finished_jobs(unbroken, build):
    settings = ["SHARDS=2", "score"]
    result = build.make(*settings, launcher(build, "count.2", '"$$3"; exit 9'), check=False)
    assert result.returncode and "count.2/done] Error 9" in result.stderr
    assert not build.partial() and "model/phrase-table.bin" not in build.names()
    first = launched(build)
    build.make(*settings, launcher(build))
    assert build.results() == unbroken.results()
    jobs = Counter(first + launched(build))
    assert len(jobs) == 2 * 7 and jobs - Counter(set(jobs)) == {"model-phrase-table.bin.count.2": 1}
    assert build.make("-q", "SHARDS=5", "translate", check=False).returncode == 0


def test_jobs_of_other_settings_are_not_kept(unbroken, build):
    resume_from(unbroken, build, "model/links")
    flags = "ALIGN_FLAGS=--sample 99 --links 'forward'"
    broken = build.make("SHARDS=2", launcher(build, ".2", ":"), flags, "align", check=False)
    assert "LAUNCHER returned before its job was done" in broken.stderr
    assert "shards.tmp/model-links/piece.1/done" in build.names()
    build.make("SHARDS=2", "align")
    assert build.results()["model/links"] == unbroken.results()["model/links"]


def test_dry_run_starts_no_job(build):
    plan = build.make("-n", "SHARDS=2", launcher(build)).stdout
    assert plan.count("shards.mk") == 5 and not launched(build) and not build.work.exists()


def test_jobs_keep_to_threads(unbroken, build):
    resume_from(unbroken, build, "test/output.en")
    build.make(launcher(build, ".1", 'grep -q "MTPIPE_CORES=1 " "$$3" && "$$3"'), "translate")
    assert launched(build) == ["test-output.en.piece.1"]


@pytest.mark.skipif(not SRUN, reason="MTPIPE_TEST_SRUN names no Slurm launcher")
def test_slurm_with_a_cancelled_job(unbroken, build):
    name = f"mtpipe-test-{os.getpid()}"
    settings = ["SHARDS=2", f"LAUNCHER={SRUN} --job-name {name}", "score"]

    def running(job):
        return any(job in path for path in build.names()) and queue("-tR")

    def queue(*options):
        return subprocess.check_output(["squeue", "-h", "-n", name, *options])

    process = build.start(*settings)
    while not running("/extract."):
        assert process.poll() is None
        time.sleep(0.01)
    subprocess.run(["scancel", "--name", name], check=True)
    assert b"Error" in process.communicate()[1] and not build.partial()

    stop(build.start(*settings), lambda: running("/count."))
    assert not queue("-tR,PD")

    build.make(*settings)
    assert build.results() == unbroken.results()
