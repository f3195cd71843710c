"""Pages as a browser reads them. test_documents.py has their inline markup."""

import pytest

from tests.system.prose import copying, opened, translated
from tests.system.toy import WordForWord, backwards

# Each @ is to be translated, and each ~ left.
PAGES = [
    "<p translate=no>~<h2>@</h2>",
    "<table><tr><th translate=no>~<td>@<tr><td>@</table>",
    "<tr><td translate=no>~<td>@",
    "<table translate=no>@<tr><td>~</table>",  # stray text goes before the table
    "<div translate=no>~ <p translate=yes>@</p>~</div>",
    "<p><span translate=no>~ <b translate=yes>@</b> ~</span>",
    "<dl><dt class=notranslate>~<dd>@</dl><select><option translate=no>~<option>@</select>",
    "<p><b translate=no>~<p>~</b><p>@",  # the element is opened again
    "<ul><li><code>~<li></code>@</ul>",
    "<div translate=no />~</div>@",
    '<?xml version="1.0"?><script src="a"/><div translate="no"/>@',
    "<textarea placeholder='@'><p>~</textarea><svg aria-label='@'><title>~</title></svg>",
    "<script><!-- <script> </script> ~ --></script><template><p>~</template><p>@<!-- ~ --!>",
    '<p title="@">@ <img src="~" ALT = \'@\' alt="~"> <input placeholder="@" value="~">',
    '<input type=submit value="@"><input type=submit name=a value="~"><optgroup label="@">',
    '<meta name=description content="@"><meta name=author content="~"><link title="~">',
    '<p translate=no title="~"><img alt="~"><img translate=yes alt="@">',
    '<img alt="{{ der }}{% if a %}@{% endif %}">',
    '<p>@<a href="~>~',
]


@pytest.mark.parametrize("page", PAGES)
def test_what_is_translated(page):
    source = page.replace("~", "Die Katze")
    assert translated("html", source.replace("@", "Der Hund")) == source.replace("@", "The dog")
    assert translated("html", source.replace("@", "Der Hund"), copying()) == source.replace(
        "@", "Der Hund"
    )


def test_an_image_stays_out_of_a_link():
    second_last = WordForWord(lambda pairs: [*pairs[:2], pairs[-1], *pairs[2:-1]])
    output = translated("html", "<a>der rote Hund</a> <img>", second_last)
    assert output == "<a>the red</a> <img> dog"


def test_attributes_move_with_their_tags_and_stay_text():
    page = "<p>der <a title='ein Hund'>Hund</a> <img alt=Preis>"
    assert translated("html", page, backwards()) == (
        "<p><img alt=\"Price\"> <a title='dog a'>dog</a> the"
    )
    document = opened("html", "<img alt='a' title=b>")
    assert (
        document.render([["'\"<"], ["'\" &"]])
        == b"<img alt='&#x27;\"&lt;' title=\"'&quot; &amp;\">"
    )


@pytest.mark.parametrize(
    "languages, source, target",
    [
        ("de en", "<html>@", '<html lang="en">@'),
        ("de pt_BR", "<html lang=fr xml:lang='fr'>@", '<html lang="pt-BR" xml:lang="pt-BR">@'),
        ("de en", "<p lang=de-AT>@<p lang=fr>@", '<p lang="en">@<p lang=fr>@'),
        ("de ar", "<html id=a><body dir=ltr>@", '<html lang="ar" dir="rtl" id=a><body dir="rtl">@'),
        ("de he", "<!doctype html>@", '<!doctype html><html lang="he" dir="rtl">@'),
        ("fa en", "<html lang=fa dir=rtl>@", '<html lang="en" dir="ltr">@'),
        ("de ar", "<p>@<pre lang=de dir=ltr>", "<p>@<pre lang=de dir=ltr>"),
        ("de en", "<html lang='{{ a }}'>@", "<html lang='{{ a }}'>@"),
        ("de en", "<html lang>@", '<html lang="en" lang>@'),
    ],
)
def test_language_and_direction(languages, source, target):
    output = translated("html", source.replace("@", "Hund"), languages=tuple(languages.split()))
    assert output == target.replace("@", "Dog")


@pytest.mark.parametrize(
    "label, codec, sign",
    [
        ("shift_jis", "cp932", "①"),
        ("gb2312", "gbk", "镕"),
        ("ks_c_5601-1987", "cp949", "똠"),
        ("us-ascii", "cp1252", "€"),
    ],
)
def test_a_label_means_what_it_does_to_a_browser(label, codec, sign):
    page = f'<meta charset="{label}"><p>%s {sign}</p>'
    assert translated("html", (page % "Der Hund").encode(codec)) == (page % "The dog").encode(codec)


@pytest.mark.parametrize(
    ("source", "target"),
    [
        (
            "<html lang=de><p>Hund <i lang=fr title=Hund>Hund</i><p lang=es>Hund<p lang=de-AT>Hund",
            '<html lang="en"><p>Dog <i lang=fr title=Hund>Hund</i><p lang=es>Hund<p lang="en">Dog',
        ),
        ("<html lang=fr><p lang=fr>Hund", '<html lang="en"><p lang=fr>Dog'),
        (
            "<select name=a><option>Hund<option value=b>Hund</select><select><option>Hund</select>",
            '<select name=a><option value="Hund">Dog<option value=b>Dog</select>'
            "<select><option>Dog</select>",
        ),
    ],
)
def test_other_languages_and_what_a_form_sends_stay(source, target):
    assert translated("html", source) == target


def test_a_code_of_three_letters_has_its_direction():
    page = translated("html", "<html><p lang=de>Hund", languages=("deu", "ara"))
    assert page == '<html lang="ara" dir="rtl"><p lang="ara">Dog'
