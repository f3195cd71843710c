"""A build that is as small as can be while having every step, for tests that disturb it."""

import os
import subprocess

from tests.support import ENVIRONMENT, ROOT, command_line, run

SETTINGS = [
    *("-s", "SRC=de", "TGT=en", "TRAIN=corpus.tsv", "WORK=it's work", "THREADS=1"),
    *("CLASSES=10", "TUNE_FLAGS=--rounds 1"),
]


class Build:
    def __init__(self, folder):
        self.folder, self.work = folder, folder / "it's work"
        sides = ((ROOT / f"corpora/demo/train.{x}").read_bytes().splitlines() for x in ("de", "en"))
        lines = [de + b"\t" + en + b"\n" for de, en in zip(*sides)]
        (folder / "corpus.tsv").write_bytes(b"".join(lines[:250]))

    def make(self, *arguments, **options):
        return run("mt-make", *SETTINGS, *arguments, cwd=self.folder, **options)

    def start(self, *arguments, env=None):
        return subprocess.Popen(
            command_line("mt-make", *SETTINGS, *arguments),
            cwd=self.folder,
            env=ENVIRONMENT | (env or {}),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            process_group=0,
        )

    def names(self):
        """Of all files and folders. The build may be running."""
        walk = os.walk(self.work)
        paths = (os.path.join(top, name) for top, *kinds in walk for name in sum(kinds, []))
        return {os.path.relpath(path, self.work) for path in paths}

    def partial(self):
        last = {name: os.path.basename(name) for name in self.names() - {"shards.tmp"}}
        return {name for name, end in last.items() if end.endswith(".tmp") or end.startswith(".")}

    def results(self):
        """All that the work folder holds, but for records of time."""
        names = (name for name in self.names() if not name.startswith(("stamps", "report")))
        return {n: (self.work / n).is_dir() or (self.work / n).read_bytes() for n in names}
