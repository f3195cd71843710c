"""Glossary terms with and without inflection: how often the form written is the reference's."""

from collections import Counter

import regex

from benchmarks.jobs.memory_repair import gettext_system, scores
from benchmarks.jobs.memory_search import lines
from benchmarks.measure import Bench


def run(bench: Bench) -> None:
    from mtpipe.files import TextFile
    from mtpipe.system.drafts import Drafter
    from mtpipe.system.memory.store import Memory
    from mtpipe.system.terms import Glossary
    from mtpipe.system.translator import Translator

    for language in ("ru", "de"):
        work = gettext_system(bench, language)
        terms = _terms(lines(bench, f"{work}.tsv"), language)
        (path := bench.work / "terms.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in terms))
        sources, references = (lines(bench, f"{work}/texts/test.{own}") for own in ("en", language))
        system = Translator(bench.work / work / "system", glossaries=[TextFile(path)])
        listed = Drafter(system.drafter._layer, Glossary(terms, "en"), Memory())
        for name, drafter in ("inflected", system.drafter), ("as listed", listed):
            system.drafter = drafter
            right = [
                span.code.markup.lower() in regex.findall(r"\w+", reference.lower())
                for source, reference in zip(sources, references)
                for span in drafter._glossary.find(source)
            ]
            score = scores(system.translate(sources), references, language)
            print(f"{language}, {len(terms)} terms {name}: {sum(right)} of {len(right)}; {score}")


def _terms(entries: list[str], language: str) -> list[tuple[str, str]]:
    """The corpus's one-word messages that are not plainly inflected, with their usual targets."""
    pairs = (entry.split("\t")[:2] for entry in entries)
    counts = Counter(
        (a.lower(), b if language == "de" else b.lower())
        for a, b in pairs
        if len(a) > 3 and (a + b).isalpha() and a.lower() != b.lower()
        if not a.endswith(("s", "ed", "ing"))
    )
    return list(dict(pair for pair, _ in reversed(counts.most_common())).items())
