"""Programs' resource files, translated word for word."""

import codecs
import json
import random
import re
from contextlib import suppress

import javaproperties
import openstep_plist
import pytest
import yaml

from mtpipe.documents.importing import Importer
from mtpipe.documents.registry import open_document
from mtpipe.documents.settings import FillSettings, ImportSettings
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.system.batch import requests_of
from tests.system.toy import WORDS, WordForWord, careless, translator, write_system


def opened(format, data, source="de", target="en", name="f", **given):
    return open_document(TextFile(name), data, format, (source, target), FillSettings(**given))


@pytest.fixture(scope="module")
def translate(tmp_path_factory):
    made = translator(write_system(tmp_path_factory.mktemp("toy") / "system"))
    plain = made.engine

    def translate(format, data, target="en", engine=plain):
        made.engine = engine
        saved = data if isinstance(data, bytes) else data.encode()
        document = opened(format, saved, target=target, name="de.x")
        results = made.results(requests_of(document, format, FillSettings()))
        output = document.render([result.segment for result in results])
        return output if isinstance(data, bytes) else output.decode()

    return translate


def resources(*lines):
    return "<resources>\n" + "".join(f"  {line}\n" for line in lines) + "</resources>\n"


# Each «a→b» is a in the source and b in the translation.
SAMPLES = {
    "json": """{ // Hund
  "Hund" :  "«Der \\u0048und\\nläuft→The dog\\nruns»", "n": 1.50, "on": true, "no": null,
  "list": ["«Hund→Dog»", {"a": "{{Hund}} «sieht→sees» $t(Hund, {\\"n\\": 2})"}],
  "same": "\\u005aork\\/", "half": "Hund \\ud83d", "_comment": "Hund",
  "left": "Hund", // do not translate
  "chrome": {"message": "«Katze $Hund$→Cat $Hund$»", "description": "Hund"},
}
""",
    "arb": """{
  "@@locale": "«de→en»",
  "a": "{n, plural, =0{«Hund→Dog»} other{{n} «Hunde→dogs»}}",
  "@a": {"description": "Hund", "placeholders": {"n": {"example": "Hund"}}},
  "b": "Hund",
  "@b": {"description": "Do not translate."}
}
""",
    "yaml": """# Hund
«de→en»:
  Hund: &a «Der Hund→The dog»  # Hund
  again: *a
  quoted: ['«Hund→Dog»', "«Katze\\tläuft→Cat\\truns»", «Preis Hund→"Price, dog"», 3, yes]
  symbol: :Hund
  # Do not translate
  left: Hund
  part: «Hund %{Hund}→Dog %{Hund}» # Do not translate the name
  binary: !!binary Hund
  literal: |- # Hund
    «Der Hund→The dog»

      «läuft→runs»
  folded: >
    «Der Hund
    läuft→The dog runs»

    «Katze→Cat»

  date:
    order: [Hund]
  number: {format: {round_mode: Hund}}
""",
    "android": '<?xml version="1.0"?>\n<!DOCTYPE resources [<!ENTITY Hund "<b/>">]>\n'
    + resources(
        "<!-- <string>Hund</string> -->",
        "<string name='a>b' >\n   «Der   <b>Hund</b>\\nläuft→The <b>dog</b>\\nruns»\n  </string>",
        '<string name="b">«Hund→Dog» <xliff:g xmlns:xliff="x" id="n">Hund %1$s</xliff:g></string>',
        '<string name="c">"«Hund→Dog» &amp; &Hund; \\"«Katze→cat»\\" "</string>',
        '<string name="d"><![CDATA[<b>«Hund→Dog»</b>]]></string>',
        '<string name="e" translatable="false">Hund</string>',
        '<string name="f">@string/Hund</string><string name="g"/><color name="h">Hund</color>',
        '<string-array name="i"><item>«Hund→Dog»</item><item>?Hund</item></string-array>',
        '<string-array name="i_values"><item>Hund</item></string-array>',
    ),
    "strings": """/* "Hund" = "Hund"; */
"Hund"="«Der \\"Hund\\"\\nl\\U00e4uft→The \\"dog\\"\\nruns»" ;  // Hund
Katze = «Katze→"Cat"»;
/* Do not translate. */
"left" = "Hund";
"alone";
"n" = "%1$@ «sieht→sees» %2$lld «Hunde→dogs»";
""",
    "properties": """# Hund
Hund\\ Katze\\= : «Der Hund \\
    l\\u00e4uft→The dog runs»
b «Zeichen→\\u010c <»
c=«Hund→Dog» ''{0}'' '{'
empty
# NOI18N
left=Hund
""",
    "qt": """<TS version="2.1" sourcelanguage="de"«→ language="en"»><context><name>Hund</name>
  <message>
    <source>&amp;Hund</source><comment>Hund</comment>
    <translation type="unfinished">«→&amp;Dog»</translation>
  </message>
  <message numerus="yes">
    <source>%n Hund(e)</source>«→
    <translation type="unfinished">
        <numerusform>%n dog</numerusform>
        <numerusform>%n dogs</numerusform>
    </translation>»
  </message>
  <message><source>Hund</source><translation>Hound</translation></message>
  <message><source>Hund</source><translation type="vanished"/></message>
</context></TS>
""",
    "xcstrings": """{
  "sourceLanguage" : "de",
  "strings" : {
    "Der Hund" : {
«→      "localizations" : {
        "en" : {
          "stringUnit" : {
            "state" : "needs_review",
            "value" : "The dog"
          }
        }
      }»
    },
    "Hund" : {
      "shouldTranslate" : false
    },
    "Katze" : {"localizations": {"en": {"stringUnit": {"state": "translated", "value": "Puss"}}}}
  }
}
""",
}


def side(sample, n):
    first, *rest = sample.split("«")
    return first + "".join(own.split("»")[0].split("→")[n] + own.split("»")[1] for own in rest)


@pytest.mark.parametrize("format", SAMPLES)
@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: codecs.BOM_UTF8 + text.rstrip().replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-16"),
    ],
)
def test_only_the_texts_change(translate, format, save):
    source, target = (save(side(SAMPLES[format], n)) for n in (0, 1))
    assert translate(format, source) == target


@pytest.mark.parametrize("format", SAMPLES)
def test_a_copy_has_the_same_bytes(format):
    text = side(SAMPLES[format], format in ("qt", "xcstrings"))
    data = text.replace("\n", "\r\n", 3).encode()
    target = "en" if format in ("qt", "xcstrings") else "de"
    document = opened(format, data, target=target, name="de.x")
    assert document.render(document.segments) == data


@pytest.mark.parametrize(
    "format, target, sample",
    [
        (
            "json",
            "ru",
            '{\n "a_one": "«Ein Hund→{{n}} dogs»",\n "b": 1,\n'
            '«→ "a_few": "{{n}} dogs",\n "a_many": "{{n}} dogs",\n»'
            ' "a_other": "{{n}} «Hunde→dogs»"\n}',
        ),
        ("json", "ja", '{"a": {"zero": "«Hund→Dog»", "other": "«Hunde→Dogs»"«, "one": "Hund"→»}}'),
        ("json", "ja", '{"x_one": "«Hund→Dog»", "x_two": "«Hund→Dog»", "x_other": "«Hund→Dog»"}'),
        (
            "arb",
            "pl",
            '{"a": "{n, plural, =1 {«Hund→Dog»} «→few {# dogs} many {# dogs} »'
            'other {# «Hunde→dogs»}}"}',
        ),
        ("arb", "zh", '{"a": "{n, plural, «one {Hund} →»other {# «Hunde→dogs»}}"}'),
        (
            "yaml",
            "cs",
            "«de→cs»:\n  a:\n    one: «Hund→Dog»\n    # c\n"
            "«→    few: |\n      Dogs\n    many: |\n      Dogs\n»"
            "    other: |\n      «Hunde→Dogs»\n",
        ),
        ("yaml", "no", '«de→"no"»:\n  a: {one: «Hund→Dog», other: «Hunde→Dogs»}'),
        ("yaml", "ko", "a: {«one: Hund, →»other: «Hunde→Dogs»}"),
        (
            "android",
            "fr",
            resources(
                '<plurals name="a">',
                '<item quantity="one">%d «Hund→dog»</item>'
                '«→\n  <item quantity="many">%d dogs</item>»',
                '<item quantity="other">%d «Hunde→dogs»</item></plurals>',
            ),
        ),
        (
            "qt",
            "ru",
            '<TS language="«de→ru»"><message numerus="yes"><source>x</source>'
            '<translation«→ type="unfinished"»><numerusform>%n «Hund→dog»</numerusform>'
            "«→<numerusform>%n dogs</numerusform>»<numerusform>%n «Hunde→dogs»</numerusform>"
            "</translation></message></TS>",
        ),
    ],
)
def test_plurals_get_the_categories_of_the_target(translate, format, target, sample):
    assert translate(format, side(sample, 0), target) == side(sample, 1)


def test_a_catalogue_of_xcode_gains_a_language_in_its_place(translate):
    def version(state, **forms):
        units = {name: {"stringUnit": {"state": state, "value": v}} for name, v in forms.items()}
        own = {"formatSpecifier": "lld", "variations": {"plural": units}}
        return {"stringUnit": {"state": state, "value": "%#@n@"}, "substitutions": {"n": own}}

    def catalogue(**versions):
        whole = {"sourceLanguage": "de", "strings": {"k": {"localizations": versions}}}
        return json.dumps(whole, indent=2, separators=(",", " : "), sort_keys=True)

    given = {"de": version("translated", one="%arg Hund", other="%arg Hunde"), "sv": {}}
    added = version("needs_review", one="%arg dog", two="%arg dogs", other="%arg dogs")
    assert translate("xcstrings", catalogue(**given), "he") == catalogue(**given, he=added)


READERS = {
    "json": ('{"a": "x y"}', json.loads),
    "strings": ('a = "x y";', openstep_plist.loads),
    "properties": ("a x y", javaproperties.loads),
    "yaml": ("a: x y", yaml.safe_load),
    "yaml single": ("a: 'x y'", yaml.safe_load),
    "yaml flow": ("{a: x y}", yaml.safe_load),
    "yaml literal": ("a: |-\n  x\n  y\nb: 1", yaml.safe_load),
    "yaml folded": ("a: >-\n  x\n  y\nb: 1", yaml.safe_load),
    "android": (
        resources('<string name="a">x y</string>'),
        lambda text: {"a": opened("android", text.encode()).segments[0][0]},
    ),
}


@pytest.mark.parametrize("kind", READERS)
def test_any_translation_reads_back_as_it_was_given(kind):
    sample, read = READERS[kind]
    document, rng = opened(kind.split()[0], sample.encode(), name="de.x"), random.Random(1)
    pieces = [*" \n\t\"'\\:#,-=&<>@?[]|*!č😀", "  ", ": ", " #", "no", "1e3", "word " * 9, "]]>"]
    for _ in range(300):
        text = "".join(rng.choices(pieces, k=rng.randint(0, 3)) + ["no"] + rng.choices(pieces, k=3))
        text = text.strip() if kind.endswith(("literal", "folded")) else text
        assert read(document.render([[text]]).decode())["a"] == text


def test_what_a_model_writes_cannot_break_a_format_string(translate, caplog):
    engine = WordForWord(words=WORDS | {"Katze": "cat's"})
    assert translate("properties", "a={0} Katze\nb=Katze", engine=engine) == "a={0} cat''s\nb=Cat's"
    text = translate("strings", 'a = "%d Hunde 5 Prozent"; b = "5 Prozent";')
    assert text == 'a = "%d dogs 5%%"; b = "5%";'
    data = b'{"a": "%s und %d", "b": "{n} Hunde", "c": "%d Hunde", "d": "der {n}"}'
    texts = [["%d und %s"], ["{n} dogs }"], ["%d dog %d"], ["l'{n}"]]
    assert opened("arb", data).render(texts) == data.replace(b"der ", "l’".encode())
    assert caplog.text.count("as its placeholders changed") == 2


@pytest.mark.parametrize(
    "placeholder",
    "%1|%L2|%n|%@|%1$@|%lld|%#@n@|%<n>s|%{n}|%.2f|%,d|{{- n}}|{{n, date}}|{0,number,#.#}|@:a.b"
    "|$1|:n|%n%|$t(a b)|{$n}|%%".split("|"),
)
def test_placeholders_survive_a_careless_engine(translate, placeholder):
    for seed in range(5):
        text = json.dumps({"a": f"Der Hund sieht {placeholder} und läuft."})
        assert translate("json", text, engine=careless(seed)).count(placeholder) == 1


def test_a_bundle_keeps_an_encoding_that_java_reads(translate):
    assert translate("properties", b"#\xe4\na=Caf\xe9 Hund") == b"#\xe4\na=Caf\\u00e9 dog"
    assert translate("properties", "a=Café Hund") == "a=Café dog"


@pytest.mark.parametrize("format", SAMPLES)
def test_a_damaged_file_is_read_or_refused(format, tmp_path):
    rng, path = random.Random(format), tmp_path / "de.x"
    for _ in range(80):
        tokens = re.findall(r'(?s)"\w*"|\w+|\s+|.', side(SAMPLES[format], rng.randrange(2)))
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(tokens))
            tokens[at : at + rng.randrange(3)] = rng.choices(
                [*tokens, "{}", "1"], k=rng.randrange(2)
            )
        path.write_text("".join(tokens))
        with suppress(UserError):
            document = opened(format, path.read_bytes(), target="ru", name=path)
            assert document.render([[*segment, " č"] for segment in document.segments])
        with suppress(UserError):
            list(Importer((), ImportSettings(format)).rows([TextFile(path)]))


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(99))


@pytest.mark.parametrize(
    "format, text, cause",
    [
        ("yaml", BOMB, "aliases stand for over"),
        ("yaml", "[" * 99 + "]" * 99, "nested more than"),
        ("yaml", "[" * 100_000, "nest"),
        ("json", "[" * 100_000, "nested more than"),
        ("json", "[" * 99 + "]" * 99, "nested more than"),
        ("yaml", "a: b\n c: d", "f:2: not valid YAML"),
        ("yaml", "de: {a: Hund}\nen: {a: Dog}", "several languages"),
        ("yaml", "Der Hund läuft.", "single value"),
        ("json", '{\n"a": Hund}', "f:2: not valid JSON"),
        ("json", '{"a": 1}\n{"a": 2}', "JSON Lines"),
        ("json", '{"name": "app", "version": "1.0.2", "main": "index.js"}', "data or settings"),
        ("json", '[{"id": "a", "title": "Der Hund"}]', "data or settings"),
        ("properties", "db.url=jdbc:h2\nport=80", "data or settings"),
        ("properties", "a=Hund\nb=C:\\users", r"f:2: \\users is not"),
        ("strings", '"a" = "b";\n"c" = "d"\n', "f:2: not of the form"),
        ("android", "<manifest/>", "starts with <manifest>"),
        ("xcstrings", '{"sourceLanguage": "de", "strings": {"a": 1}}', "not a string catalogue"),
        ("xcstrings", '{"sourceLanguage": "fr", "strings": {"a": {}}}', "has no text in de"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(format, text, cause):
    with pytest.raises(UserError, match=cause):
        opened(format, text.encode())


@pytest.mark.parametrize(
    "text",
    [
        "MMMM d, yyyy",
        "h:mm a",
        "<code>der Hund</code>",
        "==«der Hund→dog the»==",
        '[«der Hund→dog the»](a "Hund")',
        "EEE d 'um' HH:mm",
        "<style>p, li { Hund: Hund }</style><p>«Hund→Dog»</p>",
        "«Hund→Dog» (*.a);;«Katze→Cat» (*)",
        "«Hund→Dog»;«Katze→Cat»;",
        "^[«Hund→Dog»](inflect: Hund)",
    ],
)
def test_what_a_program_reads_in_a_text_stays(translate, text):
    source, target = (json.dumps({"a": re.sub("«(.*?)→(.*?)»", n, text)}) for n in (r"\1", r"\2"))
    assert translate("json", source, engine=WordForWord(lambda pairs: pairs[::-1])) == target


def test_a_comment_keeps_an_android_string(translate):
    text = resources("<!-- DO NOT TRANSLATE -->", *['<string name="a">%s</string>'] * 2)
    assert translate("android", text % ("Hund", "Hund")) == text % ("Hund", "Dog")
