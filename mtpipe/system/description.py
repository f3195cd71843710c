"""system.json: how the text of a system was prepared. pipeline.mk writes it."""

import json
from pathlib import Path
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.system.settings import SETTINGS

FORMAT = 1
_SETTING_OF = {
    "source": "SRC",
    "target": "TGT",
    "prepare": "PREPARE",
    "case": "CASE",
    "recipe": "RECIPE",
    "subwords": "SUBWORDS",
    "n_best": "N_BEST",
}
_OPTIONAL = {"recipe": "default", "subwords": 0, "n_best": 1}


class Description(NamedTuple):
    source: str
    target: str
    prepare: str
    case: str
    recipe: str
    subwords: int  # in the phrase-based model
    n_best: int  # that a hybrid reranks


def read_description(folder: Path) -> Description:
    file = TextFile(folder / "system.json")
    if not Path(file.path).is_file():
        remedy = "give WORK/system from mt-make, or use mt-decode for a plain moses.ini"
        raise UserError(f"holds no system.json; {remedy}", folder)
    try:
        fields = _OPTIONAL | json.loads("\n".join(file.lines()))
        if fields["format"] > FORMAT:
            raise file.error(f"has format {fields['format']}, from a later release; upgrade mtpipe")
        if all(SETTINGS[name].values.allow(str(fields[key])) for key, name in _SETTING_OF.items()):
            return Description(
                *(kind(fields[key]) for key, kind in Description.__annotations__.items())
            )
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise file.error("is damaged; build the system again")
