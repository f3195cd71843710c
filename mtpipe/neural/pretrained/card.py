"""pretrained.json: what a converted model is, and how it is asked to translate."""

import json
from pathlib import Path
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import write_chunks

FORMAT = 1
CARD = "pretrained.json"


class Frame(NamedTuple):
    """The pieces that a model expects round a sentence."""

    before: list[str]
    after: list[str]
    start: list[str]  # of the translation


class Card(NamedTuple):
    name: str
    licence: str
    learns: bool  # whether the model that it was made from can be adapted
    frame: Frame


def write_card(card: Card, folder: Path) -> None:
    fields = {"format": FORMAT, **card._asdict(), "frame": card.frame._asdict()}
    write_chunks([json.dumps(fields, indent=1).encode()], folder / CARD)


def read_card(folder: Path) -> Card:
    try:
        fields = json.loads((folder / CARD).read_bytes())
        if (number := fields.pop("format")) > FORMAT:
            cause = f"has format {number}, from a later release"
            raise UserError(f"{cause}; upgrade mtpipe", folder / CARD)
        return Card(**fields | {"frame": Frame(**fields["frame"])})
    except (FileNotFoundError, ValueError, KeyError, TypeError, AttributeError):
        raise UserError("is missing or damaged; convert the model again", folder / CARD) from None
