"""Every score of a pair, and the verdict that follows from them."""

from typing import NamedTuple

import numpy as np

from mtpipe.cleaning import surface
from mtpipe.cleaning.languages import Languages, language_fits, learn_languages
from mtpipe.cleaning.numbers import differing_numbers
from mtpipe.cleaning.repeats import pair_keys, ranks
from mtpipe.cleaning.spool import in_sample
from mtpipe.cleaning.translations import (
    FEWEST_PAIRS,
    Translations,
    judge_translations,
    learn_translations,
    train_aligner,
)
from mtpipe.cleaning.words import Words
from mtpipe.ragged import Array
from mtpipe.text.clean import KEPT
from mtpipe.wordalign.aligner import WordAligner

COLUMNS = (
    "letters repetition undecoded copied order script source_language target_language "
    "alignment translation whole numbers same_wording same_frame"
).split()
SCORES = np.dtype([(name, "f4") for name in COLUMNS])  # NaN where there is none, which passes
_COPIED = 0.6  # of the way from what is usual in the corpus to a full copy
_SAME_FRAME = 2  # pairs of one template that stay
_LANGUAGE_PAIRS, _TEST_PAIRS = 15_000, 6_000  # to learn from


class Judge(NamedTuple):
    """What was learned from a corpus."""

    most_copied: float = np.inf
    languages: Languages | None = None
    translations: Translations | None = None
    strictness: float | None = None

    def scores(self, words: Words) -> Array:
        """All but those that compare one pair with another."""
        scores = _surface_scores(words)
        scores["numbers"] = differing_numbers(words)
        if self.languages:
            _score_languages(scores, self.languages, words)
        if self.translations:
            judgement = judge_translations(self.translations, words, self.strictness)
            for name, values in judgement._asdict().items():
                scores[name] = values
        return scores

    def verdicts(self, scores: Array, noisy: bool = True) -> Array:
        """The first reason to drop each pair, or KEPT. Unless `noisy`, only a low score counts."""
        junk = (scores["letters"] < 0.35) | (scores["repetition"] > 0.6) | (scores["undecoded"] > 0)
        language = np.minimum(scores["source_language"], scores["target_language"])
        faults = {
            "junk": junk,
            "untranslated": scores["copied"] >= self.most_copied,
            "swapped": scores["order"] < -0.15,
            "wrong script": scores["script"] < 0.5,
            "wrong language": language < -0.6,
            "truncated": scores["whole"] < np.minimum(scores["translation"], 0),
            "low score": scores["translation"] < 0,
            "numbers differ": scores["numbers"] > 0,
            "duplicate": scores["same_wording"] > 0,
            "template": scores["same_frame"] >= _SAME_FRAME,
        }
        reasons = list(faults) if noisy else ["low score"]
        return np.select([faults[reason] for reason in reasons], reasons, KEPT)

    def passed(self, scores: Array) -> Array:
        return np.flatnonzero(self.verdicts(scores) == KEPT)


def unscored(pairs: int) -> Array:
    return np.full(pairs, np.nan, SCORES)


def learn(words: Words, aligner: WordAligner | None, threads: int) -> Judge:
    """Each model learns from the pairs that the ones before it would keep, if those are enough."""
    # A pair that is repeated would vouch for itself.
    words = words.take(np.flatnonzero(ranks(pair_keys(words)["frame"]) == 0))
    scores = _surface_scores(words)
    copied = scores["copied"][Judge().passed(scores)]
    usual = float(np.quantile(copied, 0.2)) if len(copied) >= FEWEST_PAIRS else 0
    judge = Judge(usual + _COPIED * (1 - usual))  # close varieties share most of their words
    if len(rows := judge.passed(scores)) >= FEWEST_PAIRS:
        languages = learn_languages(_some(words.take(rows), _LANGUAGE_PAIRS))
        _score_languages(scores, languages, words)
        judge = judge._replace(languages=languages)
    if len(rows := judge.passed(scores)) >= FEWEST_PAIRS:
        words = words.take(rows)
        aligner = aligner or train_aligner(words, threads)
        judge = judge._replace(translations=learn_translations(aligner, _some(words, _TEST_PAIRS)))
    return judge


def _some(words: Words, pairs: int) -> Words:
    return words.take(np.flatnonzero(in_sample(np.arange(words.pairs), pairs / words.pairs)))


def _surface_scores(words: Words) -> Array:
    scores = unscored(words.pairs)
    scores["letters"], scores["undecoded"] = surface.letter_share(words), surface.undecoded(words)
    scores["repetition"], scores["copied"] = surface.repetition(words), surface.copied_share(words)
    return scores


def _score_languages(scores: Array, languages: Languages, words: Words) -> None:
    source, target = language_fits(languages, words)
    scores["order"] = np.maximum(source.over_opposite, target.over_opposite)
    scores["script"] = np.minimum(source.script, target.script)
    for name, fit in (("source_language", source), ("target_language", target)):
        scores[name] = np.minimum(fit.over_opposite, fit.over_others)
