"""XLIFF as translators' tools write it, and TBX."""

import pytest

from mtpipe.documents.importing import Importer
from mtpipe.documents.matches import Match
from mtpipe.documents.registry import open_document
from mtpipe.documents.segments import text_of
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.files import TextFile
from mtpipe.system.drafts import Request
from tests.system.toy import backwards, translator, write_system

MACHINE = 'state="needs-review-translation" state-qualifier="mt-suggestion"'
TOOLS = (
    'xmlns:sdl="http://sdl.com/FileTypes/SdlXliff/1.0" xmlns:mq="MQXliff" '
    'xmlns:m="http://www.memsource.com/mxlf/2.0"'
)
FILE = f'<xliff {TOOLS}><file source-language="de" target-language="en">%s</file></xliff>'


def opened(text):
    return open_document(TextFile("f"), text.encode(), "xliff", ("de", "en"), FillSettings())


def copied(text, *matches):
    document = opened(text)
    return document.render_marked(document.segments, matches).decode()


def imported(path, text, *languages):
    path.write_text(text, "utf-8")
    return list(Importer(languages, ImportSettings()).rows([TextFile(path)]))


@pytest.fixture(scope="module")
def translate(tmp_path_factory):
    made = translator(write_system(tmp_path_factory.mktemp("toy") / "system"), backwards())

    def translate(text):
        document = opened(text)
        results = made.results(map(Request, document.segments))
        return document.render([result.segment for result in results]).decode()

    return translate


def test_all_else_keeps_its_spelling():
    source = "a &amp; <x:g  id='>' >b</x:g ><x:x id = '2' /><!-- <c> -->&e;"
    file = f"""<?xml version='1.0'?>
<!DOCTYPE xliff [<!ENTITY e "<b/>]>"> <!-- it's <a> -->]>
<x:xliff xmlns:x='urn:x'><?pi <a>?><x:file target-language='en' >
\t<x:note><![CDATA[<a>]]>&#228;&quot;</x:note><x:note></x:note>
\t<x:trans-unit>
\t\t<x:source>{source}</x:source>%s
\t</x:trans-unit>
\t<x:trans-unit><x:source>b</x:source><x:target state='%s</x:trans-unit>
</x:file></x:xliff>"""
    assert copied(file % ("", "new' />")) == file % (
        f"\n\t\t<x:target {MACHINE}>{source}</x:target>",
        'needs-review-translation\' state-qualifier="mt-suggestion">b</x:target>',
    )


def test_line_ends_stay_even_if_they_are_mixed():
    unit = "\r\n<trans-unit>\r\n<source>a\r\nb</source>%s\r\n<note>c\nd</note></trans-unit>"
    assert copied(FILE % unit % "") == FILE % unit % f"\r\n<target {MACHINE}>a\r\nb</target>"


def test_angular_plurals_keep_their_frame(translate):
    source = '{N, plural, =1 {ein Hund} other {<x id="I"/> Hunde}}'
    output = translate(FILE % f"<trans-unit><source>{source}</source></trans-unit>")
    assert '>{N, plural, =1 {dog a} other {dogs <x id="I"/>}}</target>' in output.replace(
        "Dogs", "dogs"
    )


@pytest.mark.parametrize(
    "file, ids",
    [
        ("<xliff><file><trans-unit>%s</trans-unit></file></xliff>", ["I", "I", "I", "I"]),
        ("<xliff><unit><segment>%s</segment></unit></xliff>", ["I", "I-2", "I-3", "I-4"]),
    ],
)
def test_a_copied_plural_branch_has_its_codes(file, ids):
    def target(source):
        data = (file % f"<source>{source}</source>").encode()
        document = open_document(TextFile("f"), data, "xliff", ("en", "ru"), FillSettings())
        return document.render(document.segments).decode().partition("<target")[2]

    branches = zip(("one", "few", "many", "other"), ids)
    wanted = " ".join(f'{name} {{<ph id="{own}"/> dogs}}' for name, own in branches)
    assert wanted in target('{N, plural, one {a dog} other {<ph id="I"/> dogs}}')
    crossed = '{N, plural, one {<g id="1">a dog} other {#</g> dogs}}'
    assert crossed in target(crossed)


def test_annotations_protect_words_across_segments(translate):
    sources = ['der Hund <sm id="m" translate="no"/>ein Hund', 'rote Katze<em startRef="m"/> Hund']
    segments = "".join(f"<segment><source>{own}</source></segment>" for own in sources)
    file = f"<xliff><unit>{segments}</unit></xliff>"
    assert [text_of(own).split() for own in opened(file).segments] == [["der", "Hund"], ["Hund"]]
    assert translate(file).count("ein Hund") == translate(file).count("rote Katze") == 2


def test_codes_that_cannot_be_reordered_are_not(translate):
    codes = '<ph id="1" canReorder="firstNo"/>%s<pc id="2" canReorder="no">%s</pc>'
    source = codes % (" der Hund ", "ein Hund")
    output = translate(f"<xliff><unit><segment><source>{source}</source></segment></unit></xliff>")
    assert f"<target>{codes % (' dog the ', 'dog a')}</target>" in output


def trados(targets, records):
    def marks(texts):
        return " ".join(f'<mrk mtype="seg" mid="{n}">{t}</mrk>' for n, t in enumerate(texts))

    target = f"<target{targets[0]}>{marks(targets[1:])}</target>" if targets else ""
    listed = "".join(f'<sdl:seg id="{n}"{own}/>' for n, own in enumerate(records))
    return FILE % (
        f"<trans-unit><source>a b c</source><seg-source>{marks('abc')}</seg-source>{target}"
        f"<sdl:seg-defs>{listed}</sdl:seg-defs></trans-unit>"
    )


def test_only_confirmed_work_is_imported(tmp_path):
    records = [f' conf="{own}"' for own in ("Draft", "Translated", "RejectedTranslation")]
    assert imported(tmp_path / "a.sdlxliff", trados(["", *"ABC"], records)) == [("b", "B")]
    states = ['mq:status="Rejected"', 'mq:status="Proofread"', 'm:confirmed="0"', 'm:confirmed="1"']
    unit = "<trans-unit {1}><source>{0}</source><target>T</target></trans-unit>"
    units = "".join(map(unit.format, "abcd", states))
    assert imported(tmp_path / "a.xlf", FILE % units) == [("b", "T"), ("d", "T")]


@pytest.mark.parametrize("targets", [[], ["", "", "", ""], ["", "a", "", ""]])
def test_trados_gets_drafts_and_keeps_its_locks(targets):
    lock, system = ' locked="true"', 'origin-system="mtpipe"'
    records = [
        f' conf="Draft" origin="mt" {system}',
        lock,
        f' conf="Draft" origin="tm" {system} percent="80"',
    ]
    output = copied(trados(targets, ["", lock, ""]), None, Match("x", "y", 80))
    assert output == trados([f" {MACHINE}", "a", "", "c"], records)


@pytest.mark.parametrize("lock", ['mq:locked="locked"', 'm:locked="true"'])
def test_locked_units_are_left(lock):
    assert not opened(FILE % f"<trans-unit {lock}><source>a</source></trans-unit>").segments


def test_matches_are_marked_apart():
    matches = Match("a", "A", 100), Match("a <", "B", 80), None
    unit = "<trans-unit><source>a</source>%s</trans-unit>"
    assert copied(FILE % (unit % "" * 3), *matches) == FILE % (unit * 3) % (
        '<target state="translated" state-qualifier="exact-match">a</target>',
        '<target state="needs-review-translation" state-qualifier="fuzzy-match">a</target>'
        '<alt-trans match-quality="80%"><source>a &lt;</source><target>B</target></alt-trans>',
        f"<target {MACHINE}>a</target>",
    )
    segments = "<segment><source>a</source></segment>" * 3
    output = copied(f"<xliff><unit>{segments}</unit></xliff>", *matches)
    assert [own.split(">")[0] for own in output.split("<segment ")[1:]] == [
        'state="translated" subState="mtpipe:exact-match"',
        'state="initial" subState="mtpipe:fuzzy-match-80"',
        'state="initial" subState="mtpipe:needs-review"',
    ]


NOTE = '<termNote type="administrativeStatus">{}Term-admn-sts</termNote>'
TBX = {
    "2": ("martif", "termEntry", "langSet", "<tig><term>{}</term>{}</tig>", NOTE),
    "2, nested": (
        "martif", "termEntry", "langSet", "<ntig><termGrp><term>{}</term>{}</termGrp></ntig>", NOTE
    ),
    "3": ("tbx", "conceptEntry", "langSec", "<termSec><term>{}</term>{}</termSec>", NOTE),
    "3, with tags": (
        "tbx", "conceptEntry", "langSec", "<termSec><term>{}</term>{}</termSec>",
        '<administrativeStatus xmlns="urn:min">{}Term-admn-sts</administrativeStatus>',
    ),
}  # fmt: skip


@pytest.mark.parametrize("version", TBX)
def test_tbx_pairs_each_term_with_the_best_translation(tmp_path, version):
    root, entry, section, term, note = TBX[version]
    concepts = [
        {
            "en-GB": [("cur", "deprecated"), ("dog", "admitted"), ("<hi>hound</hi>", "preferred")],
            "fr": [("chien", "")],
            "de": [("Hund", ""), ("Köter", "superseded")],
        },
        {"de": [("Katze", "")], "en": [("puss", "deprecated")]},
        {"de": [("Maus", "")], "fr": [("souris", "")]},
    ]
    body = ""
    for concept in concepts:
        body += f"<{entry}><descrip type='definition'>no</descrip>"
        for code, terms in concept.items():
            listed = "".join(term.format(text, own and note.format(own)) for text, own in terms)
            body += f'<{section} xml:lang="{code}">{listed}</{section}>'
        body += f"</{entry}>"
    path, file = tmp_path / "a.tbx", f"<{root}><text><body>{body}</body></text></{root}>"
    assert imported(path, file, "de", "en") == [("Hund", "hound"), ("Köter", "hound")]
    assert [row[1] for row in imported(path, file, "en", "de")] == ["Hund"] * 3 + ["Katze"]
