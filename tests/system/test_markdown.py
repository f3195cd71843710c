import random
from collections import Counter

import pyromark
import pytest
import turbohtml
import yaml

from tests.support import run
from tests.system.prose import copying, opened, translated
from tests.system.test_documents import SAVINGS
from tests.system.toy import WordForWord, backwards, careless

# Each @ is to be translated, and each % left.
FILES = [
    "# @ {#der}\n\n@\n===\n\n> - @\n>\n>   1. @\n\n---\n",
    "```der\n%\n```\n\n    %\n\n@ `%` $der$ <http://der.ein>\n",
    "- [ ] @\n- [x] @\n",
    "@ | @\n-|:-:\n@ | `%`\n",
    "@.[^der] @.[^ein]\n\n[^der]: @\n\n    @\n",
    '[![@](der.png "@")](der) \n\n[@][der]\n\n[@][ein]\n\n[der]: ein "@"\n',
    "@  \n@\\\n@.\n@\n",
    "---\ntitle: @\nslug: %\nsummary: [%]\nauthor:\n  title: %\n---\n@\n",
    '+++\ntitle = "@"\nslug = "%"\n+++\n',
    "---\n@\n---\n",
    '> <p title="@">\n>   <b>@</b>\n> </p>\n\n<pre>\n%\n\n%</pre>\n',
    '@ <kbd>%</kbd> <span translate="no">%</span> <img alt="@"><br>@<!-- % -->\n',
    '<div translate="no">\n\n%\n\n<div>%</div>\n\n%\n\n</div>\n\n@\n',
    "> [!NOTE]\n> @\n\n:::der\n@\n:::\n\n!!! der\n    @\n",
    "[@]({{ der }}/ein){: .der} {{< der ein=\"%\" >}} [[%]]\n\nimport der from 'ein';\n",
    '!!! der "@"\n\n    @\n\n    ```\n    %\n    ```\n\n    ???+ ein\n        @\n\n        @\n',
    '=== "@"\n    - @\n\n    @\n\n        %\n\n```\n!!! der "%"\n```\n',
    "{{< highlight c >}}\n%\n{{< /highlight >}}\n\n@ \\(% = 1\\) \\(@\\)\n",
    "Größe 日本 😀\n\n@ \\*5\\* &copy; a_b\n",
]


@pytest.mark.parametrize("text", FILES)
def test_only_the_text_changes(text):
    source, target = (
        text.replace("%", "Der Hund").replace("@", own) for own in ("Der Hund", "The dog")
    )
    assert translated("markdown", source) == target
    assert translated("markdown", source, copying()) == source


@pytest.mark.parametrize("saving", SAVINGS.values(), ids=SAVINGS)
def test_it_is_saved_as_it_was(saving):
    text = "---\ntitle: @\n---\n# @\n\n- @\n"
    assert translated("markdown", saving(text.replace("@", "Hund"))) == saving(
        text.replace("@", "Dog")
    )


BACKWARDS = {
    "der **rote _Hund_** ~~läuft~~": "~~runs~~ **_dog_ red** the",
    "der [rote Hund](a 'ein Hund') mit ![ein Hund](b)": "![dog a](b) with [dog red](a 'dog a') the",
    "der [Hund] und [Katze][]\n\n[hund]: a\n[katze]: b": (
        "[cat][Katze] and [dog][Hund] the\n\n[hund]: a\n[katze]: b"
    ),
    "der <b>rote Hund</b> <der>": "<der> <b>dog red</b> the",
    "> der rote Hund und der rote Hund sieht der\n> Katze mit `a\n> b` und": (
        "> and `a b` with cat the sees dog red the\n> and dog red the"
    ),
}


@pytest.mark.parametrize("source", BACKWARDS)
def test_markup_follows_its_words(source):
    assert translated("markdown", source, backwards()) == BACKWARDS[source]


def structure(text):
    tree = turbohtml.parse(pyromark.html(text, options=pyromark.Options(2 | 4 | 8 | 16)))
    return Counter((own.tag, own.attr("href"), own.attr("src")) for own in tree.select("*"))


MARKS = "1.|2)|-|+|#|>|*a*|_b_|`c`|[d]|[e](f)|<g>|&amp;|\\|~~h~~|***|===|```|!|a\nb|$i$|{#j}".split(
    "|"
)


@pytest.mark.parametrize("frame", ["x", "# x", "> - x", "a|b\n-|-\nx|2", "![x](a)", "[x](a)"])
def test_whatever_the_model_writes_stays_text(frame):
    source = frame + "\n\n[d]: k\n"
    document = opened("markdown", source)
    for text in [f"{mark} y {mark}" for mark in [*MARKS, "|"]]:
        new = [[text if piece == "x" else piece for piece in own] for own in document.segments]
        output = document.render(new).decode()
        assert structure(output) == structure(source)
        again = [p for own in opened("markdown", output).segments for p in own]
        assert text.replace("\n", " ") in again


def test_emphasis_that_marks_cannot_spell_gets_tags():
    document = opened("markdown", "a **b** c")
    [[_, start, _, end, _]] = document.segments
    assert (
        document.render([["他", start, "「好」", end, "了"]]).decode()
        == "他<strong>「好」</strong>了"
    )


def test_two_emphases_that_touch_do_not_become_a_strong_one():
    document = opened("markdown", "*a* *b*")
    [[first, _, first_end, _, second, _, second_end]] = document.segments
    output = document.render([[first, first_end, "c", second, second_end]])
    assert output == b"<em></em>c<em></em>"


@pytest.mark.parametrize("seed", range(30))
def test_the_structure_survives_a_careless_engine(seed):
    rng = random.Random(seed)
    pieces = (
        "der|Hund|rote|1.|*ein Hund*|**der _rote_**|[Hund](a)|`b`|![ein](c)|\\#|\\*|(mit)|,".split(
            "|"
        )
    )
    lines = ("der " + " ".join(rng.choices(pieces, k=8)) for _ in range(5))
    source = "# {}\n\n> {}\n> {}\n\n- {}\n\na|b\n-|-\n{}|c\n".format(*lines)
    assert structure(translated("markdown", source, careless(seed))) == structure(source)


@pytest.mark.parametrize("value", ["a", "'a'", '"a"', ">\n  a\n  b", "a # b", "\n  a"])
@pytest.mark.parametrize("text", ["no", "a: b", 'a "b" #c', "[a]", "12", "ä"])
def test_front_matter_stays_yaml(value, text):
    output = opened("markdown", f"---\ntitle: {value}\nn: 1\n---\n").render([[text]])
    assert next(yaml.safe_load_all(output)) == {"title": text, "n": 1}


def test_a_corpus_gets_the_text_that_a_reader_sees():
    text = "# A *b*\n\nSee [the\nhelp](a 't') for `x`.[^1]\n\n```\nno\n```\n<p>c &amp; d</p>\n"
    done = run("mt-import", "--format", "markdown", stdin=text)
    assert done.stdout.splitlines() == ["A b", "See the help for x.", "c & d"]


@pytest.mark.parametrize(
    ("source", "target"),
    [
        ("# Der Hund\n[x](#der-hund)", '# <a id="der-hund"></a>The dog\n[x](#der-hund)'),
        ("Hund `ä.b`!\n--\n[x]: #hund-ab", '<a id="hund-ab"></a>Dog `ä.b`!\n--\n[x]: #hund-ab'),
        ("# Hund ä\n[x](f.md#hund-%C3%A4)", '# <a id="hund-ä"></a>Dog ä\n[x](f.md#hund-%C3%A4)'),
        ("# Hund\n# Hund\n[x](#hund-1)", '# Dog\n# <a id="hund-1"></a>Dog\n[x](#hund-1)'),
        ("# Hund {#hund}\n[x](#hund)", "# Dog {#hund}\n[x](#hund)"),
        (
            "# Hund\n[x](g.md#hund) [x](http://a/f#hund)",
            "# Dog\n[x](g.md#hund) [x](http://a/f#hund)",
        ),
    ],
)
def test_a_heading_that_is_linked_to_keeps_its_anchor(source, target):
    assert translated("markdown", source) == target


def test_a_generators_blocks_keep_their_lines_and_code():
    text = "{{< a >}}\n@\n{{< /a >}}\n{% highlight c %}\nder Hund\n\nein\n{% endhighlight %}\n@\n"
    engine = WordForWord(lambda pairs: pairs[::-1])
    output = translated("markdown", text.replace("@", "der Hund"), engine)
    assert output == text.replace("@", "dog the")
