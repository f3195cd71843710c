"""Teaching the news system 1,014 captions: its cost, its gain on captions and its loss on news."""

from benchmarks.jobs.news_build import NEWS
from benchmarks.measure import Bench, report

CAPTIONS = '"$DATA/multi30k/raw'
TESTS = {
    "captions": f'{CAPTIONS}/test_2016_flickr"',
    "news": '"$DATA/wmt-news/newstest2014.de-en"',
}


def untaught(bench: Bench, name: str) -> str:
    """The command that makes a copy of the news system, which has learned nothing."""
    bench.run(f"[ -f news/system/system.json ] || mt-make -s {NEWS} WORK=news system >&2")
    return f"rm -rf {name}; cp -r news/system/. {name}"


def run(bench: Bench) -> None:
    bench.run(untaught(bench, "taught"))
    learn = f'rm -f taught/lessons.jsonl; mt-learn taught {CAPTIONS}/val" --threads 1'
    report("learn 1,014 captions", bench.time_ours(learn))
    for name, test in TESTS.items():
        for system in ("news/system", "taught"):
            call = f"gzip -dc {test}.en.gz | mt-translate {system} --threads 1 > out"
            report(f"translate {name} with {system}", bench.time_ours(call))
            bench.run(f"mt-score {test}.de.gz < out")
