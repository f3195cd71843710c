"""Simulated post-editing with the news system, and its curve as post-editing.svg.

Each sentence is translated, and then its reference is learned. A second score leaves out the
sources that came before, for which merely remembering is enough.
"""

import mtpipe
from benchmarks.jobs.learning import untaught
from benchmarks.measure import Bench
from mtpipe.building.lesson_corpora import read_corpora
from mtpipe.system.memory.store import key_of

SENTENCES, WINDOW, STEP = 3000, 400, 50
TEXTS = {"Plone's catalogue": "plone.de.po", "Debian's installation guide": "guide"}


def run(bench: Bench) -> None:
    from matplotlib.figure import Figure

    bench.prepare(
        "post-editing",
        """gzip -dc "$DATA/formats/gettext/plone.de.po.gz" > plone.de.po
        mkdir -p guide; tar xf "$DATA/docs-debian-guide/docs.tar.gz" -C guide""",
    )
    figure = Figure(figsize=(8, 3.2), layout="constrained")
    for axes, (title, corpus) in zip(figure.subplots(1, len(TEXTS)), TEXTS.items()):
        pairs = read_corpora([str(bench.work / corpus)], ("en", "de"), "utf-8", 1)[:SENTENCES]
        new = {key_of(source): n for n, (source, _) in reversed(list(enumerate(pairs)))}.values()
        references, ends = [target for _, target in pairs], range(WINDOW, len(pairs) + 1, STEP)
        for label, found in _translations(bench, pairs).items():
            for kind, rows in {"sentences": range(len(pairs)), "new sources": new}.items():
                bleu = mtpipe.score([found[n] for n in rows], [references[n] for n in rows]).score
                print(f"{title}, {len(rows)} {kind}, {label}: BLEU {bleu:.1f}", flush=True)
            parts = (slice(end - WINDOW, end) for end in ends)
            scores = [mtpipe.score(found[part], references[part]).score for part in parts]
            axes.plot(ends, scores, label=label)
        axes.set(title=title, xlabel="sentences corrected", ylabel=f"BLEU of the last {WINDOW}")
        axes.set_ylim(bottom=0)
        axes.legend(loc="lower right")
    figure.savefig(bench.work / "post-editing.svg", metadata={"Date": None, "Creator": None})


def _translations(bench: Bench, pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    bench.run(untaught(bench, "edited"))
    system, learning = mtpipe.load(bench.work / "edited", threads=1), []
    static = system.translate(source for source, _ in pairs)
    for pair in pairs:
        learning += system.translate(pair[:1])
        system.learn([pair])
    return {"learning": learning, "static": static}
