"""The corpora of a build: finding their files, and checking them before any work starts."""

import hashlib
import json
import os
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import TextFile, write_chunks

COMPRESSIONS = ("", ".gz", ".bz2", ".xz", ".zst")


class Input(NamedTuple):
    path: str
    lines: int
    checksum: str  # of the text, so that moving, touching or compressing it changes nothing


class Checker:
    """Reads each file through, unless `memory` shows that it has not changed since."""

    def __init__(self, encoding: str, memory: Path) -> None:
        self._encoding, self._memory = encoding, memory
        self._known = json.loads(memory.read_bytes()) if memory.is_file() else {}
        self._seen: dict[str, tuple[int, str]] = {}

    def check(self, path: str) -> Input:
        status = os.stat(path)
        # Unlike the modification time, the change time cannot be set back.
        key = f"{status.st_ino} {status.st_size} {status.st_ctime_ns} {self._encoding} {path}"
        self._seen[key] = self._known.get(key) or self._read(path)
        return Input(path, *self._seen[key])

    def remember(self) -> None:
        write_chunks([json.dumps(self._seen).encode()], self._memory)

    def _read(self, path: str) -> tuple[int, str]:
        digest, lines = hashlib.sha256(), 0
        try:
            for block in TextFile(path, self._encoding).blocks():
                digest.update(block.data)
                lines += block.data.count(b"\n")
        except UserError as error:
            raise UserError(str(error).replace("--encoding", "ENCODING= (--encoding)")) from None
        if not lines:
            raise UserError("is empty; give a file with a sentence on each line", path)
        return lines, digest.hexdigest()


def find_inputs(settings: dict[str, str], checker: Checker) -> dict[str, list[Input]]:
    """The checked files behind each text, by names such as train.de."""
    both = [settings["SRC"], settings["TGT"]]
    languages = {"TRAIN": both, "DEV": both, "TEST": both, "MONO": both[1:]}
    corpora = [
        (name, [_find(name, prefix, language) for language in languages[name]])
        for name in languages
        for prefix in _prefixes(name, settings[name], languages[name])
    ]
    inputs: dict[str, list[Input]] = {}
    for name, paths in corpora:
        sides = [checker.check(path) for path in paths]
        if len({side.lines for side in sides}) > 1:
            sizes = ", ".join(f"{side.path} has {side.lines}" for side in sides)
            raise UserError(f"unequal line counts: {sizes}; the files must be line-parallel")
        for language, side in zip(languages[name], sides):
            inputs.setdefault(f"{name.lower()}.{language}", []).append(side)
    return inputs


def _prefixes(name: str, value: str, languages: list[str]) -> list[str]:
    """One prefix, which may hold spaces, or else several, quoted as in the shell."""
    if not value:
        return []
    if any(_existing(name, value, language) for language in languages):
        return [value]
    try:
        prefixes = shlex.split(value)
    except ValueError:
        return [value]
    return prefixes if any(_existing(name, p, languages[0]) for p in prefixes) else [value]


def _existing(name: str, prefix: str, language: str) -> str | None:
    prefix = os.path.expanduser(prefix)
    paths = [f"{prefix}.{language}{suffix}" for suffix in COMPRESSIONS]
    return next(filter(os.path.isfile, paths + [prefix] * (name == "MONO")), None)


def _find(name: str, prefix: str, language: str) -> str:
    if path := _existing(name, prefix, language):
        return path
    remedy = f"{name} takes the name of plain or compressed files, up to the .{language}"
    raise UserError(f"there is no such file; {remedy}", f"{prefix}.{language}")


if __name__ == "__main__":  # ENCODING FILE...: how the Makefile copies checked text
    files = [TextFile(path, sys.argv[1]) for path in sys.argv[2:]]
    write_chunks(block.data for file in files for block in file.blocks())
