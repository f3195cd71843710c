"""A tiny German-English system folder, and engines whose output is known."""

import json
import random

from mtpipe.system.description import Description, write_description
from mtpipe.system.engines.engine import Translation
from mtpipe.system.translator import Translator

WORDS = {
    "der": "the", "ein": "a", "Hund": "dog", "Hunde": "dogs", "Katze": "cat", "rote": "red",
    "sieht": "sees", "und": "and", "läuft": "runs", "nicht": "not", "mit": "with", "2": "two",
    "Straße": "street", "Café": "café", "Preis": "price ,", "Prozent": "%", "Zeichen": "č &lt;",
    "Artikel": "article 7", "Titel": "title .", "Quux": "quux %d", "eben": "", ".": ".", ",": ",",
    "90er": "1990s", "16.": "sixteenth", "h": "p.m.",
}  # fmt: skip
INI = """[distortion-limit]
0
[feature]
UnknownWordPenalty
PhraseDictionaryMemory name=T num-features=1 path=table
KENLM name=L path=lm
[weight]
UnknownWordPenalty0= 1
T= 1
L= 0
"""
ARPA = "\\data\\\nngram 1=3\n\n\\1-grams:\n-1\t<unk>\n-1\t<s>\n-1\t</s>\n\n\\end\\\n"


def write_system(folder, prepare="standard", case="true"):
    folder.mkdir()
    rows = [f"{source} ||| {target} ||| 0.5 ||| 0-0" for source, target in WORDS.items() if target]
    rows.append("Katze gesehen ||| seen cat ||| 1 ||| 0-1 1-0")
    (folder / "table").write_text("".join(row + "\n" for row in rows), "utf-8")
    (folder / "truecase.de").write_text("".join(f"{word} (1/1)\n" for word in WORDS), "utf-8")
    (folder / "lm").write_text(ARPA)
    (folder / "moses.ini").write_text(INI)
    fields = {"format": 1, "source": "de", "target": "en", "prepare": prepare, "case": case}
    (folder / "system.json").write_text(json.dumps(fields))
    return folder


class WordForWord:
    """Like a neural engine, it pays no heed to forced spans."""

    batch_bytes, callers = 100, 1

    def __init__(self, order=lambda pairs: pairs, words=WORDS):
        self.order, self.words = order, words

    def translate(self, sentences):
        return list(map(self.translation, sentences))

    def n_best(self, sentences, n):
        return [[own] for own in self.translate(sentences)]

    def translation(self, sentence):
        sources = [word.decode() for word in sentence.words]
        pairs = [
            (i, own) for i, word in enumerate(sources) for own in self.words.get(word, word).split()
        ]
        pairs = self.order(pairs)
        links = [(i, j) for j, (i, _) in enumerate(pairs) if sentence.linked and i is not None]
        unknown = [i for i, word in enumerate(sources) if word not in self.words]
        return Translation([word.encode() for _, word in pairs], links, unknown)


def backwards():
    return WordForWord(lambda pairs: pairs[::-1])


def careless(seed):
    """Drops, repeats and shuffles words, and gets links wrong."""
    rng = random.Random(seed)

    def order(pairs):
        drawn = rng.choices(pairs, k=rng.randint(0, 2 * len(pairs))) if pairs else []
        return [(rng.choice([i, i, None, rng.choice(pairs)[0]]), word) for i, word in drawn]

    return WordForWord(order)


def translator(folder, engine=None, **given):
    made = Translator(folder, **given)
    made.engine = engine or WordForWord()
    return made


def dictionary_system(folder, source, target, words, order=lambda pairs: pairs, **description):
    """A translator between any languages, word for word."""
    folder.mkdir()
    (folder / f"truecase.{source}").write_text("".join(f"{w} (1/1)\n" for w in words), "utf-8")
    fields = {"prepare": "standard", "case": "true"} | description
    write_description(Description(source, target, **fields), folder)
    return translator(folder, WordForWord(order, words))
