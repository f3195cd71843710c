"""system.json: a system's languages and recipe, and how its text was prepared."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import TextFile, join_lines, write_chunks

FORMAT = 1
NAME = "system.json"
LANGUAGE_CODE = r"[A-Za-z0-9][A-Za-z0-9_-]*"
PREPARATIONS = ("standard", "none", "characters")
CASES = ("true", "lower", "keep")
MAX_COMMAND = 500  # characters
NEURAL_RECIPES = ("neural", "hybrid")
RECIPES = ("default", "moses", "characters", *NEURAL_RECIPES)


class Description(NamedTuple):
    source: str
    target: str
    prepare: str
    case: str
    recipe: str = "default"
    subwords: int = 0  # in the phrase-based model
    n_best: int = 1  # that a hybrid reranks
    source_tokenizer: str = ""  # a shell command, in place of our tokeniser
    target_tokenizer: str = ""


def open_system(folder: Path, allow_tokenizer: bool) -> Description:
    """The description of a system that is about to be used."""
    description = read_description(folder)
    commands = filter(None, (description.source_tokenizer, description.target_tokenizer))
    if (shown := "` and `".join(dict.fromkeys(commands))) and not allow_tokenizer:
        remedy = "if you trust that, give --allow-tokenizer (allow_tokenizer=True in Python)"
        raise UserError(f"tokenises by running `{shown}`; {remedy}", folder)
    return description


def is_legible(command: str) -> bool:
    """Whoever is asked to allow a command must be able to see all of it."""
    return len(command) <= MAX_COMMAND and command.isprintable()


def write_description(description: Description, folder: Path) -> None:
    fields = {"format": FORMAT, **description._asdict()}
    fields = {key: value for key, value in fields.items() if value != ""}
    write_chunks([join_lines([json.dumps(fields)])], folder / NAME)


def read_description(folder: Path) -> Description:
    file = TextFile(folder / NAME)
    if not Path(file.path).is_file():
        remedy = "give WORK/system from mt-make, or use mt-decode for a plain moses.ini"
        raise UserError(f"holds no {NAME}; {remedy}", folder)
    try:
        fields = json.loads("\n".join(file.lines()))
        if fields["format"] > FORMAT:
            raise file.error(f"has format {fields['format']}, from a later release; upgrade mtpipe")
        description = Description(
            **{key: fields[key] for key in Description._fields if key in fields}
        )
        if _is_sound(description):
            return description
    except (ValueError, KeyError, TypeError, RecursionError):
        pass
    raise file.error("is damaged; build the system again")


def _is_sound(description: Description) -> bool:
    return (
        all(map(isinstance, description, Description.__annotations__.values()))
        and all(re.fullmatch(LANGUAGE_CODE, code) for code in description[:2])
        and description.prepare in PREPARATIONS
        and description.case in CASES
        and description.recipe in RECIPES
        and description.subwords in range(10**6)
        and description.n_best in range(1, 10**4)
        and is_legible(description.source_tokenizer)
        and is_legible(description.target_tokenizer)
    )
