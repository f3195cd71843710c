"""Target pieces a CPU second in adapting t5-small to the gettext corpus, and in a plain loop."""

import tempfile
import time
from pathlib import Path

from benchmarks.jobs.pretrained import BUILD, PLAIN
from benchmarks.measure import Bench, use_one_core

CORPORA = Path(__file__).parents[2] / "corpora"
UPDATES = 12


def gettext(bench: Bench) -> None:
    bench.prepare(
        "gettext-shown",
        f"""make -C {CORPORA} gettext SRC=en TGT=de DATA=$PWD/corpora >&2
            {BUILD} WORK=gettext TRAIN=corpora/gettext/de-en.tmx shown/train.en >&2""",
    )


def run(bench: Bench) -> None:
    use_one_core()
    gettext(bench)
    bench.run(f"{PLAIN} train gettext/shown/train.{{en,de}} {UPDATES} > rate")
    plain, ours = int((bench.work / "rate").read_text()), _rate(bench.work / "gettext")
    print(f"adapting: {ours:.0f} pieces a CPU s; plain loop: {plain}; ratio {ours / plain:.1f}")


def _rate(work: Path) -> float:
    """As in the plain loop, only the updates are timed."""
    from mtpipe.files import TextFile
    from mtpipe.neural.batches import shuffled
    from mtpipe.neural.checkpoints import Run
    from mtpipe.neural.corpus import read_text
    from mtpipe.neural.pretrained.adapting import Adapting, encode
    from mtpipe.neural.pretrained.base import Base
    from mtpipe.neural.settings import ADAPTING

    base = Base("google-t5/t5-small", ("en", "de"))
    text = read_text([TextFile(work / f"shown/train.{language}") for language in ("en", "de")])
    corpus = encode(base, text, ADAPTING.max_length)
    batches = shuffled(*corpus, ADAPTING.batch_tokens, [1])[:UPDATES]
    with tempfile.TemporaryDirectory() as folder:
        run = Run(Path(folder), ADAPTING._asdict(), False)
        loop, started = Adapting(base.network(), corpus, corpus, ADAPTING, run), time.process_time()
        for update, rows in enumerate(batches, 1):
            loop.learn(update, corpus.sources.take(rows), corpus.targets.take(rows))
    pieces = sum(corpus.targets.lengths()[rows].sum() for rows in batches)
    return pieces / (time.process_time() - started)
