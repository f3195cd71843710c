"""What people really write, through engines that translate word for word.

The inputs are model-written. The dictionaries make the mistakes that real tables make.
"""

import random
import re

import pytest

from mtpipe.files import TextFile
from mtpipe.system.translator import Translator
from tests.system.toy import WordForWord, careless, dictionary_system

PAIRS = """the:die government:Regierung has:hat a:ein problem:Problem final:letzte flight:Flug
    long-term:langfristige plan:Plan is:ist bank:Bank closed:geschlossen we:wir go:gehen
    children:Kinder news:Nachrichten here:hier click:klicken page:Seite pages:Seiten
    report:Bericht book:Buch product:Produkt save:retten name:Name water:Wasser and:und
    feet:Meter inches:cm acres:Hektar pm:Uhr miles:Meilen km:km million:Millionen_Euro
    billion:Millionen dollars:Euro yes:ja said:sagte he:er users:Benutzer stop:stoppe war:Krieg
    close:schließen house:Haus &apos;s:ist roof:Dach OK:in_Ordnung no:keine cat:Katze cats:Katzen
    one:eine other:andere read:lies law:Gesetz today:heute delete:löschen moved:verschoben
    version:Version by:um points:Punkte at:um 11:23
    yards:Gärten square:Quadratmeter five:fünf etc:usw. well:, html:HTML-Dokument max:MAX
    Kowalczyk:, title:Titel_. source:QUELLE y:j .:. ,:, ?:?"""
WORDS = {a: b.replace("_", " ") for a, b in (pair.split(":") for pair in PAIRS.split())}
WORDS |= {"&quot;": "“", ":": ":", "(": "(", ")": ")", "—": "-"}


def backwards(pairs):
    return pairs[::-1]


@pytest.fixture(scope="module")
def german(tmp_path_factory):
    return dictionary_system(tmp_path_factory.mktemp("toy") / "system", "en", "de", WORDS)


@pytest.fixture(scope="module")
def reversing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy") / "system"
    return dictionary_system(folder, "en", "de", WORDS, backwards)


CASES = {
    # One normal form
    "The ﬁnal ﬂight": "Die letzte Flug",
    "The long‑term plan": "Die langfristige Plan",
    "\u202aThe government has a problem.\u202c": "Die Regierung hat ein Problem.",
    "The long–term plan": "Die langfristige Plan",
    "The ｂｏｏｋ": "Die Buch",
    # A new sentence
    "The bank is closed.We go.": "Die Bank ist geschlossen.Wir gehen.",
    "The bank is closed.[7] We go.": "Die Bank ist geschlossen.[7] Wir gehen.",
    "We go. 😴 The children go.": "Wir gehen. 😴 Die Kinder gehen.",
    "@anna The children go.": "@anna Die Kinder gehen.",
    "【News】 The government": "【Nachrichten】 Die Regierung",
    "We go in 2020.We go.†": "Wir gehen in 2020.Wir gehen.†",
    "We go.[news here]": "Wir gehen.[Nachrichten hier]",
    "The bank » The book": "Die Bank » Die Buch",
    "« The bank | The book »": "« Die Bank | Die Buch »",
    "We go?..": "Wir gehen?..",
    "We go……": "Wir gehen……",
    "Xy.:": "Xy.:",
    "The bank — the book": "Die Bank — die Buch",
    # Carried as it stands
    "We go :-( and ;-) and :D 😀😀😀": "Wir gehen :-( und ;-) und :D 😀😀😀",
    "The 서울 시청 앞 page": "Die 서울 시청 앞 Seite",
    'He is 5\'11" and the book 3/4".': 'Er ist 5\'11" und die Buch 3/4".',
    "The CO₂ book™ is a product®.": "Die CO₂ Buch™ ist ein Produkt®.",
    "We go :'( to –5": "Wir gehen :'( to –5",
    "The .. book::": "Die .. book::",
    "We save #water.": "Wir retten #water.",
    "The save() v%s %d page(s) -5 +5 $1 [[name]]": "Die save() v%s %d page(s) -5 +5 $1 [[name]]",
    "The `{name}' is": "Die `{name}' ist",
    "Go? [y/N] (y/n)": "Gehen? [y/N] (y/n)",
    "The " + "Zq" * 600: "Die " + "Zq" * 600,
    "  2023-01-05\t10:11:12\tuser7\tWe go.": "  2023-01-05\t10:11:12\tuser7\tWir gehen.",
    "Click {start}here{end} today": "Klicken {start}hier{end} heute",
    "Click %(link)shere%(end)s today": "Klicken %(link)shier%(end)s heute",
    "{ n, plural, one {one cat} other {# cats}}": "{ n, plural, one {eine Katze} other {# Katzen}}",
    "{0,choice,0#no cat|1#one cat}.": "{0,choice,0#keine Katze|1#eine Katze}.",
    "Read `the law <https://a.org/law>`_ today.": "Lies `die Gesetz <https://a.org/law>`_ heute.",
    "Read [b]the [url=a.org]law[/url][/b]": "Lies [b]die [url=a.org]Gesetz[/url][/b]",
    "The [ plan ] and book )": "Die [ Plan ] und Buch )",
    "The A='b=%s' and `%s --help' is": "Die A='b=%s' und `%s --help' ist",
    # Numbers and units
    "The report has 1,500 pages.": "Die Bericht hat 1.500 Seiten.",
    "by 2.4 points, 2.50% and £2.4m.": "um 2,4 Punkte, 2,50% und £2,4m.",
    "version 2.4 and 1.2.3, 10:30, 12.03.2020": "Version 2.4 und 1.2.3, 10:30, 12.03.2020",
    "$5-$10, C$40 and A$50, €75 EUR": "$5-$10, C$40 und A$50, €75 EUR",
    "a 300 feet, 15 inches, 40 acres, 2 miles": "ein 300 Fuß, 15 Zoll, 40 Acres, 2 Meilen",
    "a £5 million and 3 billion dollars": "ein £5 Millionen und 3 Milliarden Dollar",
    "We go at 11 pm and at 11.": "Wir gehen um 11 pm und um 11.",
    "a 1,500-page report is 0.5": "ein 1.500-Seite Bericht ist 0,5",
    "a 12\xa0km flight": "ein 12\xa0km Flug",
    "a 300 square feet, five acres, 2-3 inches": "ein 300 Quadratfuß, fünf Acres, 2-3 Zoll",
    "a 1.5 to 2.5 km, 3.99 USD, 2.4GHz, 1,500 $.": "ein 1,5 to 2,5 km, 3,99 USD, 2,4GHz, 1.500 $.",
    "to 3.10 before version 1.100, 1.5 cats": "to 3.10 before Version 1.100, 1,5 Katzen",
    "We go at 2∶35 pm and 11:46 am.": "Wir gehen um 2∶35 pm und 11:46 am.",
    "a <b>$</b>1,500 plan, 12 yards": "ein <b>$</b>1.500 Plan, 12 Yards",
    # Marks
    "well we go, well today etc .": "wir gehen, heute usw.",
    "We go,, today": "Wir gehen,, heute",
    "ـ": "ـ",
    # Quotations
    "He said “yes” today.": "Er sagte „ja“ heute.",
    'He said: "We go".': 'Er sagte: "Wir gehen".',
    "“He said ‘yes’ today.": "„Er sagte „ja“ heute.",
    "The “.” is a 'plan: %s'.": "Die „.“ ist ein 'Plan: %s'.",
    "‘The house’": "„Die Haus“",
    "He said “Error: %s”": "Er sagte „Error: %s“",
    "Save 'apt-get save' [plan] {a|b}": "Retten 'apt-get save' [Plan] {a|b}",
    "“He said ‘yes’ today”": "„Er sagte ‚ja‘ heute“",
    # Case, keys, names and endings
    "OK": "In Ordnung",
    "THE HOUSE IS OK": "DIE HAUS IST IN ORDNUNG",
    "St&op the war": "St&oppe die Krieg",
    "C_lose": "Sch_ließen",
    "The max_size is_valid": "Die max_size is_valid",
    "He said Kowalczyk is here": "Er sagte Kowalczyk, ist hier",
    "Read (C) index.html.": "Lies (C) index.html.",
    "Save && &close": "Retten && s&chließen",
    "Max is the HTML": "Max ist die HTML-Dokument",
    "Title:": "Titel:",
    "Title…": "Titel…",
    "The source,": "Die Quelle,",
    "The ScreenSaver and Andersen": "Die ScreenSaver und Andersen",
}


@pytest.mark.parametrize("source", CASES, ids=lambda source: ascii(source[:40]))
def test_case(german, source):
    assert german.translate([source]) == [CASES[source]]


@pytest.mark.parametrize(
    "source, target",
    [
        ("the +23 77 2272 2731 name", "Name +23 77 2272 2731 die"),
        ("the 기생충 가족 book", "Buch 기생충 가족 die"),
        ("Moved: %s -> %s", "Verschoben: %s -> %s"),
        ("click Ctrl + Alt + the book", "Ctrl klicken + Alt + Buch die"),
        ("he said “the book” today", "heute „Buch die“ sagte er"),
        ("a (final “flight”) plan", "Plan („Flug“ letzte) ein"),
        ("{start}click here{end} today", "heute {start}hier klicken{end}"),
        ("the book™ is", "ist Buch™ die"),
    ],
)
def test_reordering_parts_nothing(reversing, source, target):
    assert reversing.translate([source]) == [target]


@pytest.mark.parametrize(
    "languages, words, source, target",
    [
        ("de en", {"ist": "is", "groß": "big"}, "IST GROSS", "IS BIG"),
        ("de en", {"an": "on"}, "+49 301 234 567 an 1.234,5", "+49 301 234 567 on 1,234.5"),
        ("tr en", {"ışık": "light", "için": "for"}, "IŞIK İÇİN", "LIGHT FOR"),
        ("en tr", {"book": "kitap", "for": "için"}, "BOOK", "KİTAP"),
        ("en tr", {"book": "kitap", "for": "için"}, "For book", "İçin kitap"),
        ("hi en", {"ने": "", "कहा": "said", "।": "."}, "WHO ने कहा।", "WHO said."),
        ("en fr", {"yes": "oui", "?": "?"}, "“yes” 1,500?", "«\xa0oui\xa0» 1\u202f500 ?"),
        ("fr en", {"?": "?"}, "Paris ?", "Paris?"),
        ("zh en", {"病毒": "virus", "万": "million", "。": "."}, "300万病毒。", "3 million virus."),
        ("en zh", {"million": "万", "cases": "病例"}, "2.5 million cases", "250万病例"),
        ("en zh", {"to": "至"}, "3-5 million, $3 to $5 million", "300万-500万, $300万至$500万"),
        ("en zh", {"dollars": "元"}, "25 thousand dollars", "2.5万美元"),
        (
            "ja en",
            {"と": "or"},
            "１億２０００万と5千万と3万5000",
            "120 million or 50 million or 35,000",
        ),
        ("ko en", {"원": "won"}, "1억 2000만 원", "120 million won"),
        ("zh en", {"到": "to", "万": "million"}, "3到5万，100多万", "30,000 to 50,000, 1 million+"),
        ("zh en", {"公里": "miles"}, "１２．５公里（Zork）。", "12.5 kilometers (Zork)."),
        ("ja en", {"年": "", "1": "", "月": "January", "日": ""}, "2020年1月5日", "2020 January 5"),
        ("zh en", {"2": "", "月": "March", "日": ""}, "2月28日", "February 28"),
        ("ru en", {"млн": "billion", "рублей": "dollars"}, "2,5 млн рублей", "2.5 million rubles"),
        ("en ru", {"miles": "км"}, "21 miles, 3 miles, 5 miles", "21 миля, 3 мили, 5 миль"),
        ("en ru", {"of": "", "project": "Проект"}, "Zork of project", "Zork Проект"),
        ("en ru", {"version": "версия", "project": "Проект"}, "version project", "версия проект"),
        ("en ru", {"the": "эта", "zork": "zork"}, "the Zork", "эта Zork"),
        ("en de", {"MAX": "MAX", "size": "Größe"}, "Max size", "Max Größe"),
        ("ar en", {"بيت": "house"}, "١٢٫٥ بيت", "12.5 house"),
        ("tr en", {"ve": "and"}, "%2,5 ve 1.500'den", "%2.5 and 1,500'den"),
        ("de en", {"an": "on"}, "0171/123 456 an 3,5-Zoll", "0171/123 456 on 3.5-Zoll"),
        ("hi en", {"कोविड-19": "COVID-19"}, "कोविड-19", "COVID-19"),
        ("en sw", {"house": "nyumba"}, "house's", "nyumba's"),
        ("ja en", {"開く": "open"}, "開く(_O)...", "_Open..."),
        ("en ja", {"add": "に追加します"}, "Zork _add", "Zorkに追加します(_A)"),
        ("en ja", {"a": "点", ".": "。"}, "a “.”.", "点「.」。"),
        ("km en", {"ឆ្នាំ": "year"}, "ឆ្នាំ២០២០", "Year 2020"),
        ("en ja", {"open": "開く", "file": "ファイル"}, "_Open file...", "開くファイル(_O)..."),
        ("en ja", {"open": "開く", ".": "。"}, "Open “%s”.", "開く「%s」。"),
        ("ja en", {"を": "", "開く": "open"}, "%sを開く", "%s open"),
        ("de en", {"nicht": "don &apos; t"}, "nicht", "don't"),  # from a corpus that came tokenised
        ("en ru", {"new": "Новый", "style": "СТИЛЬ"}, "New new style", "Новый новый стиль"),
        ("sw en", {"ng&apos;ombe": "cow"}, "Ng'ombe", "Cow"),
    ],
)
def test_other_languages(tmp_path, languages, words, source, target):
    system = dictionary_system(tmp_path / "system", *languages.split(), words)
    assert system.translate([source]) == [target]


def test_a_term_is_a_word_of_its_own(german, tmp_path):
    (tmp_path / "terms.tsv").write_text("house\tVilla\n")
    system = Translator(german.folder, glossaries=[TextFile(tmp_path / "terms.tsv")])
    system.engine = german.engine
    assert system.translate(["The house's roof"]) == ["Die Villa ist Dach"]


def test_a_line_never_vanishes(german):
    system = Translator(german.folder)
    system.engine = WordForWord(lambda pairs: [(0, ".")])
    assert system.translate(["The ﬁnal Zork"]) == ["The ﬁnal Zork"]


COPIED = [
    *"zork Zork ZORK zOrK McZork ﬁzz cafe\u0301z zork-blap o'zork".split(),
    *"Ёжик λόγος 서울 北京 ภาษา שלום".split(),
    *"नमस्ते :-( ;-) :D <3 ^_^ -> => :: ++ 😀 👩\u200d💻 ™ zork™ H₂O x² #zork @zork $zork".split(),
    *"%s %1$s {zork} zork() a[0] a_b a=b /a/b.c ~/z --zork *.z a@b.org http://a.org/?b=c".split(),
    *"5'11 v2.4 1.2.3 10:30 +5 -7 3/4 $5 5€ 2023-01-05 (zork) [zork] zork, zork! zork?".split(),
]


def mixtures(seed):
    rng = random.Random(seed)
    for _ in range(1500):
        yield rng.choices(COPIED, k=rng.randint(1, 7)), rng


def test_a_copied_line_keeps_its_bytes(german):
    gaps = [" "] * 8 + ["  ", "\xa0", "\t"]
    lines = ["".join(word + rng.choice(gaps) for word in words) for words, rng in mixtures(1)]
    assert [(a, b) for a, b in zip(lines, german.translate(lines)) if a != b] == []


def test_what_is_copied_keeps_its_bytes_among_translated_words(german):
    for words, rng in mixtures(2):
        run = " ".join(words)
        [output] = german.translate([f"the {rng.choice(['book', 'plan,'])} {run} and we"])
        assert f" {run} " in output


def test_marks_pair_and_items_stay_whatever_the_engine_does(german):
    system, rng = Translator(german.folder), random.Random(3)
    system.engine = careless(1)
    for _ in range(300):
        words = [*rng.choices(list(WORDS)[:20], k=6), "save()", "1,500"]
        rng.shuffle(words)
        a, b, c, d = sorted(rng.choices(range(len(words)), k=4))
        words[b] = "(" + words[b]
        words[c] += ")"
        words[a] = "“" + words[a]
        words[d] += "”"
        [output] = system.translate([" ".join(words)])
        assert output.count("save()") == output.count("1.500") == 1, output
        marks = "".join(re.findall('[„“”"()]', output.replace("save()", "")))
        assert marks == "„()“", (words, output)


@pytest.mark.parametrize("case", ["true", "lower", "keep"])
def test_any_characters_are_taken(tmp_path, case):
    system, rng = (
        dictionary_system(tmp_path / "system", "en", "zh", WORDS, case=case),
        random.Random(4),
    )
    system.engine = careless(2)
    parts = [*COPIED, *"     ـ\u200d\xad（．万٫“'", "2.5", "million", "feet", "(_O)", "a=cHOUSE"]
    for _ in range(500):
        drawn = [*rng.choices(parts, k=rng.randint(1, 6)), chr(rng.randrange(32, 0x3000))]
        text = "".join(rng.sample(drawn, len(drawn)))
        [output] = system.translate([text], split=rng.random() < 0.5)
        assert "\ufffc" not in output and (output.strip() or not any(map(str.isalnum, text))), text
