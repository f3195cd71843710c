import random
import time

import pytest

from mtpipe.text.sentences import sentence_spans, split_sentences
from tests.support import answer_while_open, failure, run


@pytest.mark.parametrize(
    ("language", "marked"),
    [
        ("en", "Mr. Smith paid $3.50 at www.example.org/a.html.|Did he?|Yes!"),
        ("en", "It's late.|It's dark.|The dogs' food is gone."),
        ("en", 'He said: "Go.|Now."|Then he left.'),
        ("en", '"Stop!" she cried.|Nobody did.'),
        ("en", "2.1. Supported hardware"),
        ("en", "it is lower-cased .|it is tokenised ."),
        ("de-AT", "Im 19. Jahrhundert kam z. B. Dr. Müller.|Er blieb bis 1890.|Dann ging er."),
        ("fr", "M. Dupont dit : « Non.|Jamais. »|Il part !"),
        ("cs", "Přišel 16. října.|Pak odešel."),
        ("zh", "你好。|再见！"),
        ("hi", "नमस्ते।|आप कैसे हैं?"),
        ("unknown", "One.|Two."),
        ("en", "The parcel weighs approx. two kilos.|We open at 8 a.m. Tuesday."),
        ("en", "It weighs approx. 5 kilos, see fig. 3.|500 were sold.|iPhones were not."),
        ("en", "We close at 8 p.m.|The bar and the pool stay open."),
        ("en", "Dr. Brown has a brown dog... and Yahoo! is his employer."),
        ("de", "Alle Preise gelten inkl. Frühstück.|Das Zimmer kostet 80 Euro zzgl. Kurtaxe."),
        ("de", "Er kommt evtl. Montag bzw. Dienstag.|„Gut.“|Das ist viel.|Tel. 030 123."),
        ("nl", "Het kost 3 mln. euro.|Dhr. Jansen betaalt."),
        ("pl", "Mieszka przy ul. Długiej.|Prof. Nowak też."),
        ("ru", "Он живёт на ул. Ленина, т. е. рядом.|А. С. Пушкин жил там же."),
        ("es", "Vino el Sr. García.|¿Y la Dra. Ruiz?|¡También!"),
        ("sv", "Han kom kl. 8 och gick.|500 stannade."),
        ("el", "Τι κάνεις;|Καλά."),
        ("ka", "მე მივდივარ.|ის მოდის."),
        ("hy", "Ես գնում եմ։|Նա գալիս է։"),
        ("ar", "وصل د. سمير صباحاً.|هل وصلت؟|نعم."),
        ("ur", "میں جاتا ہوں۔|وہ آتا ہے۔"),
        ("hi", "डॉ. शर्मा आए।|प्रो. वर्मा घर पर है.|वह कल आएगा."),
        ("bn", "ডা. রহমান এলেন।|তিনি গেলেন।"),
        ("km", "ខ្ញុំទៅ។|គាត់មក ។ល។"),
        ("my", "သူလာတယ်၊ ငါသွားတယ်။|ကောင်းတယ်။"),
        ("am", "እሱ መጣ።|እሷ ሄደች፡፡|ጥሩ ነው።"),
        ("th", "ดร. สมชาย เกิด พ.ศ. 2500"),
        ("ko", "비가 온다.|집에 간다."),
    ],
)
def test_boundaries(language, marked):
    assert split_sentences(marked.replace("|", " "), language) == marked.split("|")


@pytest.mark.parametrize(
    "marked",
    [
        "気温は２３．５度です。|彼は「今日は雨だ。」と言った。|「本当？」|そうです．|ところで、npmは？",
        "他说：“你好。”|“再见！”|真的吗?|npm.js很好。|npm也好……是的。",
    ],
)
def test_boundaries_without_spaces(marked):
    assert split_sentences(marked.replace("|", ""), "en") == marked.split("|")


def test_spans_leave_the_text_as_it_is():
    text = "\t One  two.\xa0\n Three.  "
    assert [text[a:b] for a, b in sentence_spans(text, "en")] == ["One  two.", "Three."]
    assert sentence_spans(" \n", "en") == []


def test_only_white_space_changes():
    rng = random.Random(1)
    parts = [*".!?…。\"'«»“”()*  \n\u2028\xa0", ". ", "Mr", "a", "É", "12", "好", "e\u0301", "😀"]
    for _ in range(3000):
        text = "".join(rng.choices(parts, k=rng.randrange(25)))
        sentences = split_sentences(text, rng.choice(["en", "de", "fr", "ja", "el", "ru"]))
        assert "".join("".join(sentences).split()) == "".join(text.split())
        assert all(sentences)


@pytest.mark.parametrize("unit", [".", ". ", "A. ", '"No. ', "(", "It's. ", "1. a"])
def test_repeats_take_linear_time(unit):
    start = time.process_time()
    split_sentences(unit * 16_000, "en")
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ([], "One.\nTwo.\n\nThree.\n\nFour.\n"),
        (["--mark", "<p>"], "One.\nTwo.\n<p>\nThree.\n<p>\nFour.\n"),
        (["--no-marks"], "One.\nTwo.\nThree.\nFour.\n"),
        (["--paragraphs", "blank"], "One.\nTwo.\nThree.\n\nFour.\n"),
    ],
)
def test_command_keeps_paragraphs(options, expected):
    text = "\ufeffOne.\xa0 Two.\r\nThree.\r\n\r\n\r\nFour."
    assert run("mt-split-sentences", *options, stdin=text).stdout == expected


def test_command_answers_an_open_pipe():
    line = "This is the first sentence of two. And this is the second.\n"
    assert answer_while_open("mt-split-sentences", line=line) == line[:34] + "\n"


def test_command_asks_for_the_encoding():
    assert "<stdin>:1" in failure("mt-split-sentences", stdin="Grüße.".encode("latin-1"))


def test_lines_that_end_in_any_stop_are_not_taken_as_wrapped():
    line = "እሱ ወደ ትምህርት ቤት ሄደ እና ከጓደኞቹ ጋር ብዙ ተጫወተ።\n"
    assert run("mt-split-sentences", stdin=line * 3).stdout == "\n".join([line] * 3)
