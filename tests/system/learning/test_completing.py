import random

import pytest

import mtpipe
from mtpipe.errors import UserError
from mtpipe.system.completing import spliced
from tests.system.learning.demo import lines
from tests.system.toy import translator


@pytest.mark.parametrize(
    "prefix, whole",
    [
        ("", "The dog sees a cat."),
        ("The do", "The dog sees a cat."),
        ("A c", "A cat the dog sees."),  # what it passed over is still to do
        ("The mongrel ", "The mongrel sees a cat."),
        ("the DOG  se", "the DOG  sees a cat."),
        ("The dog, alas, s", "The dog, alas, sees a cat."),
        ("The dog sees a cat. ", "The dog sees a cat. "),
    ],
)
def test_the_rest_translates_what_the_prefix_leaves(toy, prefix, whole):
    assert mtpipe.load(toy).complete("Der Hund sieht ein Katze.", prefix) == whole


def test_tags_and_placeholders_come_once(toy):
    text, system = "Der <b>Hund</b> sieht %d Hunde.", mtpipe.load(toy)
    assert system.complete(text, "Our <b>d") == "Our <b>dog</b> sees %d dogs."
    assert system.complete(text, "Our <b>dog</b> spies %d") == "Our <b>dog</b> spies %d dogs."


def test_letters_choose_among_the_translations_of_a_word_and_its_lessons(demo):
    system = mtpipe.load(demo)
    system.learn([("Der Hund schläft.", "The hound sleeps."), ("Ein Hund.", "A pooch.")])
    found = [system.complete("Wo ist mein Hund?", f"Where is my {letter}") for letter in "dhp"]
    assert found == [f"Where is my {word}?" for word in ("dog", "hound", "pooch")]


def test_any_prefix_is_kept_as_typed(demo):
    system, rng = mtpipe.load(demo), random.Random(1)
    junk = [*"<>&%{}|'\"\n\t İ犬\u0301", "<b>", "%s", " the ", "x" * 300, "a " * 300]
    for source, target in list(zip(lines("test.de"), lines("test.en")))[:60]:
        source = rng.choice([source, source, source + rng.choice(junk) + source, rng.choice(junk)])
        prefix = target[: rng.randrange(len(target))] + "".join(rng.sample(junk, rng.randrange(3)))
        assert system.complete(source, prefix).startswith(prefix)
    with pytest.raises(UserError, match="10,000 characters"):
        system.complete("Hund", "a" * 10_001)


def test_without_phrases_the_usual_translation_is_joined_on(toy):
    assert translator(toy).complete("Der Hund läuft.", "Our dog r") == "Our dog runs."


@pytest.mark.parametrize(
    "prefix, translation, whole",
    [
        ('Er sagt "J', "Er sagt „ja“.", 'Er sagt "Ja“.'),
        ("Die Katzx", "Die Katzen schlafen", "Die Katzx schlafen"),
        ("犬が", "犬が走る。", "犬が走る。"),
        ("abc", "", "abc"),
    ],
)
def test_splicing(prefix, translation, whole):
    assert spliced(prefix, translation) == whole
