"""Options for words that no table has: each may be copied, read as known words, or guessed."""

import itertools
import re

import numpy as np

from mtpipe.decoder.config import BACKOFF, LEXICON, REORDERING, TABLE, Config
from mtpipe.decoder.features.backoff import KnownWords, Reading, values_of
from mtpipe.decoder.features.lexicon import CAPITAL, GUESSED, Guess, Lexicon, table_scores
from mtpipe.decoder.model import Model
from mtpipe.decoder.option_cache import OptionCache, Proposals
from mtpipe.decoder.records import NONE
from mtpipe.decoder.settings import Settings
from mtpipe.files import join_lines
from mtpipe.ragged import Array

_OPTIONS_PER_PART = {1: 4, 2: 3, 3: 2}  # by the number of parts in a reading
_MOST_PARTS = max(_OPTIONS_PER_PART)
_EVEN = 0.01  # a guess with this probability gets the table scores of a copy, which has none


class UnknownWords:
    def __init__(
        self, cache: OptionCache, model: Model, config: Config, settings: Settings
    ) -> None:
        self._cache, self._config, self._drop = cache, config, settings.drop_unknown
        self._known: KnownWords | None = next(
            (model[f.name] for f in config.of_kind(BACKOFF)), None
        )
        self._lexicon: Lexicon | None = next((model[f.name] for f in config.of_kind(LEXICON)), None)

    def lists(self, words: list[bytes]) -> list[int]:
        """The option list of each of these tokens of the input."""
        if new := [word for word in dict.fromkeys(words) if word not in self._cache.unknown_lists]:
            self._add(new)
        return [self._cache.unknown_lists[word] for word in words]

    def _add(self, words: list[bytes]) -> None:
        """All the proposals for a word are neighbours, and the first is its copy."""
        cache, spelling = self._cache, self._cache.spelling
        texts = [spelling.word(word).decode(errors="replace") for word in words]
        readings = [self._known.readings(text) if self._known else [] for text in texts]
        options = self._options_of_parts(readings)
        sources: list[bytes] = []
        targets, rows, sizes = [], [], []
        guessed: list[tuple[int, str, Guess]] = []
        for word, text, own in zip(words, texts, readings):
            read = [(one, values_of(text, r)) for r in own for one in _choices(r, options)]
            rows += [((), [0.0] * 4), *read]
            targets.append([spelling.copy(word)] * (not self._drop or _has_digit(text)))
            targets += [[t for part in one for t in cache.target(part).tokens] for one, _ in read]
            for guess in self._lexicon.guesses(text) if self._lexicon else ():
                guessed.append((len(rows), text, guess))
                rows.append(((), [0.0] * 4))
                targets.append([guess.token])
            sizes.append(len(rows) - len(sources))
            sources += [word] * sizes[-1]
        values, reordering = self._values(rows)
        for row, text, guess in guessed:
            self._score_guess(values[row], text, guess)
        made = cache.propose(Proposals(sources, targets, values, reordering), unknown=True)
        cache.unknown_lists.update(zip(words, cache.add_lists(made, sizes)))

    def _score_guess(self, values: Array, word: str, guess: Guess) -> None:
        table_scores(self._config, values, guess.forward / _EVEN, guess.reverse / _EVEN)
        column = self._config.column(LEXICON)
        values[[column + GUESSED, column + CAPITAL]] = 1, word[0].isupper()

    def _options_of_parts(self, readings: list[list[Reading]]) -> dict[str, list[int]]:
        parts = list({part for own in readings for reading in own for part in reading.words})
        lists = self._cache.from_tables(join_lines(parts))[0].values[:, 0].tolist() if parts else []
        return dict(zip(parts, map(self._cache.options_of, lists)))

    def _values(self, rows: list[tuple[tuple[int, ...], list[float]]]) -> tuple[Array, Array]:
        """From the options of its parts, a reading has the tables' sums and reordering's means."""
        config, values = self._config, self._cache.blank_values(len(rows))
        chosen = np.array([[*parts, *[NONE] * _MOST_PARTS][:_MOST_PARTS] for parts, _ in rows])
        real = (chosen != NONE)[..., None]
        sums = np.where(real, self._cache.store.values[chosen], 0).sum(axis=1)
        values[:, config.columns_of(TABLE)] = sums[:, config.columns_of(TABLE)]
        if self._known:
            values[:, config.columns_of(BACKOFF)] = [own for _, own in rows]
        means = sums[:, config.columns_of(REORDERING)] / np.maximum(real.sum(axis=1), 1)
        return values, np.ascontiguousarray(means, np.float32)


def _choices(reading: Reading, options: dict[str, list[int]]) -> list[tuple[int, ...]]:
    """The best translations of the reading's parts, in the same order."""
    most = _OPTIONS_PER_PART[len(reading.words)]
    return list(itertools.product(*(options[part][:most] for part in reading.words)))


def _has_digit(word: str) -> bool:
    return bool(re.search(r"[0-9]", word))
