"""system.json: how the text of a system was prepared. pipeline.mk writes it."""

import json
from pathlib import Path
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.system.settings import SETTINGS

FORMAT = 1
_SETTING_OF = {"source": "SRC", "target": "TGT", "prepare": "PREPARE", "case": "CASE"}


class Description(NamedTuple):
    source: str
    target: str
    prepare: str
    case: str


def read_description(folder: Path) -> Description:
    file = TextFile(folder / "system.json")
    if not Path(file.path).is_file():
        remedy = "give WORK/system from mt-make, or use mt-decode for a plain moses.ini"
        raise UserError(f"holds no system.json; {remedy}", folder)
    try:
        fields = json.loads("\n".join(file.lines()))
        if fields["format"] > FORMAT:
            raise file.error(f"has format {fields['format']}, from a later release; upgrade mtpipe")
        if all(SETTINGS[name].values.allow(fields[key]) for key, name in _SETTING_OF.items()):
            return Description(*(fields[key] for key in Description._fields))
    except (ValueError, KeyError, TypeError):
        pass
    raise file.error("is damaged; build the system again")
