"""Repaired matches beside the bare match and the plain translation, where there is a match."""

from sacrebleu.metrics import BLEU, CHRF

from benchmarks.jobs.memory_search import europarl_memory, lines
from benchmarks.jobs.news_build import NEWS
from benchmarks.jobs.pretrained_adapting import CORPORA
from benchmarks.measure import Bench
from mtpipe.documents.matches import MIN_MATCH


def gettext_system(bench: Bench, language: str) -> str:
    """Its folder, whose texts/ has the held-out test set. FOLDER.tsv is what it was trained on."""
    work = f"gettext-{language}"
    bench.prepare(
        work,
        f"""make -C {CORPORA} gettext SRC=en TGT={language} DATA=$PWD/corpora >&2
            mt-make -s SRC=en TGT={language} TRAIN=corpora/gettext/{language}-en.tmx WORK={work} \
              system >&2
            paste {work}/texts/train.{{en,{language}}} > {work}.tsv""",
    )
    return work


def news_system(bench: Bench) -> None:
    bench.run(f"[ -f news/test/score.txt ] || mt-make -s {NEWS} WORK=news >&2")


def scores(texts: list[str], references: list[str], language: str) -> str:
    bleu = BLEU(trg_lang=language).corpus_score(texts, [references]).score
    return f"{bleu:.1f} BLEU, {CHRF().corpus_score(texts, [references]).score:.1f} chrF"


def run(bench: Bench) -> None:
    for language in ("de", "ru", "zh"):
        work = gettext_system(bench, language)
        _compare(bench, work, f"{work}.tsv", f"{work}/texts/test", "en", language)
    news_system(bench)
    _compare(bench, "news", "gettext-de.tsv", "gettext-de/texts/test", "en", "de")
    europarl_memory(bench)
    bench.prepare(
        "europarl-20k",
        """head -n 20500 memory.tsv > europarl-20k.tsv
           mt-make -s SRC=fr TGT=en TRAIN=europarl-20k.tsv WORK=europarl-20k system >&2""",
    )
    _compare(bench, "europarl-20k", "memory.tsv", "memory-queries", "fr", "en")


def _compare(bench: Bench, work: str, entries: str, test: str, source: str, target: str) -> None:
    from mtpipe.system.memory.store import Memory

    memory = Memory(tuple(line.split("\t")[:2]) for line in lines(bench, entries))
    pairs = dict(zip(lines(bench, f"{test}.{source}"), lines(bench, f"{test}.{target}")))
    found = {text: memory.closest(text, MIN_MATCH) for text in pairs if not memory.get(text)}
    matches = {text: match.target for text, match in found.items() if match}
    (bench.work / "matched").write_text("".join(text + "\n" for text in matches), "utf-8")
    call = f"mt-translate {work}/system --threads 1 < matched"
    bench.run(f"{call} > plain; {call} --translation-memory {entries} > repaired")
    print(f"{work} with {entries}: {len(matches)} of {len(pairs)} lines have a fuzzy match")
    outputs = {own: lines(bench, own) for own in ("plain", "repaired")}
    for name, texts in {"match": list(matches.values()), **outputs}.items():
        print(f"  {name}: {scores(texts, [pairs[text] for text in matches], target)}", flush=True)
