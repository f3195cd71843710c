"""What comes with the input: the scores of a lattice's arcs, and a reference to be forced.

`decoder.lattice` adds the first to its options and obeys the second, so neither needs a hook.
"""

import numpy as np

from mtpipe.decoder.config import CONSTRAINT, INPUT, Config, Kind, switch, whole_number
from mtpipe.decoder.features.hooks import Hooks
from mtpipe.formats.lattices import Lattice
from mtpipe.formats.moses_ini import Feature, Ini
from mtpipe.formats.table_reader import LOG_FLOOR
from mtpipe.ragged import Array

_MAX_SCORES = 100


def _probability_count(ini: Ini, feature: Feature) -> int:
    rest = whole_number(ini, feature, "num-features", 0) - _counts_words(ini, feature)
    count = whole_number(ini, feature, "num-input-features", max(rest, 1))
    if not 0 < count <= _MAX_SCORES:
        raise ini.error(f"{INPUT} needs num-input-features=1 to {_MAX_SCORES}", feature.line)
    return count


def _counts_words(ini: Ini, feature: Feature) -> bool:
    return switch(ini, feature, "real-word-count", False)


def probability_count(config: Config) -> int:
    """On each arc."""
    return sum(_probability_count(config.ini, feature) for feature in config.of_kind(INPUT))


def arc_values(config: Config, lattice: Lattice) -> Array:
    """(arc, value): the logs of its probabilities; then, if asked for, -1 unless an epsilon."""
    values = np.log(np.maximum(lattice.probabilities, np.exp(LOG_FLOOR)))
    if any(_counts_words(config.ini, feature) for feature in config.of_kind(INPUT)):
        return np.column_stack((values, [-bool(word) for word in lattice.words]))
    return values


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
            ("num-input-features", "real-word-count"),
            lambda ini, feature: _probability_count(ini, feature) + _counts_words(ini, feature),
        ),
        CONSTRAINT: Kind(("path", "negate", "soft", "max-unknowns"), _constraint_count),
    }
)
