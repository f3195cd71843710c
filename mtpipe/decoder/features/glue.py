"""The glue grammar, whose rules string a sentence's trees together from left to right.

Moses reads it as one more rule table. The chart search has the three usual rules built in, and
takes only their scores from the file.
"""

import math
from pathlib import Path

from mtpipe.decoder.config import GLUE, TABLE, FileKind
from mtpipe.decoder.features import phrase_table
from mtpipe.decoder.features.backoff import copy_text
from mtpipe.decoder.features.hooks import Hooks
from mtpipe.files import TextFile
from mtpipe.formats.moses_ini import is_number
from mtpipe.formats.table_reader import LOG_FLOOR

BEGIN, JOIN, END = range(3)
RULES = (
    "<s> [X] ||| <s> [S]",
    "[X][S] [X][X] [X] ||| [X][S] [X][X] [S]",
    "[X][S] </s> [X] ||| [X][S] </s> [S]",
)
_OTHER = (
    "not one of the three glue rules; the last table must be the glue grammar, "
    "and syntax labels are not supported"
)


def _read(path: Path, threads: int) -> list[list[float]]:
    """The log scores of each of `RULES`."""
    file, scores = TextFile(path, encoding=None), {}
    blocks = (block.data.decode(errors="replace") for block in file.blocks())
    for number, line in enumerate((line for text in blocks for line in text.split("\n")[:-1]), 1):
        if line.strip():
            fields = [" ".join(field.split()) for field in line.split("|||")]
            rule, numbers = " ||| ".join(fields[:2]), " ".join(fields[2:3]).split()
            if rule not in RULES:
                raise file.error(_OTHER, number)
            if rule in scores or not all(map(is_number, numbers)):
                raise file.error("expected each glue rule once, with its scores", number)
            if any(float(n) < 0 for n in numbers):
                raise file.error("a score is negative; if it is a log, give its exp()", number)
            if "0-1" in " ".join(fields[3:4]).split():
                raise file.error("glue may not swap its two sides; link them as 0-0 1-1", number)
            scores[rule] = [math.log(max(float(n), math.exp(LOG_FLOOR))) for n in numbers]
    if missing := [rule for rule in RULES if rule not in scores]:
        raise file.error(f"the glue grammar lacks the rule {missing[0]}; add it")
    return [scores[rule] for rule in RULES]


def _compile(source: Path, target: Path, threads: int) -> None:
    _read(source, threads)
    copy_text(source, target, threads)


_FILE = FileKind("glue-grammar{}", _read, _compile)
HOOKS = Hooks({GLUE: phrase_table.HOOKS.kinds[TABLE]._replace(file=_FILE)})
