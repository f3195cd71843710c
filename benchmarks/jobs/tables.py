"""The news system's compact table beside its full tables, and beside pruned and quantised ones.

All translate the dev set with the same weights and language models.
"""

from benchmarks.jobs.news_build import NEWS
from benchmarks.measure import Bench, report

COMPACT = {
    "compact": "",
    "pruned": "--significance a+e",
    "pruned-less": "--significance a-e --max-length 3",
}


def run(bench: Bench) -> None:
    bench.prepare("tables", f"rm -rf tables; mt-make -s {NEWS} WORK=tables system >&2")
    compare(bench, "tables", "en", "de", COMPACT)


def compare(bench: Bench, work: str, source: str, target: str, kinds: dict[str, str]) -> None:
    """`work` is the work folder of a default build."""
    phrases = f"""cd {work}; mt-phrases --threads 1 --reordering hier \
      clean/train.{source} model/factored.txt model/links"""
    ini = "sed 's|path=|path=../system/|' system/moses.ini"
    texts = (
        "/^PhraseDict/s|path=.*|path=phrase-table.gz|; /^Lex/s|path=.*|path=reordering-table.gz|"
    )
    scripts = {
        "full": f"""{phrases} -o text; {ini} | sed '{texts}' > text/moses.ini
            mt-compile --threads 1 text/moses.ini full; rm -r text"""
    }
    for name, options in kinds.items():
        scripts[name] = f"""{phrases} -o {name} --compact {options}
            {ini} | sed 's|../system/phrase-table|phrase-table|' > {name}/moses.ini"""
    for name, script in scripts.items():
        report(f"build the {name} table", bench.time_ours(script))
        decode = f"mt-decode --threads 1 -f {name}/moses.ini < prepared/dev.{source} > {name}.out"
        report("  translate the dev set", bench.time_ours(f"cd {work}; {decode}"))
        bench.run(
            f"""cd {work}; du -c --block-size=kB {name}/*-table.bin | tail -n 1; rm -r {name}
            mt-score --tokenize none prepared/dev.{target} < {name}.out"""
        )
