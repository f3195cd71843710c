"""Word links for one sentence pair, from whatever is known of its words.

A memory has no links, and a system may have no table to ask. So the evidence is an engine's own
translation of the source, the spelling of the words, and their places. The surest links are made
first (competitive linking; Melamed 2000).
"""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product

from mtpipe.system.memory.tokens import Sort, Token

Links = set[tuple[int, int]]
Lexicon = Mapping[str, Mapping[str, float]]  # how surely a source word is translated by a target's
_LEAST, _SHARED = 0.3, 0.6  # the scores needed for a word's first link, and for a further one
_NEIGHBOUR, _DISTORTION = 0.15, 0.3


def link(source: Sequence[Token], target: Sequence[Token], lexicon: Lexicon) -> Links:
    evidence = {}
    for (i, one), (j, other) in product(enumerate(source), enumerate(target)):
        if score := _evidence(one, other, lexicon.get(one.key, {})):
            evidence[i, j] = score
    scores = {
        (i, j): score
        + _NEIGHBOUR * (evidence.get((i - 1, j - 1), 0) + evidence.get((i + 1, j + 1), 0))
        - _DISTORTION * abs((i + 0.5) / len(source) - (j + 0.5) / len(target))
        for (i, j), score in evidence.items()
    }
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    links: Links = set()
    sources, targets = set[int](), set[int]()
    for i, j in ranked:
        if scores[i, j] >= _LEAST and i not in sources and j not in targets:
            links.add((i, j))
            sources.add(i)
            targets.add(j)
    for i, j in ranked:  # several words may share one, as in a compound
        if scores[i, j] >= _SHARED and source[i].sort is target[j].sort is Sort.WORD:
            if (i not in sources and not links.isdisjoint([(i - 1, j), (i + 1, j)])) or (
                j not in targets and not links.isdisjoint([(i, j - 1), (i, j + 1)])
            ):
                links.add((i, j))
                sources.add(i)
                targets.add(j)
    return links | _between(source, target, links)


def _evidence(one: Token, other: Token, known: Mapping[str, float]) -> float:
    if one.sort is not other.sort:
        return 0.0
    if one.key == other.key:
        return 1.0
    if one.sort is not Sort.WORD:
        return 0.6 * (one.sort is Sort.MARK) * max(known.get(other.key, 0), 0.6)
    sure = [word for word, score in known.items() if score == 1]
    alike = max(_likeness(word, other.key) for word in [one.key, *sure])
    return max(known.get(other.key, 0.0), 0.9 * alike)


@lru_cache(1 << 16)
def _likeness(word: str, other: str) -> float:
    """High for a cognate, another form of the word, or a compound with it."""
    if min(len(word), len(other)) < 3:
        return 0.0
    if len(word) > 3 and word[: max(4, len(word) - 1)] in other:
        return 0.8
    if len(other) > 3 and other in word:
        return 0.8
    if len(set(word) & set(other)) < 3:
        return 0.0
    ratio = SequenceMatcher(None, word[:30], other[:30]).ratio()
    return ratio if ratio >= 0.65 else 0.0


def _between(source: Sequence[Token], target: Sequence[Token], links: Links) -> Links:
    """Words with no link get those with none beside the translations of their neighbours."""
    anchors = links | {(-1, -1), (len(source), len(target))}
    free_targets = {j for j, own in enumerate(target) if own.sort is Sort.WORD}
    free_targets -= {j for _, j in links}
    linked, found = {i for i, _ in links}, set[tuple[int, int]]()
    free = [i for i, own in enumerate(source) if own.sort is Sort.WORD and i not in linked]
    holes = runs(sorted(free_targets))
    for needed in (2, 1):
        for run in runs(free):
            for hole in holes:
                sides = (run[0] - 1, hole[0] - 1), (run[-1] + 1, hole[-1] + 1)
                if sum(side in anchors for side in sides) >= needed:
                    found.update(product(run, hole))
                    holes.remove(hole)
                    free = [i for i in free if i not in run]
                    break
    return found


def runs(positions: Sequence[int]) -> list[list[int]]:
    """The stretches of neighbours among these, which are in order."""
    found: list[list[int]] = []
    for position in positions:
        if found and found[-1][-1] == position - 1:
            found[-1].append(position)
        else:
            found.append([position])
    return found
