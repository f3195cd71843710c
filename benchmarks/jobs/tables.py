"""The news system's compact table beside its full tables, and beside pruned and quantised ones.

All translate the dev set with the same weights and language models.
"""

from benchmarks.jobs.news_build import NEWS
from benchmarks.measure import Bench, report

PHRASES = "mt-phrases --threads 1 --reordering hier clean/train.en model/factored.txt model/links"
INI = "sed 's|path=|path=../system/|' system/moses.ini"
TEXTS = "/^PhraseDict/s|path=.*|path=phrase-table.gz|; /^Lex/s|path=.*|path=reordering-table.gz|"
COMPACT = {
    "compact": "",
    "pruned": "--significance a+e",
    "pruned-less": "--significance a-e --max-length 3",
}


def run(bench: Bench) -> None:
    bench.prepare("tables", f"rm -rf tables; mt-make -s {NEWS} WORK=tables system >&2")
    scripts = {
        "full": f"""{PHRASES} -o text; {INI} | sed '{TEXTS}' > text/moses.ini
            mt-compile --threads 1 text/moses.ini full; rm -r text"""
    }
    for name, options in COMPACT.items():
        scripts[name] = f"""{PHRASES} -o {name} --compact {options}
            {INI} | sed 's|../system/phrase-table|phrase-table|' > {name}/moses.ini"""
    for name, script in scripts.items():
        report(f"build the {name} table", bench.time_ours(f"cd tables; {script}"))
        decode = f"mt-decode --threads 1 -f {name}/moses.ini < prepared/dev.en > {name}.out"
        report("  translate the dev set", bench.time_ours(f"cd tables; {decode}"))
        bench.run(
            f"""cd tables; du -c --block-size=kB {name}/*-table.bin | tail -n 1; rm -r {name}
            mt-score --tokenize none prepared/dev.de < {name}.out"""
        )
