"""A small call of each command, for the tests that every command must pass.

To cover a new command, add a line to CALLS, and to `_build` any model that it needs. Calls run in
this process, on real file descriptors, since starting Numba for each would take minutes.
"""

import gzip
import io
import logging
import os
import shutil
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack, chdir, contextmanager
from enum import Flag, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from mtpipe.cli.reference import commands
from mtpipe.progress import log
from tests.support import ROOT


class Habit(Flag):
    NONE = 0
    BY_LINE = auto()  # writes a line for each line of `de`
    PROMPT = auto()  # and does so while `de` is still open
    PARALLEL = auto()  # its corpus files must have as many lines as each other


NONE, BY_LINE, PARALLEL = Habit.NONE, Habit.BY_LINE, Habit.PARALLEL
FILTER = BY_LINE | Habit.PROMPT

# Calls read the files of CORPUS, and the models that `_build` makes. They write to `out*`.
CALLS = {
    "mt-align-docs de.docs en.docs": NONE,
    "mt-align-sentences de en": NONE,
    "mt-align-sentences de en --dictionary dictionary --word-aligner aligner": NONE,
    "mt-align-sentences de en --split DE EN --length-only": NONE,
    "mt-align-words de en --dictionary dictionary --save out": BY_LINE | PARALLEL,
    "mt-align-words de en --model aligner --format probabilities": BY_LINE | PARALLEL,
    "mt-characters align de en": BY_LINE | PARALLEL,
    "mt-characters join de": FILTER,
    "mt-characters split de": FILTER,
    "mt-classes apply classes de --factored": FILTER,
    "mt-classes join de tags": BY_LINE | PARALLEL,
    "mt-classes tag cat de --factored": FILTER,
    "mt-classes learn de -n 5": NONE,
    "mt-clean de en out.de out.en --duplicates --copies --dropped out": PARALLEL,
    "mt-compile moses.ini out": NONE,
    "mt-decode -f moses.ini -i de -n-best-list out 3": FILTER,
    "mt-detokenize de": FILTER,
    "mt-embed neighbours vectors die": NONE,
    "mt-filter-table phrase-table de": NONE,
    "mt-import de --format text --language=de": NONE,
    "mt-links bilingual de en links": BY_LINE | PARALLEL,
    "mt-links lexicon de en links": PARALLEL,
    "mt-links score de en links gold": PARALLEL,
    "mt-links show de en links --svg": NONE,
    "mt-lm compile lm.arpa out": NONE,
    "mt-lm interpolate lm.arpa --dev en": NONE,
    "mt-lm score lm.arpa de": FILTER,
    "mt-lm select en de --scores": BY_LINE,
    "mt-lm train de -o 3": NONE,
    "mt-phrases de en links -o out": PARALLEL,
    "mt-report -s de -r en . tags --name=a --name=b -o out": PARALLEL,
    "mt-rerank weights list": NONE,
    "mt-score en -i de -m bleu -m chrf --sentences": BY_LINE | PARALLEL,
    "mt-split-sentences de --language=de": NONE,
    "mt-subword apply subwords de": FILTER,
    "mt-subword learn de -n 100": NONE,
    "mt-subword undo de": FILTER,
    "mt-symmetrize links gold": BY_LINE,
    "mt-tokenize de --language=de": FILTER,
    "mt-translate . < de": FILTER,
    "mt-truecase apply truecase.de de": FILTER,
    "mt-truecase learn de": NONE,
    "mt-truecase undo de": FILTER,
    "mt-tune -f moses.ini de en --rounds 1 --n-best 3": PARALLEL,
}
CORPUS = ("de", "en", "links", "gold", "tags")

INI = """\
[distortion-limit]
3
[mapping]
0 T 0
[feature]
UnknownWordPenalty
WordPenalty
Distortion
PhraseDictionaryMemory name=TM num-features=4 table-limit=3 path=phrase-table
LexicalReordering name=LR num-features=6 type=hier-msd-bidirectional-fe path=reordering-table
KENLM name=LM factor=0 order=3 path=lm.arpa
UnknownWordBackoff name=Backoff path=source-words
Lexicon path=lexicon.tsv
[weight]
WordPenalty0= -1
Distortion0= 0.3
TM= 0.2 0.2 0.2 0.2
LR= 0.3 0.3 0.3 0.3 0.3 0.3
LM= 0.5
Backoff= 0.1 0.1 0 0
Lexicon0= 0 0.1 -1 -1 -1 1
"""
SYSTEM = '{"format": 1, "source": "de", "target": "en", "prepare": "standard", "case": "true"}'
_commands = cache(commands)


class Result(NamedTuple):
    status: int
    stdout: bytes
    files: dict[str, bytes]
    messages: list[str]

    @property
    def error(self):
        """The one line of a call that failed, and left no file."""
        assert self.status == 1 and not self.files, self
        [line] = self.messages[-1].splitlines()
        assert line.startswith("error: ")
        return line


def calls(habit=NONE, reading=None):
    """Those with the habit, which read the file if one is named."""
    return [c for c in CALLS if habit in CALLS[c] and (not reading or reading in inputs(c))]


def inputs(call):
    """The words of a call, with a folder of documents standing for the one file in it."""
    return [word.removesuffix(".docs") for word in call.split()[1:]]


def _takes_threads(name, first, *_):
    command = _commands()[name]
    command = getattr(command, "commands", {}).get(first, command)
    return name == "mt-decode" or any("--threads" in p.opts for p in command.params)


def invoke(call, *more, threads=1, stdin=None, stdout=None):
    """Run a call in the working directory. `stdin` and `stdout` are open files."""
    assert not Path(".git").exists(), "this removes hidden files; enter a temporary folder"
    call, _, source = call.partition(" < ")
    name, *arguments = *call.split(), *more
    arguments += [f"--threads={threads}"] * _takes_threads(name, *arguments)
    messages = _Messages()
    with ExitStack() as stack:
        captured = stack.enter_context(tempfile.TemporaryFile())
        stdin = stdin or stack.enter_context(open(source or os.devnull, "rb"))
        stack.enter_context(_redirected(0, stdin))
        stack.enter_context(_redirected(1, stdout or captured))
        text = io.TextIOWrapper(open(1, "wb", 0, closefd=False), write_through=True)
        stack.enter_context(patch.multiple(sys, stdout=text, stderr=io.StringIO()))
        stack.enter_context(patch.multiple(log, handlers=[messages], propagate=False))
        stack.enter_context(patch("gc.freeze", lambda: None))
        try:
            _commands()[name].main(arguments, name)
        except SystemExit as end:
            status = end.code or 0
        captured.seek(0)
        return Result(status, captured.read(), _take_outputs(), messages.lines)


def output_of(call, *more, **options):
    """All that a call writes, which must succeed."""
    result = invoke(call, *more, **options)
    assert result.status == 0, result.messages
    return result.stdout, result.files


class _Messages(logging.Handler):
    def __init__(self):
        super().__init__()
        self.lines = []

    def emit(self, record):
        self.lines.append(record.getMessage())


@contextmanager
def _redirected(descriptor, file):
    saved = os.dup(descriptor)
    os.dup2(file.fileno(), descriptor)
    try:
        yield
    finally:
        os.dup2(saved, descriptor)
        os.close(saved)


def _take_outputs():
    """Unfinished files, whose names start with a point, count too."""
    files = {}
    for path in (*Path().glob("out*"), *Path().glob(".*")):
        files |= {str(p): p.read_bytes() for p in (path, *path.glob("*")) if p.is_file()}
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return files


def write(name, data):
    """A new file, since the old one may still be mapped."""
    Path(name).unlink(missing_ok=True)
    Path(name).write_bytes(data.encode() if isinstance(data, str) else data)


def write_corpus(source, target):
    """The two sides, with links and tags that fit them."""
    sizes = [[sum(map(bool, line.split(" "))) for line in side] for side in (source, target)]
    links = [" ".join(f"{i}-{i}" for i in range(min(pair))) for pair in zip(*sizes)]
    tags = ["X " * size for size in sizes[0]]
    for name, lines in zip(CORPUS, (source, target, links, links, tags)):
        write(name, "".join(line + "\n" for line in lines))


def demo(language):
    return (ROOT / f"corpora/demo/train.{language}").read_text("utf-8").split("\n")[100:112]


def enter_copy(folder):
    """Copy the corpus and its models into a folder, and work there."""
    shutil.copytree(_built().name, folder, symlinks=True, dirs_exist_ok=True)
    return chdir(folder)


@cache
def _built():
    folder = tempfile.TemporaryDirectory()
    with chdir(folder.name):
        _build()
    return folder


def _build():
    write_corpus([*demo("de"), "die Größe ."], [*demo("en"), "the café ."])
    for language in ("de", "en"):
        os.mkdir(f"{language}.docs")
        os.symlink(f"../{language}", f"{language}.docs/{language}")
    write("moses.ini", INI)
    write("dictionary", "Größe\tsize\t0.5\ndie\tthe\n")
    write("system.json", SYSTEM)
    counts = Counter(Path("de").read_text("utf-8").split())
    write("source-words", "".join(f"{count:7} {word}\n" for word, count in counts.items()))
    for name, call in {
        "lexicon.tsv": "mt-links lexicon de en links --unlinked",
        "classes": "mt-classes learn de -n 5",
        "lm.arpa": "mt-lm train en -o 3",
        "subwords": "mt-subword learn de -n 100",
        "truecase.de": "mt-truecase learn de",
    }.items():
        write(name, output_of(call)[0])
    output_of("mt-align-words de en --save aligner")
    output_of("mt-phrases de en links -o . --max-length 2 --reordering hier")
    for name in ("phrase-table", "reordering-table"):
        write(name, gzip.decompress(Path(f"{name}.gz").read_bytes()))
        os.remove(f"{name}.gz")
    output_of("mt-compile moses.ini compiled")
    write("list", output_of("mt-decode -f moses.ini -i de -n-best-list - 3")[0])
    write("weights", "Total= 1\nLM= 0.5\nTM= 0 0 0.1 0\n")
    write("vectors", "3 2\ndie 1 0.5\nGröße -1 2e-3\nder 1 0.4\n")
