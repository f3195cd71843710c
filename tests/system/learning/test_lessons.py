"""What lessons do to translations."""

import random
import shutil
from itertools import product
from pathlib import Path

import pytest

import mtpipe
from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.system.drafts import Request
from mtpipe.system.learning.example import LONGEST, Example
from mtpipe.system.learning.file import Lesson
from mtpipe.system.translator import Translator
from tests.system.learning.demo import lines, make
from tests.system.toy import translator, write_system

HOUND = "Der Hund schläft im Garten.", "The hound is sleeping in the garden."
OTHERS = ["Mein Hund ist krank.", "Ich sehe einen Hund.", "Wo ist der Hund?"]


def test_a_corrected_word_is_used_elsewhere_until_it_is_corrected_again(demo):
    system = mtpipe.load(demo)
    assert all("dog" in text for text in system.translate(OTHERS))
    system.learn([HOUND])
    assert all("hound" in text for text in system.translate(OTHERS))
    system.learn([("Unser Hund hat Hunger.", "Our pooch is hungry.")])
    assert all("pooch" in text for text in system.translate(OTHERS))
    assert system.translate([HOUND[0]]) == [HOUND[1]]


def test_a_later_pair_leaves_no_trace_of_the_one_it_replaces(demo):
    system = mtpipe.load(demo)
    system.learn([HOUND])
    system.learn([(f" {HOUND[0]}".replace(" ", "  "), "The dog is sleeping in the garden.")])
    assert len(system.lessons()) == 1
    for own in system, mtpipe.load(demo):
        assert all("dog" in text for text in own.translate([HOUND[0], *OTHERS]))


def test_a_new_word_is_learned_and_carries_its_tag(demo):
    system = mtpipe.load(demo)
    system.learn([("Ich habe ein Schnabeltier gesehen.", "I saw a platypus.")])
    assert "<b>platypus</b>" in system.translate(["Das <b>Schnabeltier</b> ist klein."])[0]


def test_unrelated_sentences_keep_their_translations_and_scores(demo):
    system = mtpipe.load(demo)
    shared = ("Hund", "schläft", "Garten", " im ")
    others = [line for line in lines("test.de") if not any(word in line for word in shared)]
    before = system.n_best(others, 2)
    system.learn([HOUND])
    system.translate(OTHERS)
    assert system.n_best(others, 2) == before


def test_lessons_improve_other_sentences_whatever_the_batch(demo):
    system, sources, references = mtpipe.load(demo), lines("test.de"), lines("test.en")
    before = mtpipe.score(system.translate(sources), references).score
    system.learn((f"Also {a}", f"So {b}") for a, b in zip(sources, references))
    after = mtpipe.load(demo, threads=3).translate(sources)
    assert mtpipe.score(after, references).score > before + 15
    assert [system.translate([source])[0] for source in sources[::-1]] == after[::-1]


def test_an_explanation_adds_up_to_the_score(demo):
    system = mtpipe.load(demo)
    system.learn(zip(lines("test.de"), lines("test.en")))
    requests = [Request([f"Und dann, wenn es regnet, {line}"]) for line in lines("test.de")[:10]]
    for result in system.results(requests, explain=True):
        _, found = result.sentences[0]
        gains = sum(phrase.gain for phrase in found.explanation.phrases)
        assert gains == pytest.approx(found.score, abs=0.02)


def test_lessons_come_before_memories_and_after_glossaries(demo, tmp_path):
    (tmp_path / "memory.tsv").write_text(f"{HOUND[0]}\tFrom the memory.\n")
    (tmp_path / "terms.tsv").write_text("Hund\tcanine\n")
    terms, memory = ([TextFile(tmp_path / name)] for name in ("terms.tsv", "memory.tsv"))
    system = Translator(demo, 1, terms, memory)
    system.learn([HOUND])
    assert system.translate([HOUND[0]]) == [HOUND[1]] and "canine" in system.translate(OTHERS)[0]
    system.forget([HOUND[0]])
    assert system.translate([HOUND[0]]) == ["From the memory."]


def test_lessons_outlast_a_rebuild_that_cuts_words_differently(built, tmp_path):
    work = shutil.copytree(built, tmp_path / "copy") / "work"
    running = mtpipe.load(work / "system")
    running.learn([HOUND])
    make(work.parent, "SUBWORDS=600")
    running.learn([("Die Katze ist alt.", "The moggy is old.")])
    found = mtpipe.load(work / "system").translate([HOUND[0], OTHERS[0], "Wo ist die Katze?"])
    assert found[0] == HOUND[1] and "hound" in found[1] and "moggy" in found[2]


def test_a_system_of_the_first_release_learns(tmp_path):
    system = mtpipe.load(shutil.copytree(Path(__file__).parent.parent / "format_1", tmp_path / "s"))
    system.learn([("das Zebra", "the quagga")])
    assert "quagga" in system.translate(["ein Zebra"])[0]


def test_an_engine_without_phrases_remembers(toy):
    system = translator(toy)
    system.learn([HOUND])
    assert not system.has_phrases and system.translate([HOUND[0]]) == [HOUND[1]]


@pytest.mark.parametrize("prepare", ["standard", "none", "characters"])
def test_awkward_pairs_come_back_exactly(tmp_path, prepare):
    texts = ["a|b ||| <s>", "%d <b>x</b> {0}", "…", "犬が走る。", "x " * 400 + "y", "\u200b_"]
    pairs = list(zip(texts, texts[1:] + texts[:1]))
    system = mtpipe.load(write_system(tmp_path / "toy", prepare))
    system.learn(pairs)
    assert mtpipe.load(system.folder).translate(texts) == [target for _, target in pairs]
    assert all(system.translate([f"Hund {text}" for text in texts]))


@pytest.mark.parametrize(
    "bad, error",
    [("ab", TypeError), (("a", None), TypeError), (("a", " "), UserError)]
    + [(("a", text), UserError) for text in ("\ud800", "a\0", "a" * 10_001)],
)
def test_one_bad_pair_teaches_nothing(toy, bad, error):
    system = mtpipe.load(toy)
    with pytest.raises(error, match=r"pairs\[1\]"):
        system.learn([HOUND, bad])
    assert system.lessons() == []


def test_phrase_pairs_are_those_that_no_link_leaves():
    rng = random.Random(1)
    for _ in range(50):
        source, target = ([f"{x}{n}" for n in range(rng.randint(1, 9))] for x in "fe")
        cells = list(product(range(len(source)), range(len(target))))
        links = rng.sample(cells, min(len(cells), rng.randint(0, 6)))
        spelled = " ".join(f"{i}-{j}" for i, j in [*links, (50, 50)])
        example = Example(Lesson("", "", 0, " ".join(source), " ".join(target), spelled))
        for phrase, [start] in example.places.items():
            inside = [start <= i < start + len(phrase) for i, _ in links]
            wanted = {
                example.target[a:b]
                for a in range(len(target))
                for b in range(a + 1, min(a + LONGEST, len(target)) + 1)
                if any(inside) and inside == [a <= j < b for _, j in links]
            }
            assert {own.words for own in example.renderings(phrase)} == wanted
