import pytest

from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.translations import Wanted
from tests.decoder import toy_grammar
from tests.decoder.toy import random_sentence, random_toy, text_of


def lines_of(sentences):
    return "".join(" ".join(words) + "\n" for words in sentences).encode()


def test_the_best_is_the_usual_one_even_where_a_wider_beam_finds_another(tmp_path):
    decoder = Decoder.load(random_toy(3, 6).write(tmp_path), effort=0.02)
    lines = lines_of(random_sentence(n, n % 25) for n in range(150))
    usual = [found.texts[0] for found in decoder.translations(lines, Wanted())]
    assert [found.texts[0] for found in decoder.translations(lines, Wanted(5))] != usual
    assert [found.translations.texts[0] for found in decoder.explain(lines, 4)] == usual


@pytest.mark.parametrize("seed", range(4))
def test_choices_and_runners_up_are_the_models(tmp_path, seed):
    toy = random_toy(seed, 2)
    sentences = [random_sentence(n, 4) for n in range(8)]
    decoder = Decoder.load(toy.write(tmp_path), stack=2000, beam_threshold=0)
    for words, (found, choices) in zip(sentences, decoder.explain(lines_of(sentences), 3)):
        best = {}
        for score, text in sorted(
            (toy.score(words, d), text_of(d)) for d in toy.derivations(words)
        ):
            best[text] = score
        assert found.scores == pytest.approx(sorted(best.values())[::-1][:4], abs=1e-3)
        assert sum(choice.gain for choice in choices) == pytest.approx(found.scores[0], abs=1e-3)
        for choice in choices:
            source = tuple(words[slice(*choice.source)])
            table = {" ".join(target).encode() for target in toy.table.get(source, [source])}
            assert choice.chosen.text == b" ".join(found.texts[0].split()[slice(*choice.target)])
            assert {rival.text for rival in choice.rivals} == table - {choice.chosen.text}


def test_a_rival_that_scores_higher_alone_is_scored_in_place(tmp_path):
    toy, checked = random_toy(3, 2), 0
    sentences = [random_sentence(n, 4) for n in range(16)]
    decoder = Decoder.load(toy.write(tmp_path), stack=2000, beam_threshold=0)
    for words, (found, choices) in zip(sentences, decoder.explain(lines_of(sentences), 0)):
        scores = {}
        for derivation in toy.derivations(words):
            scores.setdefault(text_of(derivation), []).append(toy.score(words, derivation))
        for place, choice in enumerate(choices):
            assert len(choice.swaps) == sum(r.score > choice.chosen.score for r in choice.rivals)
            for rival, change in zip(choice.rivals, choice.swaps @ decoder.config.weights):
                texts = [own.chosen.text for own in choices]
                texts[place] = rival.text
                assert change <= 1e-3
                possible = scores[b" ".join(filter(None, texts)).decode()]
                assert pytest.approx(found.scores[0] + change, abs=1e-3) in possible
                checked += 1
    assert checked


@pytest.mark.parametrize("seed", range(4))
def test_rules_spell_the_translation_and_add_up_to_its_score(tmp_path, seed):
    grammar = toy_grammar.random_grammar(seed)
    sentences = [toy_grammar.random_sentence(n, n) for n in range(12)]
    explained = Decoder.load(grammar.write(tmp_path)).explain(lines_of(sentences), 2)
    assert any(choice.parent >= 0 for _, choices in explained for choice in choices)
    for words, (found, choices) in zip(sentences[1:], explained[1:]):
        assert sum(choice.gain for choice in choices) == pytest.approx(found.scores[0], abs=1e-3)
        target = found.texts[0].split()
        for number, choice in enumerate(choices):
            children = sorted(own[:2] for own in choices if own.parent == number)
            side, fillers = words[: choice.source[1]], {}
            for gap, (source, span) in reversed([*enumerate(children)]):
                side[slice(*source)], fillers[b"[%d]" % (gap + 1)] = [gap], target[slice(*span)]
            spelt = [w for own in choice.chosen.text.split() for w in fillers.get(own, [own])]
            assert spelt == target[slice(*choice.target)]
            rules = [rule for rule in grammar.rules if rule[0] == (*side[choice.source[0] :],)]
            assert 1 + len(choice.rivals) == max(1, len(rules))
