import gzip
import math
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from mtpipe.files import TextFile
from mtpipe.formats.mixture import Part
from mtpipe.phrases import gaps
from mtpipe.phrases.build import index_corpus
from mtpipe.phrases.corpus import read_corpus
from mtpipe.phrases.rules import RuleBuilder
from mtpipe.phrases.settings import PhraseSettings
from mtpipe.tables import rules as tables
from mtpipe.tables.table import SPAN, Phrases, TableFile
from tests.phrases.reference import blocks, flip, lexicon, random_corpus, read_table, write_corpus
from tests.support import failure, run

GAP = "[X][X]"
WORDS = ["a", "b", "A", "[", "]", "[X", "~", "é"]  # on both sides of the labels, in byte order
MOSES = Path(__file__).with_name("moses")


def build(corpus, folder, mixture=(), **changes):
    settings = PhraseSettings(smoothing="none", hierarchical=True)._replace(**changes)
    texts = map(TextFile, write_corpus(corpus, folder))
    index = index_corpus(read_corpus(*texts, mixture=mixture), settings)
    RuleBuilder(index, settings).build(folder)
    return read_rules(folder / "rule-table.gz")


def read_rules(path):
    """From (source, target, swapped) to (scores and counts, links)."""
    rules = {}
    for f, e, scores, rest in read_table(path):
        links, counts = rest.split(" ||| ")[:2]
        links = frozenset(tuple(map(int, link.split("-"))) for link in links.split())
        numbers = [*scores, *map(float, counts.split())]
        rules[f, e, is_swapped(f.split(" "), links)] = numbers, links
    return rules


def is_swapped(source, links):
    order = [j for i, j in sorted(links) if source[i] == GAP]
    return order != sorted(order)


def symbols(span, holes):
    """A position for each word, and a span for each gap."""
    starts = {hole[0]: hole for hole in holes}
    return [starts.get(i, i) for i in span if i in starts or not any(i in h for h in holes)]


def rules_of(pair, pairs, links, max_symbols, min_gap):
    inner = [(f, e) for f, e in pairs if {*f} <= {*pair[0]} and {*e} <= {*pair[1]}]
    inner = [(f, e) for f, e in inner if len(f) >= min_gap]
    for holes in (chosen for n in range(3) for chosen in combinations(inner, n)):
        if len(holes) == 2:
            (f1, e1), (f2, e2) = holes
            if {*e1} & {*e2} or {*f1} & {*range(f2.start - 1, f2.stop + 1)}:
                continue
        f, e = (symbols(pair[side], [hole[side] for hole in holes]) for side in (0, 1))
        kept = [(i, j) for i, j in links if i in f]
        if kept and len(f) <= max_symbols:
            yield f, e, frozenset((f.index(i), e.index(j)) for i, j in [*kept, *holes])


def occurrences(corpus, max_span=10, max_symbols=5, min_gap=2):
    """(source, target, swapped), its links, its share of a count, and its place."""
    for number, (source, target, links) in enumerate(corpus):
        pairs = list(blocks(source, target, links, max_span))
        for pair in pairs:
            rules = list(rules_of(pair, pairs, links, max_symbols, min_gap))
            for f, e, within in rules:
                spelt = [
                    [words[i] if isinstance(i, int) else GAP for i in side] + ["[X]"]
                    for words, side in ((source, f), (target, e))
                ]
                rule = *map(" ".join, spelt), is_swapped(spelt[0], within)
                place = number, *(i for i in [*f, *e] if isinstance(i, int))
                yield rule, within, Fraction(1, len(rules)), place


def lexical_weight(w, f, e, links):
    f, e = f.split(" "), e.split(" ")[:-1]
    return math.prod(
        np.mean([w[f[i], word] for i, k in links if k == j] or [w[None, word]])
        for j, word in enumerate(e)
        if word != GAP
    )


@pytest.mark.parametrize(
    "seed, limits",
    [
        (0, {}),
        (1, {"min_gap": 1}),
        (2, {"max_span": 4, "max_symbols": 3, "min_gap": 1}),
        (3, {"max_span": 16, "max_symbols": 7, "min_gap": 3}),
        (4, {"max_symbols": 1}),
    ],
)
def test_equals_the_obvious_version(seed, limits, tmp_path):
    corpus = random_corpus(seed, sentences=25, longest=8, words=WORDS)
    corpus += [(f, e, [(len(f) - 1 - i, j) for i, j in links]) for f, e, links in corpus[:8]]
    corpus.append((WORDS * 2, WORDS * 2, [(i, (i + 6) % 16) for i in range(16)]))
    votes, sources, targets = defaultdict(Counter), Counter(), Counter()
    for rule, links, share, _ in occurrences(corpus, **limits):
        votes[rule][links] += share
        sources[rule[0]] += share
        targets[rule[1]] += share
    direct, inverse = lexicon(corpus), lexicon([(e, f, flip(links)) for f, e, links in corpus])
    ours = build(corpus, tmp_path, **limits)
    assert list(ours) == sorted(votes, key=lambda r: (f"{r[0]} ||| {r[1]} ".encode(), r[2]))
    for (f, e, swapped), (numbers, links) in ours.items():
        seen = votes[f, e, swapped]
        count, best = seen.total(), [own for own in seen if seen[own] == max(seen.values())]
        assert links in best
        lex_e = lexical_weight(direct, f, e, links)
        lex_f = [lexical_weight(inverse, e, f, flip(own)) for own in best]
        lex_f = min(lex_f, key=lambda weight: abs(weight - numbers[1]))
        expected = count / targets[e], lex_f, count / sources[f], lex_e
        expected += targets[e], sources[f], count
        assert all(math.isclose(a, b, rel_tol=2e-5) for a, b in zip(numbers, expected, strict=True))


def test_agrees_with_moses_on_the_demo_corpus(tmp_path):
    texts = (MOSES / name for name in ("source", "target", "links"))
    run("mt-phrases", *texts, "-o", tmp_path, "--hierarchical", "--smoothing", "none")
    ours, moses = (read_rules(folder / "rule-table.gz") for folder in (tmp_path, MOSES))
    assert len(moses) > 5000 and [rule[:2] for rule in ours] == [rule[:2] for rule in moses]
    assert [ours[rule][1] for rule in moses] == [links for _, links in moses.values()]
    np.testing.assert_allclose([ours[r][0] for r in moses], [moses[r][0] for r in moses], 3e-5)
    assert (tmp_path / "glue-grammar").read_bytes() == (MOSES / "glue-grammar").read_bytes()


def test_pruning_changes_no_score(tmp_path):
    corpus, places = random_corpus(5, sentences=40, longest=7, words="ab"), defaultdict(set)
    for rule, _, _, place in occurrences(corpus):
        places[rule].add(place)
    whole = build(corpus, tmp_path)
    common = {rule: whole[rule] for rule in whole if len(places[rule]) > 1 or GAP not in rule[0]}
    assert build(corpus, tmp_path, min_count=2) == common != whole
    assert build(corpus, tmp_path, gaps_only=True) == {r: whole[r] for r in whole if GAP in r[0]}
    assert max(Counter(f for f, _, _ in build(corpus, tmp_path, top=2)).values()) == 2
    gapped = [rule for rule in whole if GAP in rule[0]]
    limit = (len(gapped) + sum(len(places[rule]) > 1 for rule in gapped)) // 2
    kept = build(corpus, tmp_path, gaps_only=True, max_rules=limit)
    assert 0.95 * limit < len(kept) <= limit and all(whole[r] == kept[r] for r in kept)
    assert all(rule in kept for rule in gapped if len(places[rule]) > 1)
    sources = [
        np.mean([whole[r][0][5] for r in gapped if (r in kept) == is_kept and r not in common])
        for is_kept in (True, False)
    ]
    assert sources[0] > sources[1]


def test_a_weight_counts_as_repeating_a_corpus(tmp_path):
    corpus = random_corpus(6, words=WORDS)
    weighted = build(corpus, tmp_path, [Part(20, 5), Part(40)])
    repeated = build(corpus[:20] * 5 + corpus[20:], tmp_path)
    assert list(weighted) == list(repeated)
    counts = ([numbers[4:] for numbers, _ in rules.values()] for rules in (weighted, repeated))
    np.testing.assert_allclose(*counts, 2e-5)


def test_memory_threads_and_full_buffers_change_no_byte(tmp_path, monkeypatch):
    corpus, results = random_corpus(1, sentences=300, words=WORDS), set()
    for memory, threads, buffer in (1 << 30, 1, 1 << 20), (0, 2, 50), (1 << 30, 8, 3000):
        monkeypatch.setattr(gaps, "_BUFFER", buffer)
        build(corpus, tmp_path, memory=memory, threads=threads, smoothing="kneser-ney")
        results.add(gzip.decompress((tmp_path / "rule-table.gz").read_bytes()))
    assert len(results) == 1


def test_words_like_labels_are_left_out_with_a_warning(tmp_path):
    corpus = [(["a", "[X]", GAP, "b"], ["x", "[sic]", "z", "y"], [(i, i) for i in range(4)])]
    result = run("mt-phrases", *write_corpus(corpus, tmp_path), "-o", tmp_path, "--hierarchical")
    assert "words in [brackets]" in result.stderr
    rules = read_rules(tmp_path / "rule-table.gz")
    assert list(rules) == [("a [X]", "x [X]", False), ("b [X]", "y [X]", False)]


@pytest.mark.parametrize(
    "options, message",
    [
        ("--hierarchical --reordering wbe", "--reordering does not work with --hierarchical"),
        ("--min-gap 1", "--min-gap needs --hierarchical"),
        ("--hierarchical --max-span 17", "--max-span"),
    ],
)
def test_bad_options(options, message, tmp_path):
    texts = (MOSES / name for name in ("source", "target", "links"))
    assert message in failure("mt-phrases", *texts, "-o", tmp_path, *options.split())


def test_a_compact_table_is_the_text_compiled(tmp_path):
    texts = [MOSES / name for name in ("source", "target", "links")]
    for options in [], ["--compact"]:
        run("mt-phrases", *texts, "-o", tmp_path, "--hierarchical", *options)
    file = TableFile(tmp_path / "rule-table.gz", 4, has_entries=True)
    tables.save(file, tmp_path / "compiled", 1, rounded=True)
    ours, expected = (
        tables.load(file._replace(path=tmp_path / name), 1)
        for name in ("rule-table.bin", "compiled")
    )
    spans = np.zeros(len(expected.contents.runs), SPAN)
    spans["key"] = expected.contents.runs["source"]
    for found, wanted in zip(*(t.look_up(Phrases(None, None, spans)) for t in (ours, expected))):
        assert len(wanted) > 1000 and np.array_equal(found, wanted)
