"""Text without spaces, in cleaning and in both aligners."""

import random

import pytest

import mtpipe
from mtpipe.sentalign.stems import Words
from mtpipe.text.unspaced import WordCutter
from mtpipe.text.whitespace import join_sentences
from tests.support import run

RAW = ["我喜欢猫。", "我喜欢狗。", "他喜欢猫。", "他看见狗。"]
CUT = ["我 喜欢 猫 。", "我 喜欢 狗 。", "他 喜欢 猫 。", "他 看见 狗 。"]
ENGLISH = ["I like cats .", "I like dogs .", "he likes cats .", "he sees dogs ."]


def write(folder, **texts):
    for name, lines in texts.items():
        (folder / name).write_text("".join(line + "\n" for line in lines))
    return [folder / name for name in texts]


@pytest.mark.parametrize(
    "line",
    [
        "明日は駅に行きたいです。",
        "ฉันชอบกินข้าว มากที่สุด",
        "ខ្ញុំចូលចិត្តញ៉ាំបាយ",
        "ຂ້ອຍມັກກິນເຂົ້າ",
        "ကျွန်တော်ထမင်းစားတယ်",
    ],
)
def test_raw_text_gains_only_spaces(line):
    words = WordCutter().lines(line.encode() + b"\n").decode().split()
    assert len(words) >= 3 and "".join(words) == line.replace(" ", "")


def test_another_segmenters_words_are_kept():
    lines = ["这 是 一 个 国家级 自然保护区 。", "中华人民共和国", "Grüße “so”"]
    assert list(map(WordCutter().line, lines)) == lines


def test_blocks_of_any_size_give_the_same_words():
    chance = random.Random(1)
    lines = [line.encode() + b"\n" for line in chance.choices(RAW + CUT + ENGLISH, k=1500)]
    assert b"".join(map(WordCutter().lines, lines)) == WordCutter().lines(b"".join(lines))


def test_cleaning_counts_words_and_changes_none(tmp_path):
    english = ["I would like to go to the station with you tomorrow.", "Yes."]
    japanese = [
        "明日あなたと一緒に駅に行きたいです。",
        "明日あなたと一緒に駅に行きたいですが、雨です。",
    ]
    run("mt-clean", *write(tmp_path, en=english, ja=japanese), tmp_path / "a", tmp_path / "b")
    assert (tmp_path / "b").read_text() == japanese[0] + "\n"


def test_links_count_the_words_that_are_written_and_shown(tmp_path):
    raw, cut, english = write(tmp_path, raw=RAW, cut=CUT, en=ENGLISH)
    done = run("mt-align-words", raw, english, "--words", tmp_path / "a", tmp_path / "b")
    assert "the source has no spaces" in done.stderr
    assert (tmp_path / "a").read_text() == cut.read_text()
    assert done.stdout == run("mt-align-words", cut, english).stdout
    assert "猫\tcats\t" in run("mt-links", "lexicon", raw, english, "-", stdin=done.stdout).stdout
    whole = run("mt-align-words", raw, english, "--no-segment").stdout
    assert whole.split() and all(link.startswith("0-") for link in whole.split())


def test_python_gives_the_words_with_the_links():
    assert mtpipe.segment_words(RAW) == CUT
    assert (2, 2) in mtpipe.align_words(RAW, ENGLISH)[0].links
    assert {i for i, _ in mtpipe.align_words(RAW, ENGLISH, segment=False)[0].links} == {0}


def test_sentences_are_matched_by_japanese_words_and_chinese_characters():
    assert Words(["あなたと学校", "我喜欢猫"]).stems(4)[0].lengths().tolist() == [3, 4]


@pytest.mark.parametrize(
    "marked",
    [
        "下雨了。|他说：“好！”|我们走吧。",
        "これはPC。|雨だ。",
        "雨 だ 。 |寒 い 。",
        "ฝนตก |ฉันอยู่บ้าน",
        "Go. |Now.",
    ],
)
def test_sentences_are_joined_as_their_script_joins_them(marked):
    assert join_sentences([part.strip() for part in marked.split("|")]) == marked.replace("|", "")


def test_a_bead_has_no_space_in_it():
    source = ["下雨了。", "我们在家。", "", "安娜8点来了。"]
    target = ["It rained, so we stayed in.", "", "Anna came at 8."]
    assert mtpipe.align_sentences(source, target)[0].source == "下雨了。我们在家。"
