"""Rule tables, and matching against a slow search of every way to lay a rule over a line."""

import itertools
import math
import random

import pytest

from mtpipe.decoder.chart.matching import Matcher
from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.option_cache import OptionCache
from mtpipe.decoder.source import read_source
from mtpipe.errors import UserError
from mtpipe.formats.rule_reader import FIRST_GAP
from mtpipe.tables import opening, rules
from mtpipe.tables.table import TableFile
from tests.decoder.toy import arpa

X = "[X][X]"
GLUE = """\
<s> [X] ||| <s> [S] ||| 1 |||  ||| 0
[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0 ||| 0
[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| 2.718 ||| 0-0 1-1 ||| 0
"""
INI = """\
[search-algorithm]
3
[mapping]
0 T 0
1 T 1
[feature]
PhraseDictionaryMemory name=TM num-features=1 path=rules table-limit=0
PhraseDictionaryMemory name=glue num-features=1 path=glue
KENLM name=LM path=lm.arpa
[weight]
TM= 1
glue= 1
LM= 1
"""


def write_model(folder, text):
    (folder / "rules").write_text(text)
    (folder / "glue").write_text(GLUE)
    (folder / "lm.arpa").write_text(arpa({(w,): (-1, 0) for w in ("<unk>", "<s>", "</s>")}))
    (folder / "moses.ini").write_text(INI)
    return folder / "moses.ini"


def random_rules(rng):
    """Each is a source side, a target side with its gaps' numbers for gaps, and a probability."""
    found = {}
    for _ in range(60):
        source = tuple(rng.choices(["a", "b", "c", X], [1, 1, 1, 2], k=rng.randint(1, 4)))
        if source != (X,) and source.count(X) <= 2:
            target = [*rng.choices("uvw", k=rng.randrange(3)), *range(source.count(X))]
            rng.shuffle(target)
            found[source, tuple(target)] = round(rng.uniform(0.01, 1), 3)
    return found


def line_of(source, target, probability):
    gaps = [i for i, symbol in enumerate(source) if symbol == X]
    links = [f"{gaps[k]}-{j}" for j, k in enumerate(target) if isinstance(k, int)]
    spelt = [X if isinstance(symbol, int) else symbol for symbol in target]
    columns = [*source, "[X]"], [*spelt, "[X]"], [str(probability)], links, ["1 1 1"]
    return " ||| ".join(map(" ".join, columns)) + "\n"


def layings(source, words, at, end):
    if not source:
        yield from [()] * (at == end)
    elif source[0] == X:
        for stop in range(at + 1, end + 1):
            yield from (((at, stop), *rest) for rest in layings(source[1:], words, stop, end))
    elif at < end and words[at] == source[0]:
        yield from layings(source[1:], words, at + 1, end)


def matched(ini, text, limit, **settings):
    """Each span (counted through the text), its gaps, a target side and its probability."""
    decoder = Decoder.load(ini, **settings)
    cache = OptionCache(decoder.model, decoder.config, decoder.settings)
    matcher, source = Matcher(cache, limit), read_source(text.encode(), decoder.settings)
    matcher.match(source)  # the second time, the lists come from the cache
    (matches, cells), found = matcher.match(source), []
    for start, length in itertools.product(range(len(cells)), range(1, limit + 1)):
        for match in matches[cells[start, length - 1] : cells[start, length]]:
            bounds = zip(match["starts"].tolist(), match["lengths"].tolist())
            gaps = tuple((start + at, start + at + size) for at, size in bounds)[: match["gaps"]]
            for option in cache.options_of(match["options"]):
                target = [word.decode() for word in cache.words(option)]
                for gap, place in cache.target(option).links[: match["gaps"]][::-1]:
                    target.insert(place, gap - FIRST_GAP)
                score = cache.store.values[option, decoder.config.columns["TM"].start]
                found.append((start, start + length, gaps, (*target,), round(math.exp(score), 3)))
    return found


@pytest.mark.parametrize("seed", range(6))
def test_every_match_is_found_once(tmp_path, seed):
    rng = random.Random(seed)
    table, limit = random_rules(rng), rng.randint(2, 8)
    ini = write_model(tmp_path, "".join(line_of(*rule, p) for rule, p in table.items()))
    if seed % 2:
        opening.save(TableFile(tmp_path / "rules", 1, True), tmp_path / "rules", 1)
    lines = [rng.choices(["a", "b", "c", X], k=size) for size in (9, 0, 1, 5)]
    words, ends = sum(lines, []), [0, *itertools.accumulate(map(len, lines))]
    expected = [
        (start, end, gaps, target, probability)
        for first, last in itertools.pairwise(ends)
        for start, end in itertools.combinations(range(first, last + 1), 2)
        for (source, target), probability in table.items()
        for gaps in layings(source, words, start, end)
        if gaps and end - start <= limit
    ]
    found = matched(ini, "".join(" ".join(line) + "\n" for line in lines), limit)
    assert expected and sorted(found, key=str) == sorted(expected, key=str)


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("a b c d", "01:2 01:3 01:4 12:3 12:4"),
        ("a b c <wall/> d", "01:2 01:3 12:3"),
        ("a <zone> b c </zone> d", "01:3 01:4 12:3"),
        ("a <zone> b <wall/> c </zone> d", "01:4"),
        ("<zone> a b </zone> c d", "01:2"),
        ('a <n translation="t"> b </n> c d', "01:2 01:3 01:4"),
        ('a b <n translation="t"> c d </n>', "01:2 01:4 12:4"),
    ],
)
def test_markup_limits_the_matches(tmp_path, text, spans):
    ini = write_model(tmp_path, "".join(line_of((word, X), (0, "u"), 1) for word in "ab"))
    found = matched(ini, text + "\n", 4, xml_input="exclusive")
    assert " ".join(f"{start}{gaps[0][0]}:{end}" for start, end, gaps, *_ in found) == spans


def test_links_count_only_words_and_rules_without_gaps_are_phrases(tmp_path):
    text = f"{X} a {X} b [X] ||| u {X} v {X} [X] ||| 1 ||| 3-0 2-1 1-2 0-3\n"
    decoder = Decoder.load(write_model(tmp_path, text + "a b [X] ||| w [X] ||| 1 ||| 1-0\n"))
    cache = OptionCache(decoder.model, decoder.config, decoder.settings)
    [match] = Matcher(cache, 4).match(read_source(b"x a y b\n", decoder.settings)).matches
    [rule] = map(cache.target, cache.options_of(match["options"]))
    assert rule.links == [(FIRST_GAP + 1, 1), (FIRST_GAP, 2), (1, 0), (0, 1)]
    [phrase] = map(cache.target, cache.options_of(cache.from_tables(b"a b\n")[0].values[0, 1]))
    assert (phrase.words, phrase.links) == ([b"w"], [(1, 0)])


def test_rounded_scores_are_near(tmp_path):
    table = random_rules(random.Random(0))
    text = "".join(line_of(*rule, p) for rule, p in table.items())
    ini = write_model(tmp_path, text)
    exact = {row[:-1]: row[-1] for row in matched(ini, "a b c a b\n", 5)}
    rules.save_blocks([text.encode()], 1, tmp_path / "rules", 1)
    rounded = {row[:-1]: row[-1] for row in matched(ini, "a b c a b\n", 5)}
    assert rounded == pytest.approx(exact, rel=0.035, abs=0.001)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("a [X] ||| b [NP] ||| 1", "syntactic labels"),
        ("a [X][NP] [X] ||| b [X][NP] [X] ||| 1 ||| 1-1", "syntactic labels"),
        ("a ||| b ||| 1", "must end in"),
        ("<s> [X] ||| <s> [S] ||| 1", "glue rules go in the last table"),
        ("a [X] ||| b [X]", "truncated"),
        ("a [X] ||| b [X] ||| 1 1", "expected 1 probabilities"),
        ("a [X] ||| b [X] ||| 1 ||| 1-0", "links within"),
        (f"a {X} [X] ||| b {X} [X] ||| 1 ||| 0-0", "link each gap"),
        (f"a {X} [X] ||| b {X} [X] ||| 1 ||| 1-0 1-1", "link each gap"),
        (f"a {X} [X] ||| b [X] ||| 1", "link each gap"),
        (f"{X} a {X} [X] ||| {X} {X} [X] ||| 1 ||| 0-0 0-1", "link each gap"),
        (f"{X} a {X} b {X} [X] ||| {X} {X} {X} [X] ||| 1 ||| 0-0 2-1 4-2", "over 2 gaps"),
        (f"{X} [X] ||| b {X} [X] ||| 1 ||| 0-1", "only a gap"),
        ("a " * 254 + "[X] ||| b [X] ||| 1", "over 253 symbols"),
    ],
)
def test_a_bad_rule_is_named(tmp_path, line, cause):
    with pytest.raises(UserError, match=f"rules:2.*{cause}"):
        Decoder.load(write_model(tmp_path, f"[1] a [X] ||| b [X] ||| 1\n{line}\n"))


def test_the_phrase_search_refuses_rules(tmp_path):
    ini = write_model(tmp_path, "a [X] ||| b [X] ||| 1\n")
    ini.write_text(INI.replace("[search-algorithm]\n3\n", "").replace("path=glue", "path=rules"))
    with pytest.raises(UserError, match="search-algorithm"):
        Decoder.load(ini)
