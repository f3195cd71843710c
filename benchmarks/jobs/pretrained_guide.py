"""Tags and glossary terms in pages of the Debian installation guide, translated with t5-small."""

import re
from collections import Counter
from pathlib import Path

from lxml import etree, html

from benchmarks.jobs.pretrained import prepare
from benchmarks.jobs.pretrained_adapting import gettext
from benchmarks.measure import Bench

TERMS = 200
TRANSLATED = ("alt", "title", "content", "lang", "xml:lang", "dir")  # attributes
UNTRANSLATED = ("pre", "code", "kbd", "samp", "var", "tt", "sub", "sup", "script", "style")


def run(bench: Bench) -> None:
    prepare(bench)
    gettext(bench)
    bench.prepare(
        "t5-guide", 'mkdir -p guide; tar xf "$DATA/docs-debian-guide/docs.tar.gz" -C guide'
    )
    pages = sorted((bench.work / "guide/en").glob("*.html"))
    terms = _glossary(bench.work / "gettext/shown", pages)
    (bench.work / "terms.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in terms.items()))
    files = " ".join(map(str, pages))
    cost = bench.run(f"mt-translate t5/system {files} --glossary terms.tsv --force -o guide/out")
    whole = wanted = used = 0
    for page in pages:
        out = bench.work / "guide/out" / page.name
        whole += _structure(page) == _structure(out)
        words, written = _words(page), _text(out)
        wanted += sum(words[source] for source in terms)
        used += sum(min(words[a], written.count(b.lower())) for a, b in terms.items())
    print(f"guide: {whole} of {len(pages)} pages whole; {used} of {wanted} terms; {cost.cpu:.0f} s")


def _glossary(shown: Path, pages: list[Path]) -> dict[str, str]:
    """The corpus's one-word messages that are commonest in the guide, and are not mere copies."""
    counts = sum(map(_words, pages), Counter())
    pairs = zip(*((shown / f"train.{own}").read_text().splitlines() for own in ("en", "de")))
    known = {
        a.lower(): b for a, b in pairs if len(a) > 3 and b.isalpha() and a.lower() != b.lower()
    }
    return {word: known[word] for word in sorted(known, key=lambda w: -counts[w])[:TERMS]}


def _text(page: Path) -> str:
    tree = html.parse(page).getroot()
    etree.strip_elements(tree, *UNTRANSLATED, with_tail=False)
    return " ".join(tree.itertext()).lower()


def _words(page: Path) -> Counter[str]:
    return Counter(re.findall(r"(?<![\w/.-])[a-z]+(?![\w/-]|\.\w)", _text(page)))


def _structure(page: Path) -> Counter:
    """Each element with its attributes and its ancestors. Inline ones may change places."""
    elements = html.parse(page).iter(etree.Element)
    return Counter((e.tag, *_fixed(e), *(a.tag for a in e.iterancestors())) for e in elements)


def _fixed(element: etree.Element) -> list[tuple[str, str]]:
    return [(name, value) for name, value in element.items() if name not in TRANSLATED]
