"""PO files: what is read, what is kept, and what msgfmt makes of the rest."""

import gettext
import shutil
import subprocess

import pytest
from babel import localedata

from mtpipe.documents.catalogues.directives import FormatString
from mtpipe.documents.catalogues.entries import field_lines, parse_entries
from mtpipe.documents.catalogues.plural_forms import RULE, rule_for
from mtpipe.documents.matches import Match
from mtpipe.documents.plurals import CATEGORIES, plural_rule
from mtpipe.documents.registry import open_document
from mtpipe.documents.settings import FillSettings
from mtpipe.errors import UserError
from mtpipe.files import TextFile

needs_msgfmt = pytest.mark.skipif(not shutil.which("msgfmt"), reason="gettext is not installed")
HEADER = 'msgid ""\nmsgstr ""\n"Content-Type: text/plain; charset=UTF-8\\n"\n"Language: de\\n"\n\n'


def opened(data, target="de"):
    data = data if isinstance(data, bytes) else data.encode()
    return open_document(TextFile("f"), data, "po", ("en", target), FillSettings())


def copied(data, target="de"):
    document = opened(data, target)
    return document.render(document.segments).decode()


def test_only_the_filled_lines_change():
    catalogue = HEADER + (
        '#:  a.c:1\n#,no-wrap\n%smsgid   "a" "b"\n\t"\\x41\\101"\n%s\n\n\n'
        '#, fuzzy\n#~ msgid "old"\n#~ msgstr "alt"\nmsgid "c"\nmsgstr\n"d"  # so\n'
    )
    assert copied(catalogue % ("", 'msgstr ""\n""')) == (catalogue % ("", 'msgstr "abAA"')).replace(
        "#,no-wrap", "#, fuzzy, no-wrap"
    )
    assert not parse_entries(TextFile("f"), catalogue.split("\n")[-6:], "utf-8")[0].flags


def test_escaped_bytes_follow_a_catalogue_into_utf_8():
    old = HEADER.replace("UTF-8", "ISO-8859-1") + 'msgid "T\\374r\\033"\nmsgstr ""\n'
    assert copied(old) == HEADER + '#, fuzzy\nmsgid "Tür\\033"\nmsgstr "Tür\\033"\n'


@pytest.mark.parametrize(
    "body, line",
    [
        ('msgid "a"\n', 1),
        ('msgid "a"\nmsgid_plural "b"\nmsgstr "c"\n', 3),
        ('msgid "a"\nmsgid_plural "b"\nmsgstr[1] "c"\n', 3),
        ('msgid "a"\nmsgstr "b"c"\n', 2),
        ('"a"\n', 1),
        ('msgid[0] "a"\nmsgstr ""\n', 1),
    ],
)
def test_broken_catalogues_name_their_line(body, line):
    with pytest.raises(UserError, match=f"f:{line}: not valid PO"):
        opened(body)


@pytest.mark.parametrize("text", ["x" * 200, "a b\\ " * 40, 'a\n"b"\n\n', "  " * 60, "\0\x1b1"])
def test_wrapped_text_reads_back(text):
    lines = field_lines("msgid", text) + field_lines("msgstr", "")
    assert parse_entries(TextFile("f"), lines, "utf-8")[0].ids == [text]


@pytest.mark.parametrize(
    "language, rule",
    [
        ("zh", "nplurals=1; plural=0;"),
        ("pt-PT", "nplurals=2; plural=(n != 1);"),
        ("is", "nplurals=2; plural=(n % 10 == 1 && n % 100 != 11 ? 0 : 1);"),
        ("rus", rule_for("ru")),
        ("qqq", "nplurals=2; plural=(n != 1);"),
    ],
)
def test_a_template_gets_its_plural_forms(language, rule):
    output = copied(
        'msgid "%d cat"\nmsgid_plural "%d cats"\nmsgstr[0] ""\nmsgstr[1] ""\n', language
    )
    assert f'"Plural-Forms: {rule}\\n"' in output
    assert output.count("msgstr[") == int(RULE.match(rule)[1])


def test_every_rule_is_that_of_cldr():
    for language in "ar be br cs cy fil fr ga gd gv he kw lt lv mk mt pl ro ru shi sl".split():
        assert localedata.exists(language)
        count, plural = RULE.match(rule_for(language)).groups()
        names = list(map(plural_rule(language), range(1200)))
        used = sorted(set(names), key=CATEGORIES.index)
        assert list(map(gettext.c2py(plural), range(1200))) == list(map(used.index, names))
        assert int(count) == len(used)


FORMAT_STRINGS = [
    ("c", "%d of %s", "%d % von %s", "%d %% von %s"),
    ("c", "%d of %s", "%2$s: %1$d%%", "%2$s: %1$d%%"),
    ("python", "%(a)s %(b)d", "%(b)d % %(a)s", "%(b)d %% %(a)s"),
    ("python-brace", "{} and {a:>3}", "{a:>3} { {}", "{a:>3} {{ {}"),
    ("ruby", "%{a} %<b>d", "%<b>d % %{a}", "%<b>d %% %{a}"),
    ("boost", "%1% %2%", "%2% % %1%", "%2% %% %1%"),
    ("gcc-internal", "%qs %<no%>", "%qs % %<no%>", "%qs %% %<no%>"),
    ("scheme", "~a has ~d", "~d hat ~ ~a", "~a hat ~~ ~d"),
    ("java", "''{0}'' is '{'", "'{0}' n'est '{'", "''{0}'' n''est '{'"),
    ("java", "{0,choice,0#no|1#one}", "{0,choice,0#l'a|1#b}", "{0,choice,0#l''a|1#b}"),
    ("qt", "%1 %2", "%2 % %1", "%2 % %1"),
    ("sh", "$a ${b}", "${b} $a", "${b} $a"),
]


@pytest.mark.parametrize("flag, source, target, written", FORMAT_STRINGS)
def test_format_strings(flag, source, target, written):
    format = FormatString([f"{flag}-format"])
    assert format.written(source, target) == written
    assert format.written(source, "nichts") is None
    assert FormatString([f"no-{flag}-format"]).written(source, target) == target


@needs_msgfmt
def test_msgfmt_accepts_those_format_strings():
    entries = (
        f'#, {flag}-format\nmsgctxt "{n}"\nmsgid "{source}"\nmsgstr "{written}"\n\n'
        for n, (flag, source, _, written) in enumerate(FORMAT_STRINGS)
    )
    catalogue = (HEADER + "".join(entries)).encode()
    subprocess.check_output("msgfmt --check-format -o - -".split(), input=catalogue)


def test_java_apostrophes_are_single_for_the_engine():
    entry = '#, fuzzy, java-format\nmsgid "don\'\'t {0}"\nmsgstr "%s"\n'
    assert opened(HEADER + entry % "").segments == [["don't {0}"]]
    assert copied(HEADER + entry % "") == HEADER + entry % "don''t {0}"


def test_matches_are_marked_apart():
    entry = '#: a.c\n%smsgid "%s"\nmsgstr "%s"\n\n'
    document = opened(HEADER + "".join(entry % ("", id, "") for id in "abc"))
    matches = [Match("a", "A", 100), Match('x "b"', "X B", 80), None]
    assert document.render_marked([["A"], ["B"], ["C"]], matches).decode() == (
        HEADER
        + entry % ("", "a", "A")
        + "# mtpipe: 80% match\n"
        + entry % ('#, fuzzy\n#| msgid "x \\"b\\""\n', "b", "B")
        + entry % ("#, fuzzy\n", "c", "C")
    )


def test_an_exact_match_with_other_arguments_needs_review():
    document = opened(HEADER + '#, c-format\nmsgid "%s"\nmsgstr ""\n')
    assert b"#, fuzzy" in document.render_marked([["%d"]], [Match("%s", "%d", 100)])
