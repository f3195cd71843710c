import itertools
import random
import weakref

import pytest

from mtpipe.decoder import option_cache
from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.translations import Wanted
from tests.decoder.toy import random_sentence, random_toy, text_of

WIDE = {"stack": 5000, "beam_threshold": 0}


def decode(ini, line, request, **settings):
    return Decoder.load(ini, **settings).translations(f"{line}\n".encode(), request)[0]


def steps(phrases):
    return [(p.start, p.end, tuple(word.decode() for word in p.words)) for p in phrases]


@pytest.mark.parametrize("limit", [0, 1, 2, 3, -1])
@pytest.mark.parametrize("seed", range(8))
def test_search_equals_enumeration(tmp_path, seed, limit):
    toy, words = random_toy(seed, limit), random_sentence(seed, 5 if limit < 0 else 6)
    toy.kind = "hier" if seed % 2 else "wbe"
    ini, line = toy.write(tmp_path), " ".join(words)
    everything = sorted((toy.score(words, d), text_of(d)) for d in toy.derivations(words))[::-1]
    distinct = sorted({text: score for score, text in everything[::-1]}.values())[::-1]

    assert decode(ini, line, Wanted(), **WIDE).scores == pytest.approx(distinct[:1], abs=1e-4)
    found = decode(ini, line, Wanted(40, distinct=False), **WIDE)
    assert found.scores == pytest.approx([score for score, _ in everything[:40]], abs=1e-4)
    found = decode(ini, line, Wanted(40, phrases=True), **WIDE)
    assert found.scores == pytest.approx(distinct[:40], abs=1e-4)
    assert len(set(found.texts)) == len(found.texts)
    for text, values, phrases in zip(found.texts, found.values, found.phrases):
        assert text.decode() == text_of(steps(phrases))
        assert values == pytest.approx(toy.values(words, steps(phrases)), abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_early_distortion_cost_adds_a_jump_to_the_end(tmp_path, seed):
    toy, words = random_toy(seed, 3), random_sentence(seed, 5)
    weight = toy.weights["Distortion0"][0]
    scores = [toy.score(words, d) - weight * (5 - d[-1][1]) for d in toy.derivations(words)]
    wanted, line = Wanted(20, distinct=False), " ".join(words)
    found = decode(toy.write(tmp_path), line, wanted, early_distortion_cost=True, **WIDE)
    assert found.scores == pytest.approx(sorted(scores)[::-1][:20], abs=1e-4)


def respects(derivation, wall, zone):
    """Words are done on one side of the wall first; the zone's phrases follow one another."""
    spans = [(start, end) for start, end, _ in derivation]
    inside = [i for i, (start, end) in enumerate(spans) if start < zone[1] and end > zone[0]]
    crossed = any(a[1] > wall > b[0] for a, b in itertools.combinations(spans, 2))
    return inside == list(range(inside[0], inside[-1] + 1)) and not crossed


@pytest.mark.parametrize("seed", range(6))
def test_walls_and_zones_leave_just_the_permitted_orders(tmp_path, seed):
    toy, words = random_toy(seed, -1), random_sentence(seed, 5)
    toy.table = {source: dict([targets.popitem()]) for source, targets in toy.table.items()}
    toy.table = {source: targets for source, targets in toy.table.items() if len(source) == 1}
    line = "{} <zone> {} {} </zone> {} <wall/> {}".format(*words)
    request = Wanted(1000, distinct=False, phrases=True)
    found = decode(toy.write(tmp_path), line, request, xml_input="exclusive", **WIDE)
    expected = [d for d in toy.derivations(words) if respects(d, 4, (1, 3))]
    assert sorted(map(steps, found.phrases)) == sorted(expected)


@pytest.mark.parametrize("limit", [6, -1])
def test_long_sentence_is_covered_once(tmp_path, limit):
    toy, words = random_toy(1, limit), [*random_sentence(1, 1999), "1234"]
    found = decode(toy.write(tmp_path), " ".join(words), Wanted(2, phrases=True))
    best = steps(found.phrases[0])
    assert sorted(i for start, end, _ in best for i in range(start, end)) == list(range(2000))
    assert found.texts[0].split().count(b"1234") == 1
    assert found.scores[0] == pytest.approx(toy.score(words, best), abs=1e-2)


def test_results_do_not_depend_on_what_is_cached(tmp_path, monkeypatch):
    ini = random_toy(2, 4).write(tmp_path)
    sizes = random.Random(2).choices(range(30), k=40)
    lines = [" ".join(random_sentence(*pair)).encode() + b"\n" for pair in enumerate(sizes)]
    together = Decoder.load(ini).translate(b"".join(lines))
    monkeypatch.setattr(option_cache, "FIRST_CAPACITY", 4)
    cramped = Decoder.load(ini)
    assert b"".join(map(cramped.translate, lines)) == together


@pytest.mark.parametrize("capacity", [4, 64])
def test_a_full_cache_is_freed(tmp_path, monkeypatch, capacity):
    stores, new_store = [], option_cache.new_store

    def watched(*arguments):
        stores.append(weakref.ref((store := new_store(*arguments)).options))
        return store

    monkeypatch.setattr(option_cache, "new_store", watched)
    monkeypatch.setattr(option_cache, "FIRST_CAPACITY", capacity)
    decoder = Decoder.load(random_toy(2, 4).write(tmp_path))
    for seed in range(40):
        line = " ".join(random_sentence(seed, 20)).encode() + b"\n"
        decoder.translations(line, Wanted(200, distinct=True))
    del decoder
    assert len(stores) > 1 and not any(store() is not None for store in stores)


def test_a_block_with_markup_equals_its_lines_alone(tmp_path):
    """Zones that overlap, as these do, can lead the search to a dead end."""
    decoder = Decoder.load(random_toy(4, 3).write(tmp_path), xml_input="exclusive")
    rng, lines = random.Random(4), []
    for seed in range(60):
        words = random_sentence(seed, rng.randint(6, 12))
        tags = [
            '<zone span="0-3"/>',
            '<zone span="2-5"/>',
            '<wall span="3"/>',
            '<x span="4-5" translation="q"/>',
        ]
        lines.append(" ".join([*rng.sample(tags, rng.randint(0, 4)), *words]).encode() + b"\n")
    together = decoder.translations(b"".join(lines), Wanted(phrases=True))
    for line, found in zip(lines, together):
        assert decoder.translations(line, Wanted(phrases=True))[0].phrases == found.phrases
        covered = sorted(i for phrase in found.phrases[0] for i in range(phrase.start, phrase.end))
        assert covered == list(range(len(line.rpartition(b">")[2].split())))
