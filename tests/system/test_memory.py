"""Matches from a memory, and their repair."""

import random

import pytest

from mtpipe.documents.matches import Match
from mtpipe.documents.registry import open_document
from mtpipe.documents.settings import FillSettings
from mtpipe.files import TextFile
from mtpipe.system.batch import filled, requests_of
from mtpipe.system.drafts import Request
from mtpipe.system.memory.index import Index
from mtpipe.system.memory.store import Memory
from tests.support import run
from tests.system.toy import careless, dictionary_system, translator, write_system


def percent(one, other):
    row = list(range(len(other) + 1))
    for i, word in enumerate(one, 1):
        above, row = row, [i]
        for j, own in enumerate(other):
            row.append(min(above[j] + (word != own), above[j + 1] + 1, row[j] + 1))
    longer = max(len(one), len(other))
    return 100 * (longer - row[-1]) // longer


@pytest.mark.parametrize("seed", range(5))
def test_the_index_finds_what_comparing_all_would(seed):
    rng, index, held = random.Random(seed), Index(), set()

    def sentence(letters="abcdefg"):
        return " ".join(rng.choices(letters, range(1, len(letters) + 1), k=rng.randint(1, 8)))

    for _ in range(60):
        index.extend(new := [sentence() for _ in range(rng.choice([0, 1, 12]))])
        held.update(new)
        if held and rng.random() < 0.5:
            index.remove(gone := rng.choice(sorted(held)))
            held.remove(gone)
        query, least = sentence("xabcdefg"), rng.choice([30, 60, 75])
        scores = {text: percent(query.split(), text.split()) for text in held}
        most = max([least, *scores.values()])
        best, (score, found) = {t for t in held if scores[t] == most}, index.closest(query, least)
        assert score == most and set(found) <= best and len(found) == min(len(best), 32)


def test_entries_come_and_go():
    memory = Memory([("a b c d", "1"), ("a b c d", "2")])
    assert memory.closest("a b c x", 75) == Match("a b c d", "2", 75)
    memory.add("a b c x y", "3")
    memory.add("a  b c x y", "4")
    assert memory.closest("a b c x", 75) == Match("a  b c x y", "4", 80)
    memory.remove("a b c x y")
    memory.remove("a b c d")
    assert memory.closest("a b c x", 30) is memory.get("a b c d") is None


@pytest.mark.parametrize(
    "entry, text",
    [
        ("Found 12 files in %s", "found 1,500.5 files in {folder}."),
        ("See <b>this</b> at http://a.org", 'See this at <a href="b">http://b.org</a>'),
        ("已删除3个文件", "已删除 15 个文件。"),
    ],
)
def test_only_words_count(entry, text):
    assert Memory([(entry, "x")]).closest(text, 75).percent == 99


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    return write_system(tmp_path_factory.mktemp("toy") / "system")


def remembering(system, tmp_path, entries, engine=None, **given):
    (tmp_path / "m.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in entries.items()), "utf-8")
    return translator(system, engine, memories=[TextFile(tmp_path / "m.tsv")], **given)


ENTRIES = {
    "Der Hund sieht ein rote Katze.": "A crimson cat is seen by the dog.",
    "Der Hund läuft 2,5 km mit %s": "With %s, the dog jogs 2.5 km",
    "Ein <i>rote Straße</i> und ein Café": "A café beside a <i>ruby road</i>",
    "Preis: %(a)s und der rote Titel": "Cost: %(a)s plus the ruby title",
}
REPAIRS = {
    "Der Hund sieht ein rote Straße.": "A crimson street is seen by the dog.",
    "Der Hund sieht ein Katze.": "A cat is seen by the dog.",
    "Der rote Hund sieht ein rote Katze!": "A crimson cat is seen by the red dog!",
    "der Hund sieht ein rote Katze": "a crimson cat is seen by the dog",
    "Der <b>Hund</b> sieht ein rote (Straße).": "A crimson (street) is seen by the <b>dog</b>.",
    " Der Hund läuft 1.200,5 km mit {name}": " With {name}, the dog jogs 1,200.5 km",
    "Ein <b>rote Straße</b> und ein Café": "A café beside a <b>ruby road</b>",
    "Ein rote Straße und ein Katze": "A cat beside a ruby road",
    "Preis: %(b)d und der rote Titel": "Cost: %(b)d plus the ruby title",
    "Der Hund sieht Hunde.": "The dog sees dogs.",
}


@pytest.mark.parametrize("text", REPAIRS)
def test_repairs(system, tmp_path, text):
    assert remembering(system, tmp_path, ENTRIES).translate([text]) == [REPAIRS[text]]


def test_sentences_are_matched_and_counted_one_by_one(system, tmp_path):
    text = "Der Hund sieht ein rote Zork. Ein Hund läuft. Der Hund sieht ein rote Katze."
    [result] = remembering(system, tmp_path, ENTRIES).results([Request([text], sentences=True)])
    assert "".join(result.segment) == (
        "A crimson Zork is seen by the dog. A dog runs. A crimson cat is seen by the dog."
    )
    assert result.words == {"in exact matches": 6, "in fuzzy matches": 6, "by machine": 3}
    assert (result.match, result.unknown) == (None, ["Zork"])


def test_a_word_whose_translation_is_not_found_stops_a_repair(system, tmp_path):
    made = remembering(system, tmp_path, {"Der rote Hund läuft nicht": "The dog never runs red"})
    assert made.translate(["Der rote Hund läuft"]) == ["The red dog runs"]


@pytest.mark.parametrize(
    "source, target, text",
    [
        (
            "Der Hund sieht die Katze nicht",
            "The dog doesn't see the cat",
            "Der Hund sieht die Katze",
        ),
        ("Der Hund sieht kein Geld", "The dog doesn't see any money", "Der Hund sieht viel Geld"),
        ("Der Hund sieht zwölf Katzen", "The dog sees 12 cats", "Der Hund sieht drei Katzen"),
        ("1 Hund und 1 Katze", "1 cat and 1 dog", "2 Hund und 1 Katze"),
        ("Der Hund läuft -5 km", "The dog runs minus 5 km", "Der Hund läuft 7 km"),
        ("Der Hund kostet 5 €", "The dog costs 5 euros", "Der Hund kostet 5 $"),
        ("Tom sieht der Hund", "Tom sees the dog, says Tom", "Ali sieht der Hund"),
        (
            "Tom gibt Ali ein Hund und ein rote Katze",
            "Tom gives Ali a dog and a red cat",
            "Ali gibt Tom ein Hund und ein rote Katze",
        ),
    ],
)
def test_no_negation_number_or_name_of_the_entry_stays_by_mistake(
    system, tmp_path, source, target, text
):
    made = remembering(system, tmp_path, {source: target})
    assert Memory([(source, target)]).closest(text, 75)
    [result] = made.results([Request([text])])
    assert result.match is None
    assert ["".join(result.segment)] == translator(system).translate([text])


def test_a_negation_that_both_texts_have_stays(system, tmp_path):
    made = remembering(system, tmp_path, {"Der Hund läuft heute nicht": "The dog won't run today"})
    assert made.translate(["Der Katze läuft heute nicht"]) == ["The cat won't run today"]


PLURAL = "{n, plural, one {# file} other {# files}}"
RUSSIAN = "{n, plural, one {# файл} few {# файла} many {# файлов} other {# файла}}"


@pytest.mark.parametrize(
    "format, file",
    [
        ("po", 'msgid "%s"\nmsgstr ""\n'),
        ("xliff", "<xliff><file><trans-unit><source>%s</source></trans-unit></file></xliff>"),
        ("json", '{"files": "%s"}'),
    ],
)
def test_an_icu_plural_gains_categories_unless_the_memory_has_it(tmp_path, format, file):
    made = dictionary_system(tmp_path / "system", "en", "ru", {"file": "x", "files": "y"})

    def translated(made):
        data, settings = (file % PLURAL).encode(), FillSettings()
        document = open_document(TextFile("f"), data, format, made.languages, settings)
        results = made.results(requests_of(document, format, settings))
        return filled(document, list(results)).decode().replace('"\n"', "")

    assert "{n, plural, one {# x} few {# y} many {# y} other {# y}}" in translated(made)
    assert RUSSIAN in translated(remembering(made.folder, tmp_path, {PLURAL: RUSSIAN}, made.engine))


def test_the_glossary_rules_in_a_repair(system, tmp_path):
    (tmp_path / "g.tsv").write_text("Hund\thound\n")
    made = remembering(system, tmp_path, ENTRIES, glossaries=[TextFile(tmp_path / "g.tsv")])
    assert made.translate(["Der Hund sieht ein Katze."]) == ["A cat is seen by the hound."]


def test_text_without_spaces_gets_none(tmp_path):
    words = {"delete": "删除", "these": "这些", "users": "用户", "images": "图片", "now": "现在"}
    made = dictionary_system(tmp_path / "system", "en", "zh", words)
    made = remembering(
        made.folder, tmp_path, {"delete these users now": "请现在删除这些用户"}, made.engine
    )
    assert made.translate(["delete these images now"]) == ["请现在删除这些图片"]


def test_a_repair_keeps_every_promise_whatever_the_engine_does(system, tmp_path):
    rng, words = (
        random.Random(1),
        "der Hund sieht ein rote Katze %s {a} 17 , ( \ufffc \xad é".split(),
    )
    texts = [rng.choices(words, k=8) for _ in range(40)]
    entries = {" ".join(own): " ".join(rng.sample(own, 8)) for own in texts}
    made, repaired = remembering(system, tmp_path, entries, careless(1), min_match=50), 0
    for own in texts * 5:
        own = list(own)
        own[rng.randrange(8)] = rng.choice([*words, "<b>Straße</b>", "", "\t"])
        [result] = made.results([Request([text := " ".join(own)])])
        output, repaired = "".join(result.segment), repaired + bool(result.match)
        for item in ("%s", "{a}", "<b>", "</b>", "\n"):
            assert output.count(item) == text.count(item), (text, output)
    assert repaired > 50


CATALOGUE = """msgid ""
msgstr ""
"Content-Type: text/plain; charset=UTF-8\\n"
"Language: ru\\n"
"Plural-Forms: nplurals=3; plural=n%10==1 && n%100!=11 ? 0 : n%10>=2 && n%10<=4 ? 1 : 2;\\n"

#, c-format
msgid "One file"
msgid_plural "%d files"
msgstr[0] "«%d файл»"
msgstr[1] "«%d файла»"
msgstr[2] "«%d файлов»"

msgctxt "verb"
msgid "Open"
msgstr "«Открыть»"

msgctxt "state"
msgid "Open"
msgstr "«Открыто»"

msgctxt "state"
msgid "Open "
msgstr "«\\033[1mОткрой  \\t»"

#, c-format
msgid "%d of %s"
msgstr "«%2$s: %1$d%%»"
"""


def test_a_catalogue_as_its_own_memory_comes_back_unchanged(tmp_path):
    whole = CATALOGUE.replace("«", "").replace("»", "")
    (tmp_path / "m.po").write_text(whole, "utf-8")
    folder = dictionary_system(tmp_path / "system", "en", "ru", {"a": "b"}).folder
    made = translator(folder, memories=[TextFile(tmp_path / "m.po")])

    def translated(text):
        document = open_document(TextFile("f"), text.encode(), "po", made.languages, FillSettings())
        results = made.results(requests_of(document, "po", FillSettings()))
        return filled(document, list(results)).decode()

    emptied = "".join(part.partition("«")[0] for part in CATALOGUE.split("»"))
    assert translated(emptied) == whole
    assert translated(emptied.replace("verb", "button")).count("# mtpipe: 99% match") == 1


def test_the_command_marks_and_counts(system, tmp_path):
    remembering(system, tmp_path, ENTRIES)
    sources = "Der Hund sieht ein rote Katze.", 'Der Hund sieht ein <x id="1"/> Katze.', "Hund"
    units = "".join(f"<trans-unit><source>{own}</source></trans-unit>" for own in sources)
    call = "mt-translate", system, "--format", "xliff", "--translation-memory", tmp_path / "m.tsv"
    done = run(*call, stdin=f"<xliff><file>{units}</file></xliff>")
    assert "words: 6 in exact matches, 5 in fuzzy matches, 1 by machine" in done.stderr
    assert (
        'A <x id="1"/> cat is seen by the dog.</target><alt-trans match-quality="83%">'
        in done.stdout
    )
    done = run(*call, "--min-match", "100", stdin=f"<xliff><file>{units}</file></xliff>")
    assert "words: 6 in exact matches, 0 in fuzzy matches, 6 by machine" in done.stderr
