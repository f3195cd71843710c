"""Filters of the user's own, such as a tokeniser: shell commands that answer line for line."""

import os
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import join_lines
from mtpipe.text.protected import ITEM

LANGUAGE_VARIABLE = "MTPIPE_LANGUAGE"
FOLDER_VARIABLE = "MTPIPE_FOLDER"  # the user's, for the steps of a build, which run in another
BATCH_BYTES = 8 << 20  # for a corpus; the command may be slow to start


class Command(NamedTuple):
    """Is started anew for each batch, since most filters answer only at their end."""

    role: str  # what an error calls it
    command: str
    language: str

    def run(self, lines: list[str]) -> list[str]:
        if not lines:
            return []
        result = subprocess.run(
            ["bash", "-o", "pipefail", "-c", self.command],
            input=join_lines(lines),
            capture_output=True,
            cwd=os.environ.get(FOLDER_VARIABLE),
            env=os.environ | {LANGUAGE_VARIABLE: self.language},
        )
        if result.returncode:
            said = result.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            status = f"failed with status {result.returncode}" + (said and f" ({said})")
            raise self.error(f"{status}; try it in a shell")
        try:
            answers = result.stdout.decode().removesuffix("\n").split("\n") if result.stdout else []
        except UnicodeError:
            raise self.error("wrote text that is not UTF-8; set its output encoding") from None
        if len(answers) != len(lines):
            counts = f"wrote {len(answers):,} lines for {len(lines):,}"
            raise self.error(f"{counts}; it must write one line for each line that it reads")
        return answers

    def error(self, message: str) -> UserError:
        return UserError(f"the {self.role} `{self.command}` {message}")


class ExternalTokenizer(NamedTuple):
    command: str
    language: str

    def __call__(self, lines: Sequence[str]) -> list[str]:
        """The command sees no empty lines, only plain spaces, and no ITEM, which it might lose."""
        plain = [[" ".join(part.split()) for part in line.split(ITEM)] for line in lines]
        filled = [part for parts in plain for part in parts if part]
        answers = iter(Command("tokeniser", *self).run(filled))
        joined = (f" {ITEM} ".join([part and next(answers) for part in parts]) for parts in plain)
        return [" ".join(line.split()) for line in joined]
