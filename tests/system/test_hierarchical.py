"""What users do with a system, when its phrases have gaps."""

import pytest

from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.translations import Wanted
from mtpipe.errors import UserError
from mtpipe.report.explainer import Explainer
from mtpipe.report.terminal import describe
from mtpipe.system.translator import Translator
from tests.decoder.test_matching import GLUE
from tests.support import run
from tests.system.toy import write_system

RULES = """\
hat [X][X] gesehen [X] ||| has seen [X][X] [X] ||| 0.9 ||| 0-0 1-2 2-1
hat [X][X] gesehen [X] ||| saw [X][X] [X] ||| 0.3 ||| 1-1 2-0
[X][X] des [X][X] [X] ||| the [X][X] of [X][X] [X] ||| 0.1 ||| 0-1 1-2 2-3
[X][X] des [X][X] [X] ||| [X][X] own [X][X] [X] ||| 0.8 ||| 0-2 1-1 2-0
rote [X][X] [X] ||| red [X][X] [X] ||| 0.9 ||| 0-0 1-1
"""
INI = """\
[search-algorithm]
3
[mapping]
0 T 0
1 T 1
2 T 2
[feature]
PhraseDictionaryMemory name=T num-features=1 path=table
PhraseDictionaryMemory name=R num-features=1 path=rules
PhraseDictionaryMemory name=G num-features=1 path=glue
KENLM name=L path=lm
[weight]
T= 1
R= 1
G= 0
L= 0
"""


def write_hierarchical(folder):
    write_system(folder)
    for name, text in {"rules": RULES, "glue": GLUE, "moses.ini": INI}.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def system(tmp_path):
    return write_hierarchical(tmp_path / "system")


def test_tags_and_placeholders_move_with_their_gap(system):
    lines = ["Der Hund hat <b>rote Katze</b> gesehen.", "Der Hund hat {name} gesehen."]
    assert Translator(system).translate(lines) == [
        "The dog has seen <b>red cat</b>.",
        "The dog has seen {name}.",
    ]


def test_a_term_fills_a_gap_and_is_never_a_rules_own_word(system, tmp_path):
    (tmp_path / "terms.tsv").write_text("Katze\tmoggy\nrote\tscarlet\n")
    text = "Der Hund hat Katze gesehen.\nDer rote Hund.\n"
    found = run("mt-translate", system, "--glossary", tmp_path / "terms.tsv", stdin=text).stdout
    assert found == "The dog has seen moggy.\nThe scarlet dog.\n"


def test_a_taught_phrase_fills_a_gap(system):
    translator = Translator(system)
    translator.learn([("Der Wombat läuft.", "The marsupial runs.")])
    assert translator.translate(["Der Hund hat Wombat gesehen."]) == ["The dog has seen marsupial."]


def test_rules_apply_after_a_typed_prefix(system):
    completed = Translator(system).complete("Der Hund hat Katze gesehen.", "A dog")
    assert completed == "A dog has seen cat."


def test_compiling_changes_nothing_and_damage_is_named(system, tmp_path):
    run("mt-compile", system / "moses.ini", tmp_path / "once")
    run("mt-compile", tmp_path / "once/moses.ini", tmp_path / "twice")
    lists = [
        Decoder.load(folder / "moses.ini").translations(b"hat Hund des Katze gesehen\n", Wanted(9))
        for folder in (system, tmp_path / "twice")
    ]
    assert lists[0][0][:2] == lists[1][0][:2] and lists[0][0].texts[0] == b"has seen cat own dog"
    table = tmp_path / "twice/phrase-table.2.bin"
    table.write_bytes(table.read_bytes().replace(b"seen", b"soon"))
    with pytest.raises(UserError, match=r"phrase-table\.2\.bin.*damaged"):
        Decoder.load(tmp_path / "twice/moses.ini")


def test_the_terminal_draws_the_tree(system):
    [line] = Explainer(system, 1).explain(["Der Hund hat rote Katze des Quark gesehen."])
    [rows] = [table for table in "\n".join(describe(line)).split("\n\n") if "Chosen" in table]
    header, *rows = rows.splitlines()
    at = header.index("Chosen")
    assert [(row[2:at].rstrip(), row[at:].split(" (")[0]) for row in rows][2:-1] == [
        ("hat [1] gesehen", "has seen [1]"),
        ("└─ [1] des [2]", "[2] own [1]"),
        ("   ├2 Quark (unknown)", "Quark"),
        ("   └1 rote [1]", "red [1]"),
        ("      └─ Katze", "cat"),
    ]
