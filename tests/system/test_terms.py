"""Which words a glossary's term matches, and the form that its translation takes."""

import pytest

from mtpipe.files import TextFile
from tests.system.toy import ARPA, WordForWord, dictionary_system, translator


@pytest.fixture
def translate(tmp_path):
    def translate(languages, words, terms, text, known=()):
        folder = dictionary_system(tmp_path / "system", *languages.split(), words).folder
        listed = "".join(f"-1\t{word}\n" for word in known)
        arpa = ARPA.replace("1=3", f"1={3 + len(known)}").replace("</s>\n", f"</s>\n{listed}")
        (folder / "lm.bin").write_text(arpa, "utf-8")
        (tmp_path / "g.tsv").write_text(terms.replace("=", "\t").replace(";", "\n"), "utf-8")
        made = translator(
            folder, WordForWord(words=words), glossaries=[TextFile(tmp_path / "g.tsv")]
        )
        return made.translate([text])[0]

    return translate


GERMAN = {"Hund": "dog", "Hunde": "dogs", "Häuser": "houses", "weg": "away", "wegen": "for"}


@pytest.mark.parametrize(
    "terms, text, known, right",
    [
        ("Hund=hound", "2 Hunde", ["hounds"], "2 hounds"),
        ("Hund=hound", "2 Hunde", [], "2 hound"),
        ("Hund=hound;Hunde=pack", "2 Hunde", ["hounds"], "2 pack"),
        ("Haus=House", "2 Häuser", [], "2 Houses"),
        ("roter Hund=red fox", "2 roten Hund", [], "2 red fox"),
        ("Hund=hound", "2 Hundertschaft", [], "2 Hundertschaft"),
        ("Weg=path", "2 Weg weg wegen Wege", [], "2 path away for path"),
    ],
)
def test_german_terms(translate, terms, text, known, right):
    assert translate("de en", GERMAN, terms, text, known) == right


@pytest.mark.parametrize(
    "terms, text, right",
    [
        ("page=страница", "open page", "открой страницу"),
        ("page=страница;pages=листы", "open page", "открой страница"),
        ("page=лист", "open pages", "открой лист"),
        ("page=лист", "open paging", "открой подкачку"),
        ("Turkey=Турция", "open turkey", "открой индейку"),
        ("Apple=Apple", "open apple", "открой яблоко"),
        ("Page=Лист", "open page", "открой Лист"),
    ],
)
def test_english_terms(translate, terms, text, right):
    words = {"open": "открой", "page": "страницу", "paging": "подкачку", "apple": "яблоко"}
    words |= {"turkey": "индейку", "Turkey": "Турцию"}
    assert translate("en ru", words, terms, text) == right
