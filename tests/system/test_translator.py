import random
import re
import subprocess
import sys
import time

import pytest

import mtpipe
from mtpipe.files import TextFile
from tests.support import ENVIRONMENT
from tests.system.toy import backwards, careless, translator, write_system


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    return write_system(tmp_path_factory.mktemp("toy") / "system")


@pytest.fixture(scope="module")
def plain(system):
    return translator(system)


def given(folder, text, name="terms.tsv"):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return [TextFile(folder / name)]


@pytest.mark.parametrize(
    "source, target",
    [
        ("Der Hund läuft.", "The dog runs."),
        ("der Hund läuft", "the dog runs"),
        ("DER HUND SIEHT DIE STRAßE %s www.a.org", "THE DOG SEES DIE STREET %s www.a.org"),
        ("Der Hund läuft NICHT.", "The dog runs NOT."),
        ("Der Rote Hund Läuft Mit Katze", "The Red Dog Runs With Cat"),
        ("Der Rote Hund mit Katze Läuft", "The Red Dog with Cat Runs"),
        ("Der Titel", "The title"),
        ("Cafe\u0301 und Hu\xadnd", "Café and dog"),
        ("  Hund\n\nder Hund\n", "  Dog\n\nthe dog\n"),
        ("6.1. Der Hund", "6.1. The dog"),
        ("Ein Hund|%d Hunde", "A dog|%d dogs"),
        ("Hund %dpx {0}-{1} 100%% (%s) %s-Hund", "Dog %dpx {0}-{1} 100%% (%s) %s-dog"),
        (r"C++ und der_Hund in C:\der /der/Hund", r"C++ and der_Hund in C:\der /der/Hund"),
        ("Der **rote** [Hund] &läuft", "The **red** [dog] &runs"),
        ("Der <s> und <unk> ||| &amp; \ufffc \u01c2", "The <s> and <unk> ||| &amp; \ufffc \u01c2"),
        ("Quux", "Quux"),
        ("Hund mit ../Hund und ~/der.", "Dog with ../Hund and ~/der."),
        (
            "Der a.org/Hund?q=%s, a=Hund. der /ein/Hund. der",
            "The a.org/Hund?q=%s, a=Hund. the /ein/Hund. the",
        ),
        ("ein|der und Hund|Katze", "ein|der and dog|Cat"),
        ("2 Hunde", "2 dogs"),
        ("der 90er mit 2 Hunde", "the 1990s with 2 dogs"),
        ("der 16. Hund mit 12 h 30", "the sixteenth dog with 12 h 30"),
        ("Artikel 7", "Article 7"),
        ("Hund 10 : 30 und 1\xa0000,5", "Dog 10 : 30 and 1,000.5"),
        ("Der <b>eben</b> Hund", "The <b>dog</b>"),
        ("1 + 2", "1 + 2"),
        ("1. Der Hund\n(a) Der Hund\n♪ Der Hund", "1. The dog\n(a) The dog\n♪ The dog"),
        (r"Hund\nKatze in C:\der\nicht", r"Dog\nCat in C:\der\nicht"),
        ("Katze&nbsp;Hund && `der Hund` mit *.der", "Cat&nbsp;dog && `der Hund` with *.der"),
        ("Hund :der $(der) { $der } %<der>s", "Dog :der $(der) { $der } %<der>s"),
        ("Hund {0,number,der} %#@der@ <!-- der -->", "Dog {0,number,der} %#@der@ <!-- der -->"),
        ("{n, plural, der {Hund} ein {# Hunde}}", "{n, plural, der {Dog} ein {# dogs}}"),
        ("", ""),
    ],
)
def test_what_follows_the_source(plain, source, target):
    assert plain.translate([source]) == [target]


@pytest.mark.parametrize(
    "source, target",
    [
        ("der <b>rote Hund</b> läuft", "runs <b>dog red</b> the"),
        ("<i>der <b>rote</b> Hund</i> <u>läuft</u>", "<u>runs</u> <i>dog <b>red</b> the</i>"),
        ("<p>der Hund<br>ein <b>H</b>und</p>", "<p>dog the<br><b>dog</b> a</p>"),
        ("der \x1b[1m\x1b[31mrote\x1b[0m Hund läuft", "runs dog \x1b[1m\x1b[31mred\x1b[0m the"),
        ("\x1b[2Kder Hund", "\x1b[2Kdog the"),
        ("der [rote Hund](der/Hund.md) ![ein](a.png)", "![a](a.png) [dog red](der/Hund.md) the"),
        ("der <0>rote</0> <a %(x)s>Hund</a>", "<a %(x)s>dog</a> <0>red</0> the"),
        ("der Hund mit 3,5 % und 7%", "7% and 3.5 % with dog the"),
        ("%s und {a} sieht {b} %d", "%s {b} sees {a} and %d"),
    ],
)
def test_tags_follow_their_words(system, source, target):
    assert translator(system, backwards()).translate([source]) == [target]


def test_items_come_out_once_and_tags_balanced_whatever_the_engine_does(system, tmp_path):
    items = ["%s", "%d", "{x}", "%(n)s", "http://a.org/b", "me@a.org", "1.2.3", "77", "10:30"]
    glossaries = given(tmp_path, "rote Katze\tRed Panda\n")
    made, rng = translator(system, careless(1), glossaries=glossaries), random.Random(2)
    for _ in range(300):
        chosen = rng.sample(items, 3)
        words = [*chosen, "rote Katze", *rng.choices(["der", "Hund", ".", ",", "Zork"], k=5)]
        rng.shuffle(words)
        a, b, c, d, e, f = sorted(rng.choices(range(len(words) + 1), k=6))
        for at, tag in zip([f, e, d, c, b, a], ["</u>", "<u>", "</i>", "</b>", "<b>", "<i>"]):
            words.insert(at, tag)
        source = " ".join(words)
        [output] = made.translate([source], split=rng.random() < 0.5)
        assert [output.count(item) for item in [*chosen, "Red Panda"]] == [1] * 4, (source, output)
        assert re.findall("%[sd]", output) == re.findall("%[sd]", source)
        tags = "".join(re.findall("<.*?>", output))
        assert tags in ("<i><b></b></i><u></u>", "<u></u><i><b></b></i>"), (source, output)


def test_any_text_is_taken(plain):
    rng = random.Random(3)
    parts = [*"<>/[]*_`&|%{}$#-.,'\"\n \xa0\u0301\ufffc\x01\x1c1aZ。", "<b>", "</b>", "Hund", "%s"]
    texts = ["".join(rng.choices(parts, k=rng.randint(1, 14))) for _ in range(3000)]
    for split in (False, True):
        for text, output in zip(texts, plain.translate(texts, split), strict=True):
            assert [output.count(s) for s in ("\n", "<b>")] == [
                text.count(s) for s in ("\n", "<b>")
            ]


@pytest.mark.parametrize(
    "unit", [".", ". ", "der Hund ", "<b>Hund</b> ", "<b>", "%s ", "7 a", "a_", "](", "}  "]
)
def test_long_lines_take_linear_time(plain, unit):
    start = time.process_time()
    [output] = plain.translate(["Hund " + unit * 4000 + " 4711"])
    assert output.endswith("4711") and time.process_time() - start < 5


@pytest.mark.parametrize(
    "saved",
    [
        "Hund\thound\ta note\nrote Hund\tfox\nIT\tICT\tanother\n",
        "Hund\thound\nHunde\t3\nrote Hund\tfox\nIT\tICT\n",  # with a count of --unknown-words
        "Translation\tTerm\nhound\tHund\nfox\trote Hund\nICT\tIT\n",
        "\ufeffde\ten\r\nHund\thound\r\n\r\nrote Hund\tfox\r\nIT\tICT",
        "English\tGerman\r\nhound\tHund\r\nfox\trote Hund\r\nICT\tIT\r\n".encode("utf-16"),
    ],
)
def test_glossary(system, tmp_path, saved):
    made = translator(system, glossaries=given(tmp_path, saved))
    pairs = {
        "Hund und Hunde, der <b>rote Hund</b>": "Hound and hound, the <b>fox</b>",
        "DER HUND": "THE HOUND",
        "ein hund und it und IT": "a hound and it and ICT",
        "ein www.Hund.org und Hund.txt": "a www.Hund.org and Hund.txt",
    }
    assert made.translate(pairs) == list(pairs.values())


def test_memory_comes_first(system, tmp_path):
    memory = given(
        tmp_path, "de;en\nDer Hund läuft.;Off he goes!\n2 <b>Hunde</b>;a pair\n", "m.csv"
    )
    made = translator(system, memories=memory, glossaries=given(tmp_path, "Hund\thound\n"))
    texts = [" Der  Hund läuft.", "2 <b>Hunde</b>", "Ein Hund. <i>Der Hund läuft.</i> Katze."]
    assert made.translate(texts, split=True) == [
        " Off he goes!",
        "a pair",
        "A hound. <i>Off he goes!</i> Cat.",
    ]


def test_a_memory_keeps_its_spacing_but_adds_no_line(system, tmp_path):
    made = translator(system, memories=given(tmp_path, 'de,en\nder Hund,"le\nchien\xa0!"', "m.csv"))
    assert made.translate(["der Hund", "der\nHund\n"]) == ["le chien\xa0!", "le\nchien\xa0!\n"]


def test_a_lower_cased_system_keeps_the_capitals_of_names(tmp_path):
    made = translator(write_system(tmp_path / "system", case="lower"))
    assert made.translate(["Der McZork läuft mit %S."]) == ["The McZork runs with %S."]


def test_python_interface(system, tmp_path):
    [terms] = given(tmp_path, 'Hund\tC:\\ "hound" |\\\n')
    loaded = mtpipe.load(system, glossary=terms.path, threads=2)
    texts = ["Der <b>Katze</b> gesehen.", "", "ein Hund läuft", "2 Katze"] * 500
    expected = ["The seen <b>cat</b>.", "", 'a C:\\ "hound" |\\ runs', "2 cat"] * 500
    assert loaded.translate(texts) == expected
    with pytest.raises(TypeError):
        loaded.translate("Hund")
    with pytest.raises(TypeError, match=r"texts\[1\] is float"):
        loaded.translate(["a", float("nan"), "b"])


def test_n_best(tmp_path):
    system = write_system(tmp_path / "system")
    with open(system / "table", "a") as table:
        table.write("Hund ||| hound ||| 0.1 ||| 0-0\n")
    [found, empty] = mtpipe.load(system, threads=1).n_best(["Der <b>Hund</b>.\nHund", ""], 3)
    assert [text for text, _ in found][0] == "The <b>dog</b>.\nDog" and len(found) == 3
    assert {text for text, _ in found[1:]} == {"The <b>hound</b>.\nDog", "The <b>dog</b>.\nHound"}
    assert found[0].score > found[1].score and empty == [("", 0)]


def test_importing_the_package_loads_nothing():
    script = "import sys, mtpipe; print([name for name in sys.modules if 'mtpipe.' in name])"
    assert subprocess.check_output([sys.executable, "-c", script], env=ENVIRONMENT) == b"[]\n"
