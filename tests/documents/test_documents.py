import textwrap

import pytest

from mtpipe.documents.registry import read_paragraphs
from mtpipe.documents.units import Paragraph
from mtpipe.errors import UserError
from mtpipe.files import TextFile

PROSE = [
    "Die Kommission hat dem Parlament einen Bericht über die Lage der Fischerei vorgelegt. " * 4,
    "Eine Überschrift",
    "Der Rat wird diesen Bericht im Januar prüfen und dann eine Entscheidung treffen. " * 3,
]


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_paragraphs(TextFile(tmp_path / name)))

    return read


def texts(paragraphs):
    return [paragraph.text for paragraph in paragraphs]


@pytest.mark.parametrize("width", [50, 72, 100, 9999])
@pytest.mark.parametrize("gap", ["\n\n", "\r\n \r\n"])
def test_wrapping_makes_no_difference(read, width, gap):
    text = gap.join(textwrap.fill(paragraph, width) for paragraph in PROSE)
    assert texts(read("a.txt", text)) == [paragraph.strip() for paragraph in PROSE]


@pytest.mark.parametrize("end", ["", " ."])
def test_a_sentence_a_line_is_not_joined(read, end):
    lines = ["word " * (3 + n * 7 % 20) + "last" + end for n in range(60)]
    assert texts(read("a.en", "\n".join(lines))) == lines


def test_html_gives_the_text_that_a_reader_sees(read):
    page = """<title>T &amp; t</title><style>p {}</style><script>a<b</script>
        <p>One <b>bo</b>ld<!-- no --> word,\n wrapped&nbsp;here<br>Next<p>&lt;b&gt; open
        <ul><li>a<ul><li>b</ul>c</ul><pre>ls -l</pre><table><tr><td>x<td>y</table>end"""
    expected = ["T & t", "One bold word, wrapped here", "Next", "<b> open", *"abcxy", "end"]
    assert texts(read("a.HTML", page)) == expected
    assert read("empty.html", "") == []


def test_html_may_name_its_encoding(read):
    page = '<meta charset="iso-8859-1"><p>Grüße'
    assert read("a.html", page.encode("latin-1")) == read("b.html", page) == [Paragraph("Grüße")]
    with pytest.raises(UserError, match="--encoding"):
        read("c.html", "<p>Grüße".encode("latin-1"))


def test_html_is_never_silently_cut_short(read):
    assert texts(read("a.html", "<font>" * 1000 + "deep")) == ["deep"]
    assert texts(read("b.html", "<div>" * 5000 + "deep")) == ["deep"]


def test_subrip(read):
    cues = (
        "1\n00:00:01,500 --> 00:00:02,000 X1:4\n{\\an8}<i>Two</i>\nlines <a> &amp;\n\n"
        "2\n00:00:03,000 --> 00:00:04,000\n\n3\n01:00:05.25-->01:00:06,000\n1984\n"
    )
    assert read("a.srt", cues) == [("Two lines <a> &amp;", 1.5, 2), ("1984", 3605.25, 3606)]


def test_webvtt(read):
    cues = (
        "WEBVTT\n\nSTYLE\n::cue {}\n\nintro\n00:01.000 --> 00:02.000 align:left\n"
        "<v Ann>Tom <00:01.200>&amp; <00:01.500><c.x>I</c>\n\nNOTE no speech\n\n"
        "outro\n00:03.000 --> 00:04.000\n&lt;b&gt;\n"
    )
    assert read("a.vtt", cues) == [("Tom & I", 1, 2), ("<b>", 3, 4)]


@pytest.mark.parametrize(
    ("content", "message"),
    [("1\n00:00:01,000 -> 00:00:02,000\nHi", "srt:2: bad"), ("Hi", "no cue")],
)
def test_bad_subtitles(read, content, message):
    with pytest.raises(UserError, match=message):
        read("a.srt", content)


def test_a_byte_order_mark_names_the_encoding(read):
    cue = "1\r\n00:00:01,000 --> 00:00:02,000\r\nGrüße\r\n"
    assert texts(read("a.srt", cue.encode("utf-16"))) == ["Grüße"]
    assert texts(read("a.html", "<p>Grüße".encode("utf-16"))) == ["Grüße"]
