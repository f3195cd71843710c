"""Which sentence an engine is given as another's context."""

import asyncio
import random
from collections import Counter

import pytest

from mtpipe.documents.registry import open_document
from mtpipe.documents.segments import text_of
from mtpipe.documents.settings import FillSettings
from mtpipe.files import TextFile
from mtpipe.serving.turns import SharedSystem
from mtpipe.system.batch import Batch, requests_of
from mtpipe.system.context import consecutive
from tests.system import toy


class Recording(toy.WordForWord):
    has_context = True

    def __init__(self, batch_bytes=100, callers=1):
        super().__init__()
        self.batch_bytes, self.callers, self.seen = batch_bytes, callers, []

    def translation(self, sentence):
        if sentence.words[-1] == b".":  # not the single words that the reviser asks for
            self.seen.append(shown(sentence))
        return super().translation(sentence)


def shown(sentence):
    sides = (b" ".join(words).decode() for words in (sentence.context, sentence.words))
    return " > ".join(side.removesuffix(" .") for side in sides).strip()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return toy.write_system(tmp_path_factory.mktemp("context") / "system")


def test_texts_follow_one_another_until_an_empty_one_or_another_call(folder):
    system = toy.translator(folder, engine := Recording())
    assert system.translate(["Der Hund.", "Katze.", " ", "Straße."])[1:] == ["Cat.", " ", "Street."]
    system.translate(["Titel."])
    assert engine.seen == ["> der Hund", "der Hund > Katze", "> Straße", "> Titel"]
    engine.seen.clear()
    system.n_best(["Hund.", "Katze."])
    assert engine.seen == ["> Hund", "Hund > Katze"]


def test_an_engine_that_reads_none_is_given_none(folder):
    results = toy.translator(folder).results(consecutive(["Hund.", "Katze."]))
    assert [shown(own.sentences[0][0]) for own in results] == ["> Hund", "> Katze"]


def test_only_the_last_sentence_of_a_paragraph_is_context(folder):
    system = toy.translator(folder, engine := Recording())
    system.translate(["Hund. Der <b>Preis</b>.\nKatze. Titel.", "Artikel."], split=True)
    chain = ["", "Hund", "der Preis", "Katze", "Titel", "Artikel"]
    assert engine.seen == [f"{a} > {b}".strip() for a, b in zip(chain, chain[1:])]


@pytest.mark.parametrize("batch_bytes, callers", [(1, 1), (20, 3), (10_000, 1)])
def test_batches_and_threads_change_nothing(folder, tmp_path, batch_bytes, callers):
    words = random.Random(1).choices(["Hund", "Katze", "Preis", ""], k=60)
    (tmp_path / "in").write_text("".join(f"{word and word + '.'}\n" for word in words))
    system = toy.translator(folder, Recording(batch_bytes, callers))
    results = [own for block in system.line_results(TextFile(tmp_path / "in")) for _, own in block]
    assert len(results) == len(words)
    found = [shown(sentence) for result in results for sentence, _ in result.sentences]
    assert found == [f"{a} > {b}".strip() for a, b in zip(["", *words], words) if b]


def test_what_a_memory_translates_is_context_too(folder, tmp_path):
    (tmp_path / "m.tsv").write_text("de\ten\nHund.\tHound.\nPreis. Titel.\tBoth.\n")
    system = toy.translator(folder, engine := Recording(), memories=[TextFile(tmp_path / "m.tsv")])
    texts = ["Hund.", "Katze.", "Café. Hund. Artikel.", "Preis. Titel.\nStraße."]
    assert system.translate(texts, split=True)[0] == "Hound."
    assert engine.seen == ["Hund > Katze", "Katze > Café", "Hund > Artikel", "Titel > Straße"]


def test_context_never_crosses_files(folder, tmp_path):
    for name, text in ("a.txt", "Hund.\nKatze.\n\nTitel.\n"), ("b.txt", "Preis.\n"):
        (tmp_path / name).write_text(text)
    system = toy.translator(folder, engine := Recording())
    batch = Batch(system, FillSettings(), tmp_path / "out", force=False)
    batch.run([tmp_path / "a.txt", tmp_path / "b.txt"])
    assert batch.outcomes == Counter(translated=2)
    assert engine.seen == ["> Hund", "Hund > Katze", "> Titel", "> Preis"]


def test_clients_that_share_a_batch_share_no_context(folder):
    async def together():
        system = SharedSystem(toy.translator(folder, engine))
        clients = ["Hund.", "Katze."], ["Straße."]
        return await asyncio.gather(*(system.results(consecutive(own)) for own in clients))

    engine = Recording()
    assert [text_of(own[-1].segment) for own in asyncio.run(together())] == ["Cat.", "Street."]
    assert engine.seen == ["> Hund", "Hund > Katze", "> Straße"]


def _unit(source, target=""):
    return f"<trans-unit id='{source}'><source>{source}</source>{target}</trans-unit>"


XLIFF = (
    f"<xliff version='1.2'><file><body>{_unit('Hund.')}{_unit('Preis.', '<target>x</target>')}"
    f"{_unit('Katze.')}{_unit('Titel.')}</body></file><file><body>{_unit('Café.')}</body></file>"
    "</xliff>"
)
PO = 'msgid "Hund."\nmsgstr ""\n\nmsgid "Preis."\nmsgstr "x"\n\nmsgid "Katze."\nmsgstr ""\n'


@pytest.mark.parametrize(
    "format, text, settings, expected",
    [
        ("text", "Hund.\n\nKatze.\n", {"paragraphs": "blank"}, ["Hund > Katze"]),
        ("html", "<h1>Hund.</h1><p>Der <i>Preis</i>.</p>", {}, ["Hund > der Preis"]),
        ("po", PO, {}, ["Preis > Katze"]),
        ("xliff", XLIFF, {}, ["Preis > Katze", "Katze > Titel", "> Café"]),
        (
            "tsv",
            "a\tb\nHund.\tPreis.\nKatze.\tTitel.\n",
            {"columns": ["a", "b"]},
            ["> Preis", "Hund > Katze", "Preis > Titel"],
        ),
    ],
)
def test_the_context_is_what_comes_before_in_the_file(folder, format, text, settings, expected):
    system, options = toy.translator(folder, engine := Recording()), FillSettings(**settings)
    document = open_document(TextFile("file"), text.encode(), format, ("de", "en"), options)
    list(system.results(requests_of(document, format, options)))
    assert engine.seen == ["> Hund", *expected]
