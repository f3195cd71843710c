"""The work on one batch of requests: drafting them, asking the engine, and writing its answers."""

from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from mtpipe.documents.matches import Match
from mtpipe.documents.segments import LETTER, Segment, text_of
from mtpipe.system.context import with_contexts
from mtpipe.system.drafts import Draft, Drafter, Request
from mtpipe.system.engines.engine import Engine, Sentence, Translation


class Candidate(NamedTuple):
    text: str
    score: float  # the model's; higher is better


class Result(NamedTuple):
    segment: Segment
    unknown: list[str]
    sentences: list[tuple[Sentence, Translation]]  # what the engine was given, and gave
    match: Match | None = None  # from a memory
    words: Mapping[str, int] = {}  # the source's, by where they came from; only with a memory


def results_of(
    requests: Sequence[Request], drafter: Drafter, engine: Engine, explain: bool
) -> list[Result]:
    drafts = _drafts(requests, drafter, engine, repair=True)
    sentences = [prepared.sentence for draft in drafts for prepared in draft.prepared]
    translate = engine.explain if explain else engine.translate
    results, waiting = [], iter(translate(sentences) if sentences else [])
    for draft in drafts:
        own = list(islice(waiting, len(draft.prepared)))
        pairs = list(zip(draft.prepared, own))
        words = (prepared.forms[i] for prepared, found in pairs for i in found.unknown)
        given = [(prepared.sentence, found) for prepared, found in pairs]
        segment, match, counts, repaired = drafter.outcome(draft, own)
        unknown = list(filter(LETTER.search, [*words, *repaired]))
        results.append(Result(segment, unknown, given, match, counts))
    return results


def candidates_of(
    requests: Sequence[Request], drafter: Drafter, engine: Engine, n: int
) -> list[list[Candidate]]:
    lists = []
    for draft in _drafts(requests, drafter, engine, repair=False):
        sentences = [prepared.sentence for prepared in draft.prepared]
        scores: dict[str, float] = {}
        for own in _best_combinations(engine.n_best(sentences, n) if sentences else [], n):
            scores.setdefault(text_of(drafter.restore(draft, own)), _score(own))
        lists.append([Candidate(*pair) for pair in scores.items()])
    return lists


def _drafts(
    requests: Sequence[Request], drafter: Drafter, engine: Engine, repair: bool
) -> list[Draft]:
    drafts = drafter.prepare(requests, repair)
    wanted = getattr(engine, "has_context", False)
    return with_contexts(drafts, requests, drafter) if wanted else drafts


def _best_combinations(lists: list[list[Translation]], n: int) -> list[list[Translation]]:
    """The n best ways to take one translation from each list."""
    best: list[list[Translation]] = [[]]
    for choices in lists:
        # The i-th with the j-th has i * j combinations at least as good.
        longer = [[*own, one] for i, own in enumerate(best, 1) for one in choices[: n // i]]
        best = sorted(longer, key=_score, reverse=True)[:n]
    return best


def _score(translations: list[Translation]) -> float:
    return sum([translation.score for translation in translations], 0.0)
