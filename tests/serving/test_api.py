"""What mt-serve answers."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

import mtpipe
from tests.serving.client import DE_EN, FORM, JSON, Server, needs_serve, write_systems
from tests.support import run

pytestmark = needs_serve
GERMAN = "Der Hund sieht die Katze und läuft nicht mit."
FRENCH = "Le chien voit le chat et ne court pas avec lui."
CATALOGUE = 'msgid ""\nmsgstr ""\n\nmsgid "Der Hund %s"\nmsgstr ""\n'


def test_a_client_of_libretranslate(server, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    client = pytest.importorskip("libretranslatepy").LibreTranslateAPI(server.url)
    assert client.translate("Ein Hund läuft & sieht.", "de", "en") == "A dog runs & sees."
    assert client.detect(FRENCH)[0]["language"] == "fr"
    assert client.languages() == [
        {"code": "de", "name": "German", "targets": ["en"]},
        {"code": "en", "name": "English", "targets": []},
        {"code": "fr", "name": "French", "targets": ["en"]},
    ]


def test_texts_are_translated_as_in_python(server, systems):
    texts = [
        "Ein Hund. Der Hund läuft.",
        "",
        " Katze\r\n\r\n\tHund %s <b>\n",
        "🙂",
        "Hund. " * 4000,
    ]
    assert server.translate(texts) == mtpipe.load(systems[0]).translate(texts, split=True)
    assert server.translate(texts[2]).lower() == " cat\r\n\r\n\tdog %s <b>\n"
    assert server.post("/translate/", q="ein Hund", api_key=None, format="") == (
        200, {"translatedText": "a dog"},
    )  # fmt: skip
    query = urlencode(DE_EN | {"q": "ein Café+1"})
    assert server.send(f"/translate?{query}", "", {}) == server.send("/translate", query, FORM)
    repeated = urlencode(DE_EN | {"q": ["ein Hund", "", "rote"]}, doseq=True)
    assert server.send("/translate", repeated, FORM)[1] == {"translatedText": ["a dog", "", "red"]}
    latin = {"Content-Type": FORM["Content-Type"] + "; charset=ISO-8859-1"}
    assert server.send("/translate", "source=de&target=en&q=ein+Caf%E9", latin)[1] == {
        "translatedText": "a café"
    }


def test_each_of_many_clients_gets_its_own_answer(server):
    texts = [[f"ein Hund {n}{k}7" for k in range(n % 3 + 1)] for n in range(1, 200)]
    with ThreadPoolExecutor(16) as pool:
        answers = list(pool.map(server.translate, texts))
    assert answers == [[text.replace("ein Hund", "a dog") for text in own] for own in texts]


def test_html(server):
    page = '<p class="Hund">Ein <b>Hund</b> &amp; <code>Katze</code> &lt;</p>'
    assert server.translate(page, format="html") == page.replace("Ein <b>Hund", "A <b>dog")
    assert server.post("/translate", q=["ein <i>Café</i>", ""], format="html", alternatives=2)[
        1
    ] == {
        "translatedText": ["a <i>café</i>", ""],
        "alternatives": [[], []],
    }
    latin = '<meta charset="iso-8859-1"><p>ein Caf&eacute;</p>'
    assert server.translate(latin, format="html").endswith("<p>a café</p>")


def test_alternatives(server):
    assert server.post("/translate", q="ein Hund", alternatives="1")[1] == {
        "translatedText": "a dog",
        "alternatives": ["a hound"],
    }
    answer = server.post("/translate", q=["ein Hund", "rote", ""], alternatives=10)[1]
    assert answer["alternatives"] == [["a hound", "a cur"], [], []]


def test_languages_are_detected_among_those_served(server):
    for text, language in [(GERMAN, "de"), (FRENCH, "fr"), ("The dog is seeing the cat.", "en")]:
        best = server.post("/detect", q=text)[1][0]
        assert best["language"] == language and 50 < best["confidence"] <= 100
    assert server.post("/detect", q="El perro ve al gato.")[1][0]["language"] in ("de", "en", "fr")
    assert [own["confidence"] for own in server.post("/detect", q="12 %")[1]] == [0]
    for format in ("text", "html"):
        answer = server.post("/translate", q=[FRENCH, "chien"], source="auto", format=format)[1]
        assert [own["language"] for own in answer["detectedLanguage"]] == ["fr", "fr"]
        assert answer["translatedText"][1] == "dog"


def test_a_language_that_the_detector_lacks():
    from mtpipe.serving.languages import detect

    assert detect(GERMAN, ["mi", "de-AT"])[0].language == "de-AT"
    assert detect("Kei te kite te kurī i te ngeru.", ["de", "mi"])[0].language == "mi"
    assert detect("Hunden ser ikke katten.", ["en", "nb"])[0].language == "nb"


def test_other_spellings_of_a_language(server):
    assert server.translate("ein Hund", source="DE-at", target="en_US") == "a dog"


def test_settings_and_health(server):
    settings = server.send("/frontend/settings")[1]
    assert ".po" in settings["supportedFilesFormat"] and settings["charLimit"] == 100_000
    assert not (settings["keyRequired"] or settings["suggestions"])
    assert server.send("/health") == (200, {"status": "ok"})
    assert [server.send(path)[0] for path in ("/", "/translate")] == [404, 405]


def test_files_come_back_as_from_mt_translate(server, systems, tmp_path):
    files = {
        "Größe 1.txt": "\ufeffEin Hund.\r\n\r\nDer Hund läuft.".encode("utf-16-le"),
        "a.SRT": b"1\n00:00:01,000 --> 00:00:02,000\nEin <i>Hund</i>.\n",
        "a.po": CATALOGUE.replace('""\n\n', '"Language: it\\n"\n\n').encode(),  # draws a warning
        "a.html": b"<title>Hund</title><script>Hund()</script>",
    }
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    run("mt-translate", systems[0], *files, "-o", "out", cwd=tmp_path)
    for name, data in files.items():
        assert server.translate_file(name, data) == (tmp_path / "out" / name).read_bytes() != data
    assert server.headers["Content-Disposition"] == "attachment; filename*=UTF-8''a.html"
    assert server.translate_file("a.tsv", b"Hund\tein Hund\n", column="2").endswith(b"\ta dog\n")
    assert b" dog " in server.translate_file("a.txt", FRENCH.encode(), source="auto")
    large = b"<!--" + b"x" * (3 << 20) + b"-->"  # more than an upload's buffer, or another body
    assert server.translate_file("a.html", large) == large


def test_a_files_name_is_only_a_name(server, tmp_path):
    (tmp_path / "own.txt").write_text("Katze")
    assert server.translate_file(f"..{tmp_path}/own.txt", b"ein Hund") == b"a dog"
    assert server.headers["Content-Disposition"].endswith("''own.txt")
    assert server.send(f"/download_file/{tmp_path}/own.txt")[0] == 404


def test_bad_files(server):
    assert "a.pdf: its name tells no format" in server.upload("a.pdf", b"%PDF")[1]["error"]
    assert server.upload("a.txt", b"Gr\xf6\xdfe")[1]["error"].startswith("a.txt:1: not valid utf-8")
    assert "limit is 5,000,000" in server.upload("a.txt", b"Hund" * 1_300_000)[1]["error"]
    assert "has 500,001 lines" in server.upload("a.txt", b"\n" * 500_001)[1]["error"]
    assert server.post("/translate_file", file="a.txt")[0] == 400
    for suffix in server.send("/frontend/settings")[1]["supportedFilesFormat"]:
        for data in (b"", b"\x89PNG\0\xff"):
            status, answer = server.upload(f"a{suffix}", data)
            assert status in (200, 400) and os.devnull not in str(answer), suffix


@pytest.mark.parametrize(
    "fields, message",
    [
        ({"q": ""}, "q is missing"),
        ({"q": []}, "q is an empty list"),
        ({"q": ["a", 1]}, "q[1] must be a string"),
        ({"q": {"a": "b"}}, "q must be a string"),
        ({"q": "\ud83d"}, "half of a surrogate pair"),
        ({"q": "a\0"}, "holds a NUL"),
        ({"q": "a" * 100_001}, "has 100,001 characters; the limit is 100,000"),
        ({"q": ["a" * 60_000] * 2}, "has 120,000 characters"),
        ({"q": ["a"] * 1001}, "has 1,001 texts"),
        ({"q": "a" * 10_001, "alternatives": 1}, "the limit is 10,000"),
        ({"source": None}, "source is missing"),
        ({"target": ["en"]}, "target must be a string"),
        ({"target": "fr"}, "no system translates de to fr; this server has de to en, fr to en"),
        ({"source": "?-"}, "no system translates"),
        ({"source": "de-" * 100}, "the limit is 64"),
        ({"format": "pdf"}, "text or html"),
        *(({"alternatives": bad}, "from 0 to 10") for bad in (11, -1, 1.5, "x", [1], True)),
    ],
)
def test_bad_fields(server, fields, message):
    status, answer = server.post("/translate", **{"q": "Hund"} | fields)
    assert status == 400 and message in answer["error"]


@pytest.mark.parametrize(
    "body, headers, message",
    [
        ('{"q": "Hund', JSON, "not valid application/json"),
        ("[" * 100_000, JSON, "not valid application/json"),
        ('["Hund"]', JSON, "must be a JSON object"),
        (b'{"q": "Gr\xf6\xdfe"}', JSON, "not valid UTF-8"),
        ("q=Gr%F6%DFe&source=de&target=en", FORM, "not valid UTF-8"),
        ("q=%F6", {"Content-Type": FORM["Content-Type"] + "; charset=x"}, "not valid"),
        (json.dumps({"q": "Hund"}), {"Content-Type": "text/plain"}, "Content-Type"),
        ("Hund", {"Content-Type": "multipart/form-data"}, "not valid multipart"),
        ("--a\r\nHund", {"Content-Type": "multipart/form-data; boundary=a"}, "not valid multipart"),
    ],
    ids=range(9),
)
def test_bad_bodies(server, body, headers, message):
    status, answer = server.send("/translate", body, headers)
    assert status == 400 and message in answer["error"]


def test_broken_http_is_not_logged(server):
    with server.connect() as connection:
        connection.connect()
        connection.sock.sendall(b"POST /translate?q=Ein geheimer Hund HTTP/1.1\r\n\r\n")
        assert b" 400 " in connection.sock.recv(100)


def test_a_large_body_is_refused_before_it_is_sent(server):
    for path, size in {"/translate": 2, "/translate_file": 20}.items():
        status, answer = server.send(path, "", JSON | {"Content-Length": (size << 20) + 1})
        assert status == 413 and f"over {size} MiB" in answer["error"]
    assert server.send("/translate", iter([b" " * (1 << 20)] * 3))[0] == 413  # of no stated length


def test_completion(server):
    text = "Der Hund sieht ein Katze."
    for prefix, whole in {
        "": "The dog",
        "The h": "The hound",
        "Our mongrel ": "Our mongrel",
    }.items():
        answer = server.post("/complete", q=text, prefix=prefix)
        assert answer == (200, {"translatedText": f"{whole} sees a cat."})
    assert server.post("/complete", q=text, prefix="a" * 10_001)[0] == 400


def test_learning_is_off_unless_asked_for(server, systems):
    assert server.post("/suggest", q="ein Hund", s="a pooch")[0] == 403
    assert mtpipe.load(systems[0]).lessons() == []


def test_a_suggestion_is_learned(tmp_path):
    german, french = write_systems(tmp_path)
    lesson = {"q": "Der Hund läuft.", "s": "The pooch dashes off."}
    with Server(german, french, "--learn", folder=tmp_path) as server:
        assert server.send("/frontend/settings")[1]["suggestions"]
        for bad in ({"s": " "}, {"s": "a" * 10_001}, {"q": ["a"]}, {"source": "auto"}):
            assert server.post("/suggest", **lesson | bad)[0] == 400
        form = urlencode(DE_EN | lesson)
        assert server.send("/suggest", form, FORM | {"Origin": "https://example.org"})[0] == 403
        assert server.send(f"/suggest?{form}")[0] == 405  # as a page's image would ask
        assert server.translate(lesson["q"]) == "The dog runs."
        assert server.send("/suggest", form, FORM) == (200, {"success": True})
        assert server.translate(f"{lesson['q']} Ein Hund.").startswith(lesson["s"])
        mtpipe.load(french).learn([("Un chien.", "One dog!")])
        assert server.translate("Un chien.", source="fr") == "One dog!"
    assert mtpipe.load(german).lessons() == [(lesson["q"], lesson["s"])]  # though it was killed


def test_a_glossary(systems, tmp_path):
    (tmp_path / "terms.tsv").write_text("Hund\tpuppy\n")
    with Server(systems[0], "--glossary", "terms.tsv", folder=tmp_path) as server:
        assert server.translate("ein Hund") == "a puppy"
