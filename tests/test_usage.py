import json
import shlex
import subprocess

from tests.support import ENVIRONMENT, command_line, run


def test_a_command_records_its_usage_only_when_it_succeeds(tmp_path):
    env = {"MTPIPE_USAGE": str(tmp_path / "usage/step")}
    assert run("mt-truecase", "learn", "none", check=False, env=env).returncode == 2
    assert not list((tmp_path / "usage/step").iterdir())
    # Through a shell, as in a build: Linux starts a child's peak at that of its parent.
    script = f"echo a b | {shlex.join(command_line('mt-truecase', 'learn'))}"
    for _ in range(2):
        subprocess.run(script, shell=True, check=True, capture_output=True, env=ENVIRONMENT | env)
    [file] = (tmp_path / "usage/step").iterdir()
    record = json.loads(file.read_text())
    assert record["command"] == "mt-truecase learn"
    assert 0 < record["seconds"] < 60 and 0 < record["cpu_seconds"] < 60
    assert 5 << 20 < record["peak_bytes"] < 8 << 30
