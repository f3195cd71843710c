import random

import pytest

from mtpipe.decoder import option_cache
from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.translations import Wanted
from tests.decoder import toy_lattices as toys
from tests.decoder.toy import SOURCE, random_sentence, random_toy, text_of

WIDE = {"stack": 2000, "beam_threshold": 0}


def decode(ini, text, wanted, **settings):
    return Decoder.load(ini, **settings).translations(f"{text}\n".encode(), wanted)[0]


def best_by_text(scored):
    return dict(sorted(((text, score) for score, text, *_ in scored), key=lambda row: row[1]))


@pytest.mark.parametrize("limit", [0, 2, -1])
@pytest.mark.parametrize("seed", range(12))
def test_search_equals_enumeration(tmp_path, seed, limit):
    toy, as_network = random_toy(seed, limit), seed % 3 == 0
    toy.kind = "hier" if seed % 2 else "wbe"
    lattice = toys.random_lattice(
        seed, 4 if as_network else 6, 1 if as_network else 3, seed % 4 / 8
    )
    text, kind = (toys.network(lattice), "1") if as_network else (toys.plf(lattice), "2")
    ini, everything = toys.write_model(toy, tmp_path), list(toys.translations(toy, lattice))
    expected = sorted(best_by_text(everything).values())[::-1][:30]

    best = decode(ini, text, Wanted(), inputtype=kind, **WIDE)
    assert best.scores == pytest.approx(expected[:1], abs=1e-4)
    found = decode(ini, text, Wanted(30, phrases=True), inputtype=kind, **WIDE)
    assert found.scores == pytest.approx(expected, abs=1e-4)
    for score, words, source in zip(found.scores, found.texts, found.inputs):
        alike = [own for own, *texts in everything if texts == [words.decode(), source.decode()]]
        assert score == pytest.approx(max(alike), abs=1e-4)


@pytest.mark.parametrize("wanted", [Wanted(phrases=True), Wanted(20, phrases=True)])
@pytest.mark.parametrize("seed", range(4))
def test_one_path_gives_what_text_gives(tmp_path, seed, wanted):
    """With a narrow beam, so that the search must also make the same errors."""
    ini, words = random_toy(seed, 5).write(tmp_path), random_sentence(seed, 30)
    plain = decode(ini, " ".join(words), wanted, effort=0.05)
    path = [[(word, 1.0, 1)] for word in words]
    found = decode(ini, toys.plf(path), wanted, inputtype="2", effort=0.05)
    assert (found.texts, found.phrases) == (plain.texts, plain.phrases)
    padded = [column for arcs in path for column in ([(toys.EPSILON, 1.0, 1)], arcs)]
    stretched = [column for word in words for column in ([(word, 1.0, 100)], *[[]] * 99)]
    for text, kind in (toys.network(padded), "1"), (toys.plf(stretched), "2"):
        found = decode(ini, text, wanted, inputtype=kind, effort=0.05)
        assert found.texts == plain.texts and found.scores == pytest.approx(plain.scores)


def test_an_arc_may_pass_more_nodes_than_a_jump_can(tmp_path):
    toy, long = random_toy(3, 3), [[("a", 0.5, 1)] for _ in range(203)]
    long[1], long[201] = [("b", 1.0, 200), ("a", 1e-9, 1)], [("c", 1.0, 1)]
    found = decode(
        toys.write_model(toy, tmp_path), toys.plf(long), Wanted(phrases=True), inputtype="2"
    )
    spans = sorted((phrase.start, phrase.end) for phrase in found.phrases[0])
    assert found.inputs == [b"a b c a"]
    assert [0, *(end for _, end in spans)] == [*(start for start, _ in spans), 203]


@pytest.mark.parametrize("capacity", [16, option_cache.FIRST_CAPACITY])
def test_a_dense_network_keeps_the_long_phrases_of_its_best_path(tmp_path, monkeypatch, capacity):
    """It has 10^80 paths, and no table entry starts the long phrase."""
    monkeypatch.setattr(option_cache, "FIRST_CAPACITY", capacity)
    toy, rng, words = random_toy(1, 4), random.Random(1), [f"w{n}" for n in range(12)]
    toy.table[tuple(words)] = {("found",): [1, 1]}
    toy.weights["UnknownWordPenalty0"] = [0.0]
    toy.ngrams["found",] = (50, 0)
    rivals = [*SOURCE, toys.EPSILON, *(f"x{n}" for n in range(35))]
    columns = [[(word, rng.uniform(0, 0.1), 1) for word in rivals] for _ in range(50)]
    for column, word in zip(columns[20:], words):
        column.append((word, 0.5, 1))
    ini = toys.write_model(toy, tmp_path)
    found = decode(ini, toys.network(columns), Wanted(phrases=True), inputtype="1")
    assert b"found" in found.texts[0] and " ".join(words).encode() in found.inputs[0]


def forced(ini, text, references, tmp_path, wanted, **settings):
    (tmp_path / "references").write_text("".join(f"0\t{own}\n" for own in references))
    return decode(ini, text, wanted, constraint=(str(tmp_path / "references"),), **settings)


@pytest.mark.parametrize("seed", range(10))
def test_forced_decoding_equals_enumeration(tmp_path, seed):
    toy, words = random_toy(seed, seed % 4), random_sentence(seed, 5)
    ini, everything = toy.write(tmp_path), list(toy.derivations(words))
    references = [text_of(own) for own in random.Random(seed).choices(everything, k=1 + seed % 3)]
    expected = sorted(toy.score(words, own) for own in everything if text_of(own) in references)
    found = forced(ini, " ".join(words), references, tmp_path, Wanted(50, distinct=False))
    assert found.scores == pytest.approx(expected[::-1][:50], abs=1e-4)
    assert {text.decode() for text in found.texts} <= set(references)
    assert not forced(ini, " ".join(words), [references[0] + " q"], tmp_path, Wanted()).texts


@pytest.mark.parametrize("seed", range(4))
def test_a_lattice_may_be_forced(tmp_path, seed):
    toy, lattice = random_toy(seed, 2), toys.random_lattice(seed, 5, epsilons=0.2)
    text, score = next(iter(best_by_text(toys.translations(toy, lattice)).items()))  # the worst
    ini = toys.write_model(toy, tmp_path)
    found = forced(ini, toys.plf(lattice), [text], tmp_path, Wanted(), inputtype="2")
    assert (found.texts, found.scores) == ([text.encode()], [pytest.approx(score, abs=1e-4)])


def test_a_block_equals_its_lattices_alone(tmp_path):
    decoder = Decoder.load(toys.write_model(random_toy(2, 3), tmp_path), inputtype="2", effort=0.05)
    lattices = (toys.random_lattice(seed, seed % 7 * 20, epsilons=0.2) for seed in range(40))
    lines = [f"{toys.plf(lattice)}\n".encode() for lattice in lattices]
    for line, found in zip(lines, decoder.translations(b"".join(lines), Wanted(3, phrases=True))):
        [alone] = decoder.translations(line, Wanted(3, phrases=True))
        assert (alone.phrases, alone.inputs, alone.scores) == (
            found.phrases,
            found.inputs,
            found.scores,
        )
