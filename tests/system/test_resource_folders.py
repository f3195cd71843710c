"""Projects' folders of resource files: what is taken, what it is called, and how it is paired."""

import json
from pathlib import Path

import pytest

from mtpipe.building.corpora import DOCUMENTS, MEMORY, find_corpora
from mtpipe.documents.importing import Importer
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.system.batch import Batch
from tests.support import failure, run
from tests.system.toy import WORDS, dictionary_system, write_system

TEMPLATES = {
    ".json": '{"a": "%s"}',
    ".arb": '{"a": "%s"}',
    ".yml": "a: %s\n",
    ".properties": "a=%s\n",
    ".strings": '"a" = "%s";\n',
    ".xml": '<resources><string name="a">%s</string></resources>',
    ".ts": "<TS><message><source>%s</source></message></TS>",
    ".txt": "%s\n",
}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def project(names, text="Der Hund"):
    for name in names.split():
        save(f"in/{name}", TEMPLATES[Path(name).suffix] % text)


def batch(*paths, target="en", output="out", copy_others=False, **options):
    made = dictionary_system(Path(f"system{len(list(Path().iterdir()))}"), "de", target, WORDS)
    done = Batch(made, FillSettings(**options), Path(output), False)
    done.run([Path(path) for path in paths or ["in"]], copy_others)
    return dict(done.outcomes)


def written(folder="out"):
    names = (path.relative_to(folder) for path in Path(folder).rglob("[!.]*") if path.is_file())
    return " ".join(sorted(map(str, names)))


@pytest.mark.parametrize(
    "names, target, expected",
    [
        ("de.json de-AT.json fr.json en.json", "en", "en.json"),
        ("de/sms.json de/user_id.json fr/sms.json", "pt_BR", "pt-BR/sms.json pt-BR/user_id.json"),
        ("devise.de.yml devise.fr.yml app_de.arb", "pt-BR", "app_pt_BR.arb devise.pt-BR.yml"),
        ("m.properties m_fr.properties", "en", "m_en.properties"),
        (
            "values/s.xml values-fr/s.xml values-night/s.xml",
            "pt-BR",
            "values-pt-rBR-night/s.xml values-pt-rBR/s.xml",
        ),
        ("values-de/s.xml", "sr-Latn", "values-b+sr+Latn/s.xml"),
        ("values/s.xml", "he", "values-iw/s.xml"),
        (
            "Base.lproj/a.strings de.lproj/b.strings fr.lproj/c.strings",
            "en",
            "en.lproj/a.strings en.lproj/b.strings",
        ),
        ("a_de.ts a_fr.ts b_de.ts b_en.ts", "en", "a_en.ts b_en.ts"),
        (
            "common.json how_to.yml m.properties package.json",
            "en",
            "common.json how_to.yml m.properties",
        ),
        ("locales/de.json site.json de/a.txt", "en", "de/a.txt locales/en.json"),
    ],
)
def test_a_folders_files_take_the_targets_name(names, target, expected):
    project(names)
    assert batch(target=target)["translated"] == len(expected.split())
    assert written() == expected
    assert all("the dog" in Path("out", name).read_text().lower() for name in expected.split())


def test_translations_can_be_written_beside_their_sources():
    project("values/s.xml strings.properties de.json")
    assert batch(output="in") == {"translated": 3}
    assert batch("in/de.json", "in/strings.properties", output="in", target="fr") == {
        "translated": 2
    }
    bundles = "strings.properties strings_en.properties strings_fr.properties"
    assert written("in") == f"de.json en.json fr.json {bundles} values-en/s.xml values/s.xml"


def test_translations_that_the_folder_has_are_kept(caplog):
    save("in/de.yml", "de:\n a: Hund\n b: Katze\n c: Der Hund\n d: {one: Hund, other: Hunde}\n")
    save("in/pl-PL.yml", "pl-PL:\n a: 'Pies: 1'\n c: Der Hund\n d: {few: Psy, other: Psa}\n")
    assert batch(target="pl") == {"translated": 1}
    plural = "{one: Dog, few: Psy, many: Dogs, other: Psa}"
    expected = f'pl-PL:\n a: "Pies: 1"\n b: Cat\n c: The dog\n d: {plural}\n'
    assert Path("out/pl-PL.yml").read_text() == expected
    assert batch(target="pl", output="in")["failed"] == 1
    assert "give -o another folder" in caplog.text


def test_a_named_file_keeps_its_name():
    project("de.json")
    assert batch("in/de.json") == {"translated": 1} and written() == "de.json"


def test_what_holds_no_texts_is_only_copied():
    project("de.json fr.json")
    save("in/values/colors.xml", '<resources><color name="a">#fff</color></resources>')
    save("in/de/index.json", '[{"url": "Hund"}]')
    save("in/main.ts", "let Hund = 1")
    assert batch(copy_others=True) == {"translated": 1, "copied": 4}
    assert written() == "de/index.json en.json fr.json main.ts values/colors.xml"


def test_a_prepared_corpus_is_plain_text():
    for name in "a.de.tok", "b.de.tok.tc", "c.de.001":
        save(name, "Hund\n")
        assert batch(name) == {"translated": 1}


def test_structured_files_are_never_silently_plain_text(caplog):
    save("a.ts", "let Hund = 1")
    save("a.xml", "<urlset>Hund</urlset>")
    save("a.de.toml", 'a = "Hund"')
    save("a.json", '[{"a": "Hund"}]')
    assert batch("a.ts", "a.xml", "a.de.toml", "a.json") == {"failed": 4}
    for cause in "is not XML", "starts with <urlset>", ".toml is no format", "give --format json":
        assert cause in caplog.text
    assert "--format text" not in caplog.text
    assert batch("a.json", format="json") == {"translated": 1}
    assert Path("out/a.json").read_text() == '[{"a": "Dog"}]'
    batch("a.json", format="text", output="plain")
    assert "is read as plain text" in caplog.text


def imported(*paths, languages=("en", "de")):
    return list(Importer(languages, ImportSettings()).rows(list(map(TextFile, paths))))


@pytest.mark.parametrize(
    "source, target, paths",
    [
        ("en.json", "de.json", "in/en.json in/de.json"),
        ("en.json", "de.json", "in/de.json in/en.json"),
        ("a/en.yml", "a/de-DE.yml", "in"),
        ("en/a.arb", "de/a.arb", "in/en in/de"),
        ("one/a_en.properties", "two/a_de.properties", "in/one in/two"),
        ("one/a.txt", "two/a.txt", "in/one in/two"),
        ("m.properties", "m_de.properties", "in"),
        ("m_en.properties", "m.properties", "in"),
        ("values/s.xml", "values-de/s.xml", "in"),
        ("Base.lproj/a.strings", "de.lproj/a.strings", "in"),
    ],
)
def test_files_are_paired_by_name(source, target, paths):
    project(source, "The dog")
    project(target, "Der Hund")
    project("fr.json values-fr/s.xml", "Le chien")
    assert imported(*paths.split()) == [("The dog", "Der Hund")]


def test_entries_are_paired_by_key():
    save("a.yml", "en:\n a: {one: A dog, other: Dogs}\n b: Cat\n c: [x, y]\n d: Not yet\n e: Lost")
    save("b.yml", "pl:\n d: Not yet\n c: [z]\n b: Kot\n a: {one: Pies, few: Psy, other: Psa}")
    pairs = [("A dog", "Pies"), ("Dogs", "Psa"), ("Cat", "Kot"), ("Dogs", "Psy")]
    assert imported("a.yml", "b.yml", languages=("en", "pl")) == pairs
    save("a.json", '{"a": "See {n, plural, one {a dog} other {# dogs}}."}')
    save("b.json", '{"a": "Sieh {n, plural, other {# Hunde} one {einen Hund}}."}')
    pairs = [("See a dog.", "Sieh einen Hund."), ("See # dogs.", "Sieh # Hunde.")]
    assert imported("a.json", "b.json") == pairs
    with pytest.raises(UserError, match="only en, pl"):
        imported("a.yml", "b.yml")


def test_catalogues_give_their_finished_pairs():
    def entry(text, state):
        return {"localizations": {"de": {"stringUnit": {"state": state, "value": text}}}}

    strings = {"Dog": entry("Hund", "translated"), "Cat": entry("Kater", "needs_review"), "A": {}}
    save("in/a.xcstrings", json.dumps({"sourceLanguage": "en", "strings": strings}))
    save(
        "in/b_de.ts",
        '<TS language="de"><message><source>Red</source><translation>Rot</translation></message>'
        '<message><source>Cat</source><translation type="unfinished">Kater</translation></message>'
        "</TS>",
    )
    assert imported("in") == [("Dog", "Hund"), ("Red", "Rot")]
    assert imported("in/a.xcstrings", languages=("de", "en")) == [("Hund", "Dog")]


def test_a_build_takes_files_and_folders():
    def corpora(value):
        return list(find_corpora("TRAIN", value, ["en", "de"]))

    project("en.json de.json res/values/s.xml res/values-de/s.xml l/en/a.yml l/de/a.yml")
    project("site/en/a.txt site/de/b.txt site/en/m.json site/de/m.json")
    assert corpora("in/en.json in/de.json in/res in/l in/site") == [
        (MEMORY, ["in/en.json", "in/de.json"]),
        (MEMORY, ["in/res"]),
        (MEMORY, ["in/l/en", "in/l/de"]),
        (DOCUMENTS, ["in/site/en", "in/site/de"]),
    ]
    with pytest.raises(UserError, match="follow it in TRAIN with its translation"):
        corpora("in/res/values/s.xml")


def test_the_commands():
    write_system(Path("system"))
    project("values/strings.xml")
    run("mt-translate", "system", "in", "-o", "in")
    assert run("mt-import", "-s", "de", "-t", "en", "in").stdout == "Der Hund\tThe dog\n"
    assert "give -s and -t" in failure("mt-import", "in")
    given = '{"title": "Der Hund", "enabled": true}'
    result = run("mt-translate", "system", "--format", "json", stdin=given)
    assert "looks like JSON" in run("mt-translate", "system", stdin=given).stderr
    assert result.stdout == given.replace("Der Hund", "The dog")


def test_links_between_markdown_files_keep_their_anchors():
    save("in/a.md", "[x](b.md#hund)")
    save("in/b.md", "# Hund\n# Katze\n")
    save("in/c/index.md", "# Hund\n")
    made = dictionary_system(Path("system"), "de", "en", WORDS)
    Batch(made, FillSettings(), Path("out"), False).run([Path("in")])
    assert Path("out/b.md").read_text() == '# <a id="hund"></a>Dog\n# Cat\n'
    save("in/a.md", "[x](b.md#hund) [x](../c/#hund)")
    (again := Batch(made, FillSettings(), Path("out"), False)).run([Path("in")])
    assert again.outcomes == {"translated": 2, "up to date": 1}
    assert Path("out/c/index.md").read_text() == '# <a id="hund"></a>Dog\n'
