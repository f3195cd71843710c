"""However a build is broken off, running it again gives the files of an unbroken one."""

import os
import re
import shutil
import signal
import subprocess
import time

from tests.support import ENVIRONMENT, command_line
from tests.test_interrupts import stop

# Read by the shell of every recipe line. The first time that a step runs one of our commands,
# no file may grow, as on a full disk.
FULL_DISK = r"""
case $BASH_EXECUTION_STRING in *' mtpipe '*)
    if mkdir ../tried/${MTPIPE_USAGE//\//-} 2> /dev/null; then ulimit -f 0; fi
esac
"""


def test_killed_in_each_step(unbroken, build):
    killed = set()

    def newly_writing():
        names = {name for name in build.partial() if not name.startswith("stamps")}
        return {re.sub(r"/\.[0-9a-f]{8}", "/", name) for name in names} - killed

    while True:
        process = build.start("score")
        while process.poll() is None and not (targets := newly_writing()):
            time.sleep(0.002)
        if process.returncode is not None:
            break
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()
        killed |= targets
    assert process.returncode == 0, process.communicate()[1]
    assert {"tokenized/train.de.tmp", "model/links.tmp", "model/tuned.ini.tmp"} < killed
    assert len(killed) > 20
    assert build.results() == unbroken.results()


def test_full_disk_in_each_step(unbroken, build):
    (build.folder / "tried").mkdir()
    (build.folder / "full").write_text(FULL_DISK)
    (temporary := build.folder / "tmp").mkdir()
    limited = {"BASH_ENV": "../full", "TMPDIR": str(temporary)}
    for _ in range(30):
        result = build.make("-k", "-j2", "score", env=limited, check=False)
        assert not build.partial() and not os.listdir(temporary)
        if not result.returncode:
            break
        assert "error: " in result.stderr and "File too large" in result.stderr
    assert len(os.listdir(build.folder / "tried")) > 20
    assert build.results() == unbroken.results()


def test_a_pipe_that_breaks_leaves_no_model(unbroken, build):
    shutil.copytree(unbroken.work, build.work)
    assert build.make("TAGGER=cat; false", "model/factor-lm.arpa", check=False).returncode
    assert build.make("TAGGER=cat; false", "model/factor-lm.arpa", "-q", check=False).returncode


def test_ctrl_c_and_then_two_builds_at_once(unbroken, build):
    stop(build.start("-j2", "score"), lambda: "model/links.tmp" in build.partial())
    assert not build.partial()
    both = [build.start("-j2", "score") for _ in range(2)]
    errors = b"".join(process.communicate()[1] for process in both)
    assert [process.returncode for process in both] == [0, 0]
    assert errors.count(b"waiting for another build") == errors.count(b"mt-align-words: ") == 1
    assert build.results() == unbroken.results()


def test_a_system_works_when_moved_and_read_only(unbroken, tmp_path):
    system = shutil.copytree(unbroken.work / "system", tmp_path / "möved system")
    subprocess.run(["chmod", "-R", "a-w", system], check=True)
    # Root ignores permissions, unless it gives that right up.
    plain_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert subprocess.run([*plain_user, "touch", system / "new"], capture_output=True).returncode
    source = (unbroken.work / "test/source.de").read_bytes()
    command = [*plain_user, *command_line("mt-translate", system)]
    output = subprocess.check_output(command, input=source, cwd=system, env=ENVIRONMENT)
    assert output == (unbroken.work / "test/output.en").read_bytes()
    assert not any(b"work" in (system / name).read_bytes() for name in ("moses.ini", "system.json"))


def test_a_killed_step_names_the_setting_that_saves_memory(build):
    process = build.start("align")
    while not (notes := list(build.work.glob("stamps/usage/model/links/*.running.tmp"))):
        assert process.poll() is None
        time.sleep(0.002)
    while not notes[0].read_text():
        time.sleep(0.002)
    os.kill(int(notes[0].name.partition(".")[0]), signal.SIGKILL)
    message = process.communicate()[1].decode().splitlines()[-1]
    assert process.returncode and not build.partial()
    assert "mt-align-words was killed; if memory ran out, give a lower --sample" in message
