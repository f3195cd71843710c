"""The report of a real build, and its explanations on the page and in the terminal."""

import json
import re
import shutil

import pytest

from mtpipe.files import TextFile
from mtpipe.report.build import read_build
from mtpipe.report.explainer import ExplainedLine, Explainer
from mtpipe.report.steps import read_steps
from mtpipe.report.terminal import describe, explain_files
from mtpipe.system.engines.explanation import Attention, Explanation
from tests.support import failure, run


@pytest.fixture
def copy(work, tmp_path):
    return shutil.copytree(work, tmp_path / "copy")


def words(path):
    return path.read_text("utf-8").split()


def test_figures_of_the_build(work):
    build = read_build(work, "")
    sizes = {size.title: size for size in build.sizes}
    assert [size.lines for size in sizes.values()] == [302, 301, 15, 17]
    assert sizes["Dev"].tokens == [len(words(work / f"prepared/dev.{n}")) for n in ("de", "en")]
    assert [(drop.reason, drop.pairs) for drop in build.dropped] == [("duplicate", 1)]
    assert "repeats an earlier pair" in build.dropped[0].meaning
    known, dev = set(words(work / "clean/train.de")), words(work / "prepared/dev.de")
    assert build.unknown[0].tokens == sum(word not in known for word in dev) / len(dev)
    steps = {step.target: step for step in build.steps}
    assert steps["model/tuned.ini"].commands == ["mt-tune"] and "report.html" not in steps
    assert all(step.cpu_seconds > 0 and step.peak_bytes > 1 << 20 for step in steps.values())
    [weight] = [weight.value for weight in build.weights if weight.feature == "LM0"]
    assert f"\nLM0= {weight:.6g}\n" in (work / "system/moses.ini").read_text()


def test_test_text_is_prepared_as_the_dev_text_was(copy):
    for language in ("de", "en"):
        shutil.copy(copy / f"texts/dev.{language}", copy / f"texts/test.{language}")
    rows = [row[1:] for row in read_build(copy, "").unknown]
    assert len(rows) == 4 and rows[::2] == rows[1::2]


def test_commands_that_run_together_share_their_wall_time(tmp_path):
    for name, start, seconds in [("a", 10, 4), ("piece.1/b", 11, 1), ("piece.2/b", 20, 2)]:
        path = tmp_path / f"stamps/usage/model/lm/{name}.json"
        path.parent.mkdir(parents=True)
        record = {"command": path.stem, "start": start, "seconds": seconds}
        path.write_text(json.dumps(record | {"cpu_seconds": 1, "peak_bytes": start}))
    assert read_steps(tmp_path)[0] == [(10, "model/lm", ["a", "b ×2"], 6, 3, 20)]


def test_the_total_counts_overlapping_steps_once(browser, copy, tmp_path):
    shutil.rmtree(copy / "stamps/usage")
    for step, start, seconds in [("a", 10, 4), ("b", 12, 5), ("c", 100, 1)]:
        (copy / "stamps/usage" / step).mkdir(parents=True)
        record = {"command": step, "start": start, "seconds": seconds, "cpu_seconds": 2}
        (copy / f"stamps/usage/{step}/x.json").write_text(json.dumps(record | {"peak_bytes": 1}))
    run("mt-report", copy, "--explain", 2, "-o", tmp_path / "page.html")
    browser.open(tmp_path / "page.html")
    assert browser.each(".steps tfoot td")[1:3] == ["8.0", "6.0"]
    assert len(browser.each("article button")) == 2
    [note] = browser.each("[data-line='3'] .unexplained")
    assert "only lines up to 2" in note and "--explain 17" in note


def test_nothing_lies_off_a_phones_screen(browser, work):
    browser.resize(390, 800)
    browser.open(work / "report.html", "#line-1")
    browser.each("details", "e.open = true")
    cut = "e.scrollWidth > e.clientWidth + 1 && e.textContent.slice(0, 40)"
    assert not any(browser.each("html, #build-1 .card, article, .explanation > *", cut))
    assert 0 < max(browser.each(".rival, .weights td", "e.getBoundingClientRect().right")) <= 390


def test_the_builds_page(browser, work):
    browser.open(work / "report.html")
    tuning = "Dev mean of BLEU and chrF while tuning"
    titles = ["Corpora", "Dropped by cleaning", "Unknown words", tuning, "Weights"]
    assert browser.each("#build-1 h3") == [*titles, "Time and memory"]
    scores = re.findall(r"version:\S+ = (\S+)", (work / "test/score.txt").read_text())
    assert browser.each(".scores b") == scores
    assert "Quux" in browser.each(".example p")[0]
    assert len(browser.each("article button")) == 16 and not browser.each(".warning")


def test_an_explanation_by_keyboard(browser, work):
    browser.open(work / "report.html")
    browser.each("[data-line='1'] a", "e.focus()")
    browser.press("Tab")
    browser.press("Enter")
    source = (work / "test/source.de").read_text("utf-8").split("\n")[:1]
    [(_, _, [sentence])] = Explainer(work / "system", 1).explain(source)
    assert browser.each(".diagram bdi") == sentence.source + sentence.target
    assert len(browser.each(".diagram path")) == len(sentence.links) > 0
    assert browser.each(".phrases b bdi") == [phrase.chosen.text for phrase in sentence.phrases]
    assert browser.each(".shares tbody th") == [share.feature for share in sentence.shares]
    assert len(browser.each(".runner-up")) == len(sentence.runners_up) > 0
    browser.press("Tab")
    browser.press("Tab")
    assert len(browser.each(".phrase.lit")) == 2
    browser.each("article button", "e.ariaExpanded === 'true' || e.click()")
    assert "</script>" in browser.each("[data-line='16'] .diagram bdi")


def test_sections_follow_their_data(copy):
    for folder in ("test", "clean", "stamps/usage", "model"):
        shutil.rmtree(copy / folder)
    (copy / "model/neural").mkdir(parents=True)
    rows = ["update epoch seconds loss dev_loss dev_bleu", "100 1 3 5.5 5.6 ", "200 2 6 4 nan 12.5"]
    (copy / "model/neural/progress.tsv").write_text("\n".join(rows).replace(" ", "\t"))
    assert "<h3>Loss" not in run("mt-report", copy).stdout
    description = copy / "system/system.json"
    description.write_text(description.read_text().replace('"default"', '"hybrid"'))
    page = run("mt-report", copy).stdout
    titles = ["Corpora", "Loss", "Dev BLEU", "Weights"]
    assert re.findall("<h3>(.*?)</h3>", page) == titles and "<script" not in page
    assert "Dev: 12.50" in page and "Training: 4.00" in page


def test_saved_explanations_stand_until_the_system_changes(copy):
    saved, page = copy / "test/explanations.tsv", run("mt-report", copy).stdout
    saved.write_text(saved.read_text("utf-8").replace("Jump distance", "As saved"), "utf-8")
    assert run("mt-report", copy).stdout != page
    (copy / "system/moses.ini").touch()
    assert run("mt-report", copy).stdout == page
    older = saved.read_text("utf-8").replace(", 2]\t", "]\t")  # with no format
    saved.write_text(older, "utf-8")
    assert run("mt-report", copy).stdout == page


def test_comparing_folders_and_files(work, copy):
    output = copy / "test/output.en"
    output.write_text("Edited\n" + output.read_text("utf-8").split("\n", 1)[1], "utf-8")
    result = run("mt-report", work, copy, output)
    assert "translates 1 of its lines otherwise" in result.stderr
    assert result.stdout.count("<h2>Build of") == 2
    source = work / "texts/dev.de"
    pages = [run("mt-report", "-s", source, work / "system", "--threads", n).stdout for n in (1, 3)]
    assert pages[0] == pages[1]
    assert "with --source" in failure("mt-report", work / "system")
    shutil.copy(source, copy / "test/source.de")
    assert "give one text for all" in failure("mt-report", work, copy)


def test_the_explained_translation_is_mt_translates(work, tmp_path):
    lines = (work / "texts/test.de").read_text("utf-8").splitlines()
    lines += [
        "ICH HABE 17 ÄPFEL",
        "Siehe https://example.org/a %s & {0}",
        "4711",
        " ".join(lines * 2),
    ]
    (tmp_path / "in").write_text("\n".join(lines), "utf-8")
    expected = run("mt-translate", work / "system", stdin="\n".join(lines)).stdout.splitlines()
    text = b"".join(explain_files(work / "system", [TextFile(tmp_path / "in")], 2)).decode()
    assert re.findall(r"^Translation: *(.*)", text, re.M) == list(map(str.strip, expected))
    assert "(unknown)" in text and "Language model" in text and "Runners-up" in text
    for line in Explainer(work / "system", 1).explain(lines):
        for sentence in line.sentences:
            total = sum(share.score for share in sentence.shares)
            assert sum(phrase.gain for phrase in sentence.phrases) == pytest.approx(total, abs=0.05)
            assert all(runner_up.margin <= 0 for runner_up in sentence.runners_up)


def test_links_alone_in_the_terminal():
    lines = describe(ExplainedLine("Xyz", "Xyz", [Explanation(["Xyz"], ["Xyz"], [(0, 0)], [0])]))
    assert list(lines)[3:5] == ["  Word  Linked to", "  Xyz   Xyz (unknown)"]


def test_attention_in_the_terminal():
    attention = Attention(["a", "b", "c"], ["猫猫猫", "y"], [[0.05, 0.15, 0.8], [1, 0, 0]])
    lines = describe(ExplainedLine("", "", [Explanation([], [], attention=attention)]))
    assert list(lines)[3:6] == [
        "  Word    Attends to",
        "  猫猫猫  c 80%, b 15%",
        "  y       a 100%",
    ]
