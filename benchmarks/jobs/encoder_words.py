"""Alignment error rate of mt-align-words on gold links, without and with LaBSE."""

from benchmarks.measure import Bench

LABSE = "sentence-transformers/LaBSE"
HANSARDS = '"$DATA"/wordalign-hansards-en-fr'


def run(bench: Bench) -> None:
    for language in ("zh", "ja"):
        test = f'"$DATA"/wordalign-{language}-en/test'
        for options in ("", f"--encoder {LABSE}"):
            _score(bench, language, f"{test}.{{{language},en}}.gz", f"{test}.gold.gz", options)
    bench.run(
        f"""for l in en fr; do
          gzip -dc {HANSARDS}/{{test,dev,train}}.folded.$l.gz > hansards.$l
        done
        mt-align-words hansards.{{en,fr}} --save hansards.aligner > encoder.links"""
    )
    for options in ("", f"--encoder {LABSE}"):
        texts, gold = f"{HANSARDS}/test.folded.{{en,fr}}.gz", f"{HANSARDS}/test.gold.gz"
        _score(bench, "Hansards", texts, gold, f"--model hansards.aligner {options}")


def _score(bench: Bench, name: str, texts: str, gold: str, options: str) -> None:
    bench.run(
        f"""mt-align-words {texts} {options} > encoder.links
        echo -n '{name} {options}: '
        mt-links score {texts} encoder.links {gold}"""
    )
