"""A phrase table's scores. They come with its pairs, so no hook has to add them."""

from mtpipe.decoder.config import FACTORS, TABLE, Kind, whole_number
from mtpipe.decoder.features.hooks import Hooks
from mtpipe.formats.moses_ini import Feature, Ini

MAX_SCORES = 1000


def _score_count(ini: Ini, feature: Feature) -> int:
    count = whole_number(ini, feature, "num-features", 0)
    if not 0 < count <= MAX_SCORES:
        raise ini.error(f"{feature.name} needs num-features=1 to {MAX_SCORES}", feature.line)
    return count


_SETTINGS = ("path", "table-limit", "cache-size", *FACTORS)
HOOKS = Hooks({TABLE: Kind(_SETTINGS, _score_count, repeatable=True)})
