"""The scores of phrase and generation tables. They come with the pairs, so no hook adds them."""

from functools import partial

from mtpipe.decoder.config import FACTORS, GENERATION, TABLE, Kind, whole_number
from mtpipe.decoder.features.hooks import Hooks
from mtpipe.formats.moses_ini import Feature, Ini

MAX_SCORES = 1000


def _score_count(least: int, ini: Ini, feature: Feature) -> int:
    count = whole_number(ini, feature, "num-features", MAX_SCORES + 1)
    if not least <= count <= MAX_SCORES:
        raise ini.error(f"{feature.name} needs num-features={least} to {MAX_SCORES}", feature.line)
    return count


_SETTINGS = ("path", "table-limit", "cache-size", "backoff-options", "own-reordering", *FACTORS)
HOOKS = Hooks(
    {
        TABLE: Kind(_SETTINGS, partial(_score_count, 1), repeatable=True),
        GENERATION: Kind(("path", *FACTORS), partial(_score_count, 0), repeatable=True),
    }
)
