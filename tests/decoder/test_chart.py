import itertools
import random

import pytest

from mtpipe.decoder import option_cache
from mtpipe.decoder.chart import searcher
from mtpipe.decoder.chart.trees import glued
from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.guide import OPENING, Guide, Taught
from mtpipe.decoder.source import read_source
from mtpipe.decoder.translations import Wanted
from mtpipe.decoder.worker import Worker
from mtpipe.lm.writing import compile_compact
from tests.decoder.toy import TARGET
from tests.decoder.toy_grammar import random_grammar, random_sentence
from tests.lm.test_binaries import KENLM, MODEL

WIDE = {"cube_pruning_pop_limit": 20000, "beam_threshold": 0}


def decode(ini, words, request, **settings):
    return Decoder.load(ini, **settings).translations(f"{' '.join(words)}\n".encode(), request)[0]


def text_of(trees):
    return " ".join(word for tree in trees for word, _ in tree.words).encode()


def links_of(trees):
    return sorted((i, j) for j, (_, i) in enumerate(w for tree in trees for w in tree.words))


@pytest.mark.parametrize("seed", range(24))
def test_search_equals_enumeration(tmp_path, seed):
    grammar, words = random_grammar(seed), random_sentence(seed, 6)
    ini = grammar.write(tmp_path)
    everything = sorted(((grammar.score(d), d) for d in grammar.derivations(words)), key=first)
    best = {text_of(trees): (score, trees) for score, trees in everything}
    distinct = sorted(map(first, best.values()), reverse=True)

    assert decode(ini, words, Wanted(), **WIDE).scores == pytest.approx(distinct[:1], abs=1e-4)
    found = decode(ini, words, Wanted(200, distinct=False), **WIDE)
    assert found.scores == pytest.approx([*map(first, everything[::-1])][:200], abs=1e-4)
    found = decode(ini, words, Wanted(200, phrases=True, links=True), **WIDE)
    assert found.scores == pytest.approx(distinct[:200], abs=1e-4)
    assert len(set(found.texts)) == len(found.texts)
    for text, values, phrases, links in zip(found.texts, found.values, found.phrases, found.links):
        assert values == pytest.approx(grammar.values(best[text][1]), abs=1e-4)
        assert b" ".join(word for phrase in phrases for word in phrase.words) == text
        assert sorted(links.pairs) == sorted(links_in(phrases))
        tied = (d for score, d in everything if score > best[text][0] - 1e-6 and text_of(d) == text)
        assert sorted(links.pairs) in map(links_of, tied)


def first(pair):
    return pair[0]


def links_in(phrases):
    position = 0
    for phrase in phrases:
        yield from ((phrase.start + i, position + j) for i, j in phrase.links)
        position += len(phrase.words)


def lines_of(seed):
    sizes = random.Random(seed).choices(range(30), k=30)
    return "".join(" ".join(random_sentence(*own)) + "\n" for own in enumerate(sizes)).encode()


def check_trees(decoder, lines, guide=None):
    """The search's own scores must be those that are worked out afresh from the words."""
    worker = Worker(decoder.model, decoder.config, decoder.settings)
    source = read_source(lines, decoder.settings)._replace(guide=guide)
    decoded = worker.decode(source, Wanted())
    for line, found, row in zip(source.lines.split(b"\n"), decoded.translations, decoded.best):
        path = decoded.paths.row(row)
        assert path["gain"].sum() == pytest.approx(found.scores[0], abs=1e-3)
        trees = glued(path)
        assert [i for tree in trees for i in range(*tree[:2])] == list(range(len(line.split())))
        assert not trees or sum(map(total, trees)) == pytest.approx(found.scores[0], abs=1e-3)
    return [own.scores[0] for own in decoded.translations]


def total(tree):
    assert all(tree.start <= child.start < child.end <= tree.end for child in tree.children)
    return tree.gain + sum(map(total, tree.children))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("effort", [0.05, 1])
def test_a_narrow_search_covers_every_word_and_scores_it_rightly(tmp_path, seed, effort):
    check_trees(Decoder.load(random_grammar(seed).write(tmp_path), effort=effort), lines_of(seed))


def test_results_do_not_depend_on_room_or_what_is_cached(tmp_path, monkeypatch):
    ini, lines = random_grammar(2).write(tmp_path), lines_of(2)
    together = Decoder.load(ini).translations(lines, Wanted(5))
    monkeypatch.setattr(option_cache, "FIRST_CAPACITY", 16)
    monkeypatch.setattr(searcher, "_FIRST_STATES", 16)
    monkeypatch.setattr(searcher, "_FIRST_EDGES", 1)
    decoder = Decoder.load(ini)
    apart = [decoder.translations(line, Wanted(5))[0] for line in lines.splitlines(keepends=True)]
    assert [own[:2] for own in apart] == [own[:2] for own in together]


@pytest.mark.parametrize("kind", ["compact", "trie.bin", "quantised-trie.bin"])
def test_every_kind_of_language_model_is_rescored_rightly(tmp_path, kind):
    ini, table = random_grammar(3).write(tmp_path), tmp_path / "rule-table"
    if kind == "compact":
        compile_compact(tmp_path / "lm.arpa", tmp_path / kind)
    else:
        known = [ngram[0] for ngram in MODEL if len(ngram) == 1 and not ngram[0].startswith("<")]
        for word, other in zip(TARGET, known):
            table.write_text(table.read_text().replace(f" {word}|", f" {other}|"))
        (tmp_path / kind).write_bytes((KENLM / kind).read_bytes())
    ini.write_text(ini.read_text().replace("lm.arpa", kind))
    check_trees(Decoder.load(ini), lines_of(3))


@pytest.mark.parametrize("seed", range(6))
def test_taught_ngrams_are_rewarded_across_gaps(tmp_path, seed):
    decoder = Decoder.load(random_grammar(seed).write(tmp_path), **WIDE)
    rng, words = random.Random(seed), [word.encode() for word in TARGET]
    pairs = rng.sample([*itertools.product([OPENING, *words], words)], 15)
    ngrams = {own: rng.random() for own in (*pairs, *((*p, rng.choice(words)) for p in pairs * 2))}
    guide = Guide([Taught(0, 1, (b"u",), b"", [0] * 6, 0)], ngrams, lambda word: word + b"|P")
    line = " ".join(random_sentence(seed, 6)).encode() + b"\n"
    source = read_source(line, decoder.settings)._replace(guide=guide)
    everything = decoder.translations(source, Wanted(2000, distinct=False))[0].scores
    assert check_trees(decoder, line, guide) == pytest.approx([max(everything)], abs=1e-4)
    assert everything == pytest.approx(sorted(everything, reverse=True), abs=1e-4)
    assert check_trees(decoder, line, guide._replace(ngrams={})) != pytest.approx([max(everything)])
