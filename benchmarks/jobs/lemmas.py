"""Czech to English news with and without the lemmatiser of docs/factors.md. Needs simplemma."""

import re
import shlex
import sys
from pathlib import Path

from benchmarks.measure import Bench

_PAGE = Path(__file__).resolve().parents[2] / "docs" / "factors.md"
_MAKE = """mt-make -s SRC=cs TGT=en TRAIN="$DATA/mixed-cs-en/train" \
    DEV="$DATA/wmt-news/newstest2013.cs-en" TEST="$DATA/wmt-news/newstest2014.cs-en" score"""


def run(bench: Bench) -> None:
    script = bench.work / "lemmas.py"
    script.write_text(re.search(r"```python\n(.*?)```", _PAGE.read_text(), re.DOTALL)[1])
    tagger = shlex.quote(shlex.join([sys.executable, str(script.resolve())]))
    bench.run(f"{_MAKE} WORK=lemmas.without > /dev/null")
    bench.prepare("lemmas", "cp -a lemmas.without lemmas.with")  # most steps are the same
    bench.run(f"{_MAKE} WORK=lemmas.with SOURCE_TAGGER={tagger} > /dev/null")
    bench.run(
        """mt-score -l en -m bleu -m chrf lemmas.with/test/reference.en \
            -i lemmas.without/test/output.en lemmas.with/test/output.en"""
    )
