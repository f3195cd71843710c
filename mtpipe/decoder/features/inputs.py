"""What comes with the input: the scores of a lattice's arcs, and a reference to be forced.

`decoder.lattice` adds the first to its options and obeys the second, so neither needs a hook.
"""

import numpy as np

from mtpipe.decoder.config import CONSTRAINT, INPUT, UNKNOWN, Config, Kind, switch, whole_number
from mtpipe.decoder.features.hooks import Hooks
from mtpipe.formats.lattices import Lattice
from mtpipe.formats.moses_ini import Feature, Ini
from mtpipe.formats.table_reader import LOG_FLOOR
from mtpipe.ragged import Array

# Each adds -1: for a word; for an epsilon that has a rival; for an unknown word that has one. The
# last stands in for the unknown-word penalty, against which any name would lose to an epsilon.
_COUNTS = WORDS, SKIPS, UNKNOWNS = "real-word-count", "skip-count", "unknown-count"
_MAX_SCORES = 100


def _counts(ini: Ini, feature: Feature) -> list[str]:
    return [key for key in _COUNTS if switch(ini, feature, key, False)]


def _probability_count(ini: Ini, feature: Feature) -> int:
    rest = whole_number(ini, feature, "num-features", 0) - len(_counts(ini, feature))
    count = whole_number(ini, feature, "num-input-features", max(rest, 1))
    if not 0 < count <= _MAX_SCORES:
        raise ini.error(f"{INPUT} needs num-input-features=1 to {_MAX_SCORES}", feature.line)
    return count


class InputScores:
    """The values of arcs. After the feature's own comes one more, for the unknown-word penalty."""

    def __init__(self, config: Config) -> None:
        features = config.of_kind(INPUT)
        self.probabilities = sum(_probability_count(config.ini, own) for own in features)
        self._counts = [key for own in features for key in _counts(config.ini, own)]
        self.columns = [*config.columns_of(INPUT), config.column(UNKNOWN)]
        self.weights = np.array(config.weights)[self.columns]
        self.unknown = np.zeros(len(self.columns))  # added for an unknown word that has a rival
        if UNKNOWNS in self._counts:
            self.unknown[-2:] = -1, -LOG_FLOOR

    def of_arcs(self, lattice: Lattice) -> Array:
        logs = np.log(np.maximum(lattice.probabilities, np.exp(LOG_FLOOR)))
        real, nothing = np.array(list(map(bool, lattice.words)), bool), np.zeros(len(logs))
        skips = ~real & (np.bincount(lattice.starts)[lattice.starts] > 1)
        counts = {WORDS: nothing - real, SKIPS: nothing - skips, UNKNOWNS: nothing}
        return np.column_stack((logs, *(counts[key] for key in self._counts), nothing))


def _constraint_count(ini: Ini, feature: Feature) -> int:
    """Its value is always 0, since all else than the reference is ruled out."""
    asked = {key: switch(ini, feature, key, False) for key in ("negate", "soft")}
    asked["max-unknowns"] = feature.settings.get("max-unknowns", "0") != "0"
    if names := [f"{key}=" for key, on in asked.items() if on]:
        message = f"not supported: {', '.join(names)} on {CONSTRAINT}; remove it"
        raise ini.error(message, feature.line)
    return 1


HOOKS = Hooks(
    {
        INPUT: Kind(
            ("num-input-features", *_COUNTS),
            lambda ini, feature: _probability_count(ini, feature) + len(_counts(ini, feature)),
        ),
        CONSTRAINT: Kind(("path", "negate", "soft", "max-unknowns"), _constraint_count),
    }
)
