import shutil
import subprocess

import pytest
from click.shell_completion import BashComplete

from mtpipe.cli.reference import commands
from tests.support import ENVIRONMENT, ROOT, run


def offered(name, *words):
    *before, last = words
    items = BashComplete(commands()[name], {}, name, "").get_completions(before, last)
    return [item.value if item.type == "plain" else item.type for item in items]


@pytest.mark.parametrize("name", commands())
def test_every_command_completes_its_options(name):
    assert offered(name, "--vers") == ["--version"]
    for verb in getattr(commands()[name], "commands", ()):
        assert verb in offered(name, verb[0])
        assert offered(name, verb, "--vers") == ["--version"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (["mt-tune", "--method", "me"], ["mert"]),
        (["mt-tokenize", "-l", "de", "cor"], ["file"]),
        (["mt-make", "SRC=de", "LM_O"], ["LM_ORDER="]),
        (["mt-make", "-j2", "ph"], ["phrases"]),
        (["mt-make", "WORK=al"], ["file"]),
        (["mt-make", "WORK", "=", "al"], ["file"]),  # as bash splits it
        (["mt-decode", "-n-best-l"], ["-n-best-list"]),
        (["mt-decode", "-f", "mo"], ["file"]),
    ],
)
def test_values_are_completed(words, expected):
    assert offered(*words) == expected


@pytest.mark.parametrize(
    ("shell", "asking"),
    [
        ("bash", "COMP_WORDS=(mt-lm co) COMP_CWORD=1; _mt_lm_completion mt-lm; echo $COMPREPLY"),
        ("zsh", "_describe() { echo ${(P)3}; }; words=(mt-lm co) CURRENT=2; _mt_lm_completion"),
        ("fish", "complete -C 'mt-lm co'"),
    ],
)
def test_shells_load_the_script(shell, asking, tmp_path):
    if not shutil.which(shell):
        pytest.skip(f"no {shell}")
    script = run("mt-make", "--completion", shell).stdout
    assert all(name in script for name in commands())
    (tmp_path / "script").write_text(script)
    start = "autoload compinit; compinit -Du; " if shell == "zsh" else ""
    result = subprocess.run(
        [shell, "-c", f"{start}source ./script; {asking}"],
        cwd=tmp_path,
        env=ENVIRONMENT | {"PATH": f"{ROOT}/bin:{ENVIRONMENT['PATH']}", "HOME": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert result.stdout.startswith("compile"), result.stderr
