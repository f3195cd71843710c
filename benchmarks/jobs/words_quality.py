"""Alignment error rate on gold links. Each aligner run trains on test + dev + train text."""

from benchmarks.measure import Bench

# Name: languages; the parts of the text, gold ones first; their gold links.
SETS = {
    "hansards": (
        "en fr",
        "wordalign-hansards-en-fr/{test,dev,train}.folded",
        "wordalign-hansards-en-fr/{}",
    ),
    "en-cs": ("en cs", "wordalign-en-cs/{test,dev,train}", "wordalign-en-cs/{}"),
    "de-en": ("de en", "{wordalign-de-en/test,europarl-de-en/train}", "wordalign-de-en/{}"),
} | {
    f"xl-wa-{xx}": (
        f"en {xx}",
        f"wordalign-xl-wa/en-{xx}.{{test,dev,train}}",
        f"wordalign-xl-wa/en-{xx}.{{}}",
    )
    for xx in ("es", "it", "nl", "hu", "ru")
}


def run(bench: Bench) -> None:
    for name, (languages, parts, gold) in SETS.items():
        texts = " ".join(f"gold.{name}.{language}" for language in languages.split())
        links = f'"$DATA"/{gold.format("test")}.gold.gz'
        bench.run(
            f"""for l in {languages}; do gzip -dc "$DATA"/{parts}.$l.gz > gold.{name}.$l; done
            mt-align-words {texts} > gold.links
            echo -n '{name}: '
            mt-links score {texts} gold.links {links} --first-line 1"""
        )
