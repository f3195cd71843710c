"""system.json: a system's languages and recipe, how its text was prepared, and its files."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import TextFile, join_lines, write_chunks
from mtpipe.system import integrity

FORMAT = 2
NAME = "system.json"
LANGUAGE_CODE = r"[A-Za-z0-9][A-Za-z0-9_-]*"
PREPARATIONS = ("standard", "none", "characters")
CASES = ("true", "lower", "keep")
NEURAL_RECIPES = ("neural", "hybrid")
RECIPES = ("default", "moses", "hierarchical", "characters", *NEURAL_RECIPES, "pretrained")
MAX_COMMAND = 500  # characters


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
    source_tagger: str = ""  # a shell command that gives each source word its tags
    format: int = FORMAT

    @property
    def commands(self) -> list[str]:
        """The user's own, which the system runs."""
        named = self.source_tokenizer, self.target_tokenizer, self.source_tagger
        return list(dict.fromkeys(filter(None, named)))


class _Contents(NamedTuple):
    description: Description
    models: integrity.Records  # which count only while moses.ini names them
    files: integrity.Records


def write_description(description: Description, folder: Path) -> None:
    """Call this last, since it records the files that the folder holds."""
    (folder / NAME).unlink(missing_ok=True)
    models, files = integrity.record_files(folder)
    fields = {"format": FORMAT, **description._asdict(), "models": models, "files": files}
    write_chunks([join_lines([json.dumps(fields, indent=1)])], folder / NAME)


def read_description(folder: Path) -> Description:
    return _read(folder).description


def open_system(folder: Path, allow_tokenizer: bool) -> Description:
    """The description of a system that is about to be used, once it has proved whole and safe."""
    description, _, files = contents = _read(folder)
    if (shown := "` and `".join(description.commands)) and not allow_tokenizer:
        remedy = "if you trust that, give --allow-tokenizer (allow_tokenizer=True in Python)"
        raise UserError(f"prepares its input by running `{shown}`; {remedy}", folder)
    for name, record in files.items():
        integrity.check_file(folder / name, record)
    if description.format == 1 and (description.prepare, description.case) == ("standard", "true"):
        truecaser = folder / f"truecase.{description.source}"
        integrity.check_unrecorded_truecaser(truecaser, description.source)
    if (folder / integrity.INI).is_file():
        _check_models(folder / integrity.INI, contents)
    return description


def check_models(ini: Path) -> None:
    """For a moses.ini that may lie in a system's folder."""
    if ini.is_file() and (ini.parent / NAME).is_file():
        _check_models(ini, _read(ini.parent))


def _check_models(ini: Path, contents: _Contents) -> None:
    for name in integrity.named_in(ini, contents.models):
        integrity.check_file(ini.parent / name, contents.models[name])
    if contents.description.format == 1:
        present = [name for name in integrity.FIRST_MODELS if (ini.parent / name).exists()]
        for name in integrity.named_in(ini, present):
            integrity.check_unrecorded(ini.parent / name)


def _read(folder: Path) -> _Contents:
    file = TextFile(folder / NAME)
    if not Path(file.path).is_file():
        remedy = "give WORK/system from mt-make, or use mt-decode for a plain moses.ini"
        raise UserError(f"holds no {NAME}; {remedy}", folder)
    try:
        fields = json.loads("\n".join(file.lines()))
        if fields["format"] > FORMAT:
            raise file.error(f"has format {fields['format']}, from a later release; upgrade mtpipe")
        known = {key: fields[key] for key in Description._fields if key in fields}
        models, files = ({**fields.get(key, {})} for key in ("models", "files"))
        if _is_sound(description := Description(**known)) and all(map(is_legible, models | files)):
            return _Contents(description, models, files)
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
        and all(map(is_legible, description.commands))
        and description.format >= 1
    )


def is_legible(text: str) -> bool:
    """Whoever is asked to allow a command must be able to see all of it."""
    return len(text) <= MAX_COMMAND and text.isprintable()
