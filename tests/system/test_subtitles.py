"""Sentences that run over several cues, and the lines that keep their shape."""

import random

import pytest

from mtpipe.documents.segments import text_of
from tests.system.prose import copying, opened, translated
from tests.system.toy import WordForWord, careless


def subtitles(*texts, seconds=None, pause=0, head=""):
    cues, at = [], 0
    for n, (text, length) in enumerate(zip(texts, seconds or [2] * len(texts)), 1):
        cues.append(f"{n}\n00:00:{at:02}.000 --> 00:00:{at + length:02}.000\n{text}\n")
        at += length + pause
    return head + "\n".join(cues)


@pytest.mark.parametrize(
    "cues, sentences",
    [
        (["Der Hund", "läuft,", "Katze.", "Ja."], ["Der Hund läuft, Katze.", "Ja."]),
        (
            ["Er sieht den", "Hund.", "Das ist neu", "Den nicht.", "Ja."],
            ["Er sieht den Hund.", "Das ist neu", "Den nicht.", "Ja."],
        ),
        (
            ["- Ja.\n- Der Hund", "läuft.", "Er", "- nein."],
            ["Ja.", "Der Hund läuft.", "Er", "nein."],
        ),
        (["Der Hund...", "...läuft."], ["Der Hund... läuft."]),
        (["<i>Der Hund</i>", "{\\an8}<i>läuft.</i>"], ["Der Hund läuft."]),
        (
            ["♪ der Hund", "läuft ♪", "[Tür]", "der", "ANNA: ein"],
            ["der Hund", "läuft", "[Tür]", "der", "ANNA", "ein"],
        ),
        (["犬が、", "走る", "猫"], ["犬が、走る", "猫"]),
        (["a"] * 12, [" ".join("a" * 10), "a a"]),
    ],
)
def test_which_cues_are_joined(cues, sentences):
    source = subtitles(*cues)
    assert list(map(text_of, opened("srt", source).segments)) == sentences
    assert translated("srt", source, copying()) == source


def test_a_pause_or_another_voice_ends_a_sentence():
    assert len(opened("srt", subtitles("Der Hund", "läuft.", pause=3)).segments) == 2
    assert len(opened("vtt", subtitles("<v A>Der Hund", "<v B>läuft.")).segments) == 2


def test_the_words_follow_their_links():
    source = subtitles("<i>Der rote\nHund sieht</i>", "<i>der <b>rote Katze</b>.</i>")
    assert translated("srt", source) == subtitles(
        "<i>The red\ndog sees</i>", "<i>the <b>red cat</b>.</i>"
    )
    late_verb = WordForWord(lambda pairs: [*pairs[:2], *pairs[3:-1], pairs[2], pairs[-1]])
    source = subtitles("Der Hund sieht", "der rote Katze nicht.")
    assert translated("srt", source, late_verb) == subtitles("The dog", "the red cat not sees.")


@pytest.mark.parametrize("seconds, first", [((1, 9), "aa bb cc"), ((9, 1), "aa bb cc dd ee ff gg")])
def test_without_links_the_times_decide(seconds, first):
    document = opened("srt", subtitles("der Hund", "ein Hund", seconds=seconds))
    output = document.render([["aa bb cc dd ee ff gg hh ii jj"]]).decode()
    assert output.splitlines()[2] == first


def test_cuts_suit_the_script_and_no_cue_is_empty():
    document = opened("srt", subtitles("der Hund", "ein Hund"))
    for words, cues in [
        (["我", "看见", "狗", "，", "它", "在", "跑", "。"], ["我看见狗，", "它在跑。"]),
        (["Vraiment ? Oui !"], ["Vraiment ?", "Oui !"]),
        (["Yes"], ["Yes", "Yes"]),
    ]:
        assert document.render([words]).decode() == subtitles(*cues)


@pytest.mark.parametrize("seed", range(20))
def test_every_cue_keeps_its_time_and_gets_words(seed):
    rng = random.Random(seed)
    words = ["der", "Hund", "rote,", "<b>ein Hund</b>", "läuft."]
    source = subtitles(*(" ".join(rng.choices(words, k=rng.randint(1, 4))) for _ in range(12)))
    output = translated("srt", source, careless(seed))
    for old, new in zip(source.split("\n\n"), output.split("\n\n"), strict=True):
        assert new.splitlines()[:2] == old.splitlines()[:2] and new.splitlines()[2].strip()
        assert new.count("<b>") == new.count("</b>")


@pytest.mark.parametrize(
    "format, cue",
    [
        ("vtt", "10:30 -> @."),
        ("srt", "10:30 -> 11:00 @."),
        ("srt", "{b}@{/b} @."),
        ("srt", "♪ @ ♪\n♪ @ ♪"),
        ("srt", "[@]\nANNA: @."),
        ("srt", "(@)\n@."),
        ("vtt", "<v A>@\n<v B>@"),
    ],
)
def test_cues_keep_their_shape(format, cue):
    source, target = (subtitles(cue.replace("@", text)) for text in ("der Hund", "the dog"))
    assert translated(format, source) == target


def test_a_speakers_name_stays_before_the_speech():
    cue = "1\n00:00:01,000 --> 00:00:02,000\n<i>ANNA: %s\n%s</i>\n"
    engine = WordForWord(lambda pairs: pairs[::-1])
    assert translated("srt", cue % ("Der", "Hund"), engine) == cue % ("Dog", "the")


def test_a_header_gets_the_targets_language():
    text = "WEBVTT\nLanguage: %s\n\n00:01.000 --> 00:02.000\n%s\n"
    assert translated("vtt", text % ("de", "Hund")) == text % ("en", "Dog")
