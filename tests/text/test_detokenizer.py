import pytest

from mtpipe.files import join_lines
from mtpipe.text.detokenizer import Detokenizer
from mtpipe.text.tokenizer import Tokenizer


@pytest.mark.parametrize(
    "language, raw",
    [
        ("fr", "L'eau (froide) d'ici."),
        ("fr", "Il dit : « C’est aujourd’hui ? »"),
        ("en", "He said, \"Don't pay $5, it's 10% off\" and left at 10:30..."),
        ("en", "The girls' school says 'no' to the boys' team."),
        ("en", "“It’s ‘fine’,” she said."),
        ("en", 'And that was all," he said.'),
        ("en", "See https://example.org/a?b=1. %(name)s {0} <b>red</b>"),
        ("en", 'Click <a href="x y" class=z>here</a>, {{ name }} and/or me@example.org.'),
        ("en", "news ||| [x] <b> &amp; &lt; & file_name #1"),
        ("de", "„Wie geht's?“, fragte sie. »Gut«, bei 23 °C für 5 € pro Tag."),
        ("cs", "Řekl: „Ano,“ a šel."),
        ("es", "¿Qué? ¡Sí!"),
        ("zh", "你好，世界。"),
        ("en", ""),
    ],
)
def test_round_trip(language, raw):
    data = join_lines([raw])
    assert Detokenizer(language)(Tokenizer(language)(data)).decode() == raw + "\n"


def test_lines_do_not_cling_to_each_other():
    assert Detokenizer("en")(b"a (\n) b /\n\n&quot; c\n") == b'a (\n) b/\n\n"c\n'


def test_other_moses_conventions():
    assert Detokenizer("en")(b"well @-@ known &bra; x &ket;\n") == b"well-known [x]\n"
    assert Detokenizer("en", escaped=False)(b"&amp; .\n") == b"&amp;.\n"


@pytest.mark.parametrize(
    "language, raw",
    [
        ("sw", "Ng'ombe wa ng'ambo, 'sawa' kabisa."),
        ("tr", "İstanbul'da Ali'nin evi."),
        ("bzd", "Ìs ie' dör?"),
        ("hch", "ik+ wa+ka"),
        ("am", "ሰላም ነው።"),
        ("hy", "Ինչպե՞ս ես։"),
        ("he", 'בית־ספר של צה״ל וצה"ל.'),
        ("ca", "El col·legi és nou."),
        ("ar", "١٢٫٥"),
        ("fi", "Hän asuu USA:ssa ja on EU:n virkamies."),
        ("sv", "Det är EU:s regler."),
        ("uk", "Це сім'я і м’ясо."),
        ("en", "The sign says 서울 시청 앞 in Korean."),
        ("ja", "私はCOVID-19の「ニュース」を見た。"),
        ("th", "ภาษาไทยง่าย"),
    ],
)
def test_no_language_has_its_words_broken(language, raw):
    test_round_trip(language, raw)
