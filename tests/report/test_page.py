"""Reports on plain files, as Chromium shows them."""

import json
import random

import pytest
import sacrebleu

from mtpipe.metrics.settings import ScoreSettings
from mtpipe.report.charts import BOTTOM, TOP, line_chart
from mtpipe.report.explainer import ExplainedLine
from mtpipe.report.inputs import Texts
from mtpipe.report.outputs import Output
from mtpipe.report.page import render
from mtpipe.report.scores import length_bands
from mtpipe.report.sentences import explanation_json
from mtpipe.report.terminal import describe
from mtpipe.system.engines.explanation import Attention, Explanation, Loss, Option, Phrase, RunnerUp
from tests.support import failure, run

TEXTS = {
    "source": ["Die Katze saß.", "Ein Hund bellt, zweimal.", "Größe", ""],
    "ref": ["The cat sat on the mat.", "A dog barks, twice.", "Size", ""],
    "old": ["the the cat sat on a mat.", "A dog barks, twice.", "Size", "stray"],
    "new": ["The cat sat on the mat.", "One hound", "Size", ""],
}
BOTH = "-s source -r ref old new"
MARKUP = (
    "</script><script>window.ran=1</script><img src=x onerror='window.ran=1'> <!-- &amp; {{7*7}}"
)


def write(folder, texts):
    for name, lines in texts.items():
        (folder / name).write_text("".join(line + "\n" for line in lines), "utf-8")


@pytest.fixture
def show(browser, tmp_path):
    def show(arguments, *more, texts=TEXTS):
        write(tmp_path, texts)
        run("mt-report", *arguments.split(), *more, "-o", "page.html", cwd=tmp_path)
        browser.open(tmp_path / "page.html")

    return show


def listed(browser):
    return browser.each("article", "+e.dataset.line")


def test_scores_are_mt_scores(browser, show, tmp_path):
    show(BOTH)
    call = "mt-score ref -i old new -m bleu -m chrf --json".split()
    records = json.loads(run(*call, cwd=tmp_path).stdout)
    assert browser.each(".scores b") == [f"{record['score']:.2f}" for record in records]
    expected = [sacrebleu.sentence_bleu(TEXTS[n][0], TEXTS["ref"][:1]) for n in ("old", "new")]
    assert browser.each("[data-line='1'] .score") == [f"{s.score:.1f}" for s in expected]
    assert browser.each("nav a") == ["Scores", "Sentences"]


def test_order_and_search(browser, show):
    show(BOTH, "-m", "bleu", "-m", "ter")
    assert listed(browser) == [2, 1, 3, 4]
    browser.choose("#order", "Furthest ahead")
    browser.choose("#system", "new")
    assert listed(browser) == [1, 3, 4, 2]
    browser.choose("#metric", "TER")
    browser.choose("#order", "Worst score")
    assert listed(browser)[0] == 2
    browser.press("/")
    browser.call("Input.insertText", text="BARKS, tw")
    assert listed(browser) == [2]
    browser.choose("#search", "gro\u0308ße")
    assert listed(browser) == [3]
    browser.choose("#search", "(.*")
    assert listed(browser) == [] and browser.each("#count") == ["No sentence has that text."]


def test_matches_are_marked_as_bleu_counts_them(browser, show):
    show("-r ref old")
    marks = browser.each("[data-line='1'] .sentence span", "[e.className, e.textContent]")
    assert marks == [["missed", "The"], ["m1", "the"], ["m3", "cat sat on"], ["m2", "mat."]]
    cases = [[random.Random(n + k).choices("abc", k=9) for k in range(3)] for n in range(0, 150, 3)]
    script = f"{json.dumps(cases)}.map(([h, ...r]) => matchLevels(h, r).filter(Boolean).length)"
    for marked, (words, *references) in zip(browser.value(script), cases, strict=True):
        lines = [" ".join(own) for own in references]
        assert marked >= sacrebleu.sentence_bleu(" ".join(words), lines).counts[0]
    assert browser.value("matchLevels(['a', 'a', 'b'], [['a', 'b']])") == [0, 2, 2]


def test_text_stays_text(browser, show):
    lines = [MARKUP, 'a\\"b \u2028 𝒳']
    show(BOTH, "--name", MARKUP, "--name", "b", texts=dict.fromkeys(TEXTS, lines))
    assert browser.each("[data-line='1'] .sentence") == [MARKUP] * 4
    assert browser.each(".scores bdi") == [MARKUP, "b"]
    assert browser.value("[document.title, window.ran ?? 0, document.images.length]") == [
        f"{MARKUP} and b", 0, 0,
    ]  # fmt: skip


def test_right_to_left_text(browser, show):
    arabic = ["Linux نظام تشغيل حر.", "القطة على السجادة."]
    show(
        "-s source -r ref old",
        texts={"source": ["Linux is free.", "A cat."], "ref": arabic, "old": arabic},
    )
    directions = browser.each("[data-line='1'] .sentence", "getComputedStyle(e).direction")
    assert directions == ["ltr", "rtl", "rtl"]


def test_each_line_has_its_own_direction(browser, show):
    lines = {
        "Click <b>Save</b> & close the <i>window</i>.": "ltr",
        "if a < b && c > d then stop": "ltr",
        "Use &amp; for an ampersand.": "ltr",
        "أصدرت شركة Microsoft نظام Windows الجديد أمس.": "rtl",
        "جلست القطة على السجادة.": "rtl",
        "קניתי iPhone חדש אתמול!": "rtl",
        "猫坐在垫子上。": "ltr",
        "Press <Enter> to continue with the installation.": "ltr",
        "The file <name>.txt was not found in this folder.": "ltr",
        "The word שלום is a greeting in Hebrew.": "ltr",
    }
    show("-s old -r old old", texts={"old": lines})
    shown = browser.each(".sentence", "[e.textContent, getComputedStyle(e).direction]")
    assert shown == [[*pair] for pair in lines.items() for _ in range(3)]


def view(browser):
    return browser.each("#controls input, #controls select", "e.value"), listed(browser)


def test_the_address_keeps_the_view(browser, show):
    lines = [f"{'red light' if n % 2 else 'stop'} {'x ' * n}" for n in range(160)]
    show("-s old -r old old new ref", texts=dict.fromkeys(TEXTS, lines))
    browser.choose("#search", "red l")
    browser.choose("#order", "Longest")
    browser.each("#shown label:last-child input, #next", "e.click()")
    second_page = view(browser)
    assert second_page[1] == list(range(60, 0, -2))
    browser.each("[data-line='8'] a", "e.click()")
    browser.reload()
    assert view(browser) == second_page and len(browser.each("article:first-child .score")) == 2
    assert browser.value("document.activeElement.dataset.line") == "8"
    browser.each("nav a[href^='#scores']", "e.click()")
    assert view(browser) == second_page and browser.value("scrollY") < 100
    browser.choose("#search", "stop")
    browser.choose("#order", "Line")
    assert listed(browser)[:2] == [1, 3]
    for _ in range(2):
        browser.back()
        assert view(browser) == second_page


def test_an_edited_address_does_no_harm(browser, show, tmp_path):
    show(BOTH)
    browser.open(tmp_path / "page.html", "#line-99&order=Best&page=7&hide=x&search=%")
    assert view(browser) == (["%", "Largest difference", "old", "BLEU"], [])
    browser.open(tmp_path / "page.html", "#line-3&search=hound")
    assert view(browser)[0][0] == "" and browser.value("document.activeElement.dataset.line") == "3"


@pytest.mark.parametrize(
    "query, hits",
    [
        ("ampeln ", ["Ampeln", "AMPELN"]),
        ("geht's  nicht", ["geht’s nicht"]),
        ("it’s", ["It's"]),
        ('"so"', ["„so“"]),
        ("οδός", ["ΟΔΌΣ"]),
        ("café-fin", ["cafe\u0301‑ﬁn"]),
        ("istanbul", ["İstan\u00adbul"]),
    ],
)
def test_search_marks_its_hits(browser, tmp_path, query, hits):
    lines = ["Die Ampeln, die AMPELN.", "So geht’s nicht", "It's „so“", "𝒳 ΟΔΌΣ", "İstan\u00adbul"]
    lines += ["cafe\u0301‑ﬁn"]
    texts = Texts([], [["nicht"] * len(lines)], [])
    page = render(["a"], texts, [Output(lines, {})], ScoreSettings(["bleu"]))
    (tmp_path / "page.html").write_bytes(page)
    browser.open(tmp_path / "page.html")
    browser.choose("#search", query)
    assert "".join(browser.each("mark")) == "".join(hits)
    assert browser.each(".sentence")[1:] == [lines[listed(browser)[0] - 1]]


def test_stars_are_explained(browser, show):
    show(BOTH)
    assert "A star (*) marks a p below 0.05" in browser.each("#scores .note")[0]


def test_chinese_is_scored_and_marked_by_characters(browser, show):
    show("-r ref old", texts={"ref": ["我们今天下午去图书馆。"], "old": ["我们今天上午去图书馆。"]})
    assert float(browser.each(".scores b")[0]) > 50 and browser.each(".sentence .missed") == ["下"]


def test_no_reference(browser, show):
    show("old new")
    assert listed(browser) == [2, 4, 1, 3] and browser.each("nav a") == ["Sentences"]


def test_three_thousand_sentences(browser, show, tmp_path):
    words = [f"w{n}" for n in range(40)]
    texts = {
        name: [" ".join(random.Random(f"{name}{n}").choices(words, k=20)) for n in range(3000)]
        for name in (*TEXTS, "third")
    }
    show(BOTH, "third", "-m", "bleu", texts=texts)
    first = listed(browser)
    timed = "(t => (list(), document.body.offsetHeight, performance.now() - t))(performance.now())"
    assert len(first) == 50 and min(browser.value(timed) for _ in range(3)) < 1000
    browser.each("#next", "e.focus()")
    browser.press("Enter")
    assert browser.each("#count") == ["51–100 of 3,000"] and not {*first} & {*listed(browser)}
    browser.each("#shown label:last-child input", "e.click()")
    assert len(browser.each("article:first-child .score")) == 2
    browser.open(tmp_path / "page.html", "#line-2999")
    assert browser.value("document.activeElement.dataset.line") == "2999"


@pytest.fixture
def explain(browser, tmp_path):
    def explain(explanation):
        source, target = " ".join(explanation.source), " ".join(explanation.target)
        outputs = [Output([target], {0: explanation_json([explanation])})]
        page = render(["net"], Texts([source], [], []), outputs, ScoreSettings([]))
        (tmp_path / "page.html").write_bytes(page)
        browser.open(tmp_path / "page.html", "#line-1")

    return explain


@pytest.mark.parametrize("way", [1, -1])
def test_links_between_opposite_scripts_do_not_cross(browser, explain, way):
    sides = ["the cat sat down".split(), "החתול ישב על השטיח".split()][::way]
    explain(Explanation(*sides, [(n, n) for n in range(4)]))
    ends = browser.each(".diagram path", "[0, 1e6].map(at => e.getPointAtLength(at).x)")
    assert len(ends) == 4 and sorted(ends) == sorted(ends, key=lambda end: end[1]) == ends[::-way]
    assert "as the translation’s do" in browser.each(".explanation .note")[0]


def test_options_that_lost(browser, explain):
    rivals = [Option(f"r{n}", -n, 0.1) for n in range(19)]
    losses = [Loss(-0.5, "Language model")] * 4 + [Loss(0.25, "Word count")]
    phrase = Phrase((0, 1), (0, 1), -1, Option("x", -4.5, 0.2), rivals, losses)
    explanation = Explanation(["a"], ["x"], [(0, 0)], [0], [phrase], [], [RunnerUp(["y"], -1, [])])
    explain(explanation)
    reasons = [" here −0.50: Language model"] * 4 + [" here +0.25: missed by the search"]
    assert browser.each(".reason") == reasons
    assert sum(browser.each(".rival", "e.checkVisibility()")) == 5
    assert browser.each(".phrases summary", "(e.focus(), e.textContent)") == ["and 14 more"]
    browser.press("Enter")
    assert sum(browser.each(".rival", "e.checkVisibility()")) == 19
    assert browser.each(".note .unknown, .note .changed") == ["Orange words"] * 2
    [row] = [row for row in describe(ExplainedLine("a", "x", [explanation])) if "r0" in row]
    assert "r3 (-3.00, 10%, here -0.50: Language model)" in row and row.endswith("search); 14 more")


@pytest.mark.parametrize("target", ["y of x", "ב של א"])
def test_a_derivation_is_a_tree(browser, explain, target):
    second, joint, first = words = target.split()

    def rule(source, target, text, parent):
        return Phrase(source, target, -1, Option(text, -1, 0.5), [], [], parent)

    rules = [rule((0, 3), (0, 3), f"[2] {joint} [1]", -1)]
    rules += [rule((2, 3), (0, 1), second, 0), rule((0, 1), (2, 3), first, 0)]
    explain(Explanation(["a", "<no>", "b"], words, [(0, 2), (1, 1), (2, 0)], [], rules))
    assert browser.each(".trees > li > .rule > *") == ["[1] <no> [2] ", f"[2] {joint} [1]"]
    assert browser.each(".trees li li .rule") == [f"[2]b {second}", f"[1]a {first}"]
    top, left, right = browser.each(".rule", "e.getBoundingClientRect().toJSON()")
    assert top["bottom"] < left["top"] == right["top"]
    assert (left["left"] < right["left"]) == target.isascii()
    assert browser.each(".diagram .phrase .phrase") == ["a", "b", second, first]
    assert len(browser.each(".diagram path")) == 3


def test_attention_is_a_heat_map(browser, explain):
    attention = Attention(["▁a", "<b>"], ["x", "y", "z"], [[0.9, 0.1], [0.25, 0.75], [0, 1]])
    explain(Explanation(["a<b>"], ["xyz"], attention=attention))
    assert browser.each(".explanation h3") == ["Attention"]
    assert browser.each(".heat tbody tr:nth-child(2) td", "e.title") == [
        "▁a → y: 25%",
        "<b> → y: 75%",
    ]


def test_files_as_saved_give_the_same_page(tmp_path):
    write(tmp_path, TEXTS)
    call = ["mt-report", "-s", "source", "-r", "ref", "--name", "old"]
    page = run(*call, "old", cwd=tmp_path).stdout
    windows = "\ufeff" + "\r\n".join(TEXTS["old"])
    assert run(*call, "-", stdin=windows, cwd=tmp_path, env={"LC_ALL": "C"}).stdout == page


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("-r ref short", "ref has 4, short has 1"),
        ("empty", "empty: is empty"),
        (".", "holds no system"),
        ("-r long long -m ter", "long:1: line has over 1,000 words"),
        ("old new --name a", "give a --name for each"),
    ],
)
def test_bad_input_leaves_no_page(tmp_path, arguments, message):
    write(tmp_path, TEXTS | {"short": ["a"], "empty": [], "long": ["a " * 1001]})
    assert message in failure("mt-report", *arguments.split(), "-o", "page", cwd=tmp_path)
    assert not (tmp_path / "page").exists()


@pytest.mark.parametrize("lengths", [[0], [3] * 9, [1, 1, 1, 1, 50], list(range(100))])
def test_bands_hold_each_sentence_once(lengths):
    bands = length_bands(lengths)
    assert sorted(line for band in bands for line in band.lines) == list(range(len(lengths)))
    for label, lines in bands:
        bounds = [int(bound) for bound in label.split("–")]
        assert lines and all(bounds[0] <= lengths[line] <= bounds[-1] for line in lines)


@pytest.mark.parametrize("values", [[0], [7.5, 7.5], [33.31, 33.29], [-2, 1e6], range(5000)])
def test_charts_hold_their_points(values):
    chart = line_chart("", "", {"line": list(enumerate(values))})
    assert all(TOP <= y <= BOTTOM for _, y, _ in chart.lines["line"])
    assert chart.lines["line"][-1][2] == values[-1] and len(chart.lines["line"]) <= 501
    assert 1 <= len(chart.y_ticks) <= 7 and chart.x_ticks
