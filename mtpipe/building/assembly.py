"""Putting the system folder together: aside, and then swapped in, so that it never mixes builds."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mtpipe.building.settings import Settings
from mtpipe.building.work_folder import NEW_SYSTEM, OLD_SYSTEM, SYSTEM
from mtpipe.errors import UserError
from mtpipe.files import link_or_copy
from mtpipe.interrupts import remove
from mtpipe.system.description import (
    NEURAL_RECIPES,
    Description,
    read_description,
    write_description,
)
from mtpipe.system.learning.file import LessonFile, carried_over


class System(NamedTuple):
    """What `fill` and `assemble` take."""

    description: Description
    ini: Path | None
    parts: dict[str, Path]


def describe(settings: Settings) -> Description:
    recipe = settings["RECIPE"]
    return Description(
        source=settings["SRC"],
        target=settings["TGT"],
        prepare=settings["PREPARE"],
        case=settings["CASE"],
        recipe=recipe,
        subwords=0 if recipe in NEURAL_RECIPES else int(settings["SUBWORDS"]),
        n_best=int(settings["N_BEST"]) if recipe == "hybrid" else 1,
        source_tokenizer=settings["SRC_TOKENIZER"],
        target_tokenizer=settings["TGT_TOKENIZER"],
        source_tagger=settings["SOURCE_TAGGER"],
    )


def as_hybrid(description: Description, settings: Settings) -> Description:
    """A pretrained build makes one too, from a network of ours."""
    return description._replace(recipe="hybrid", n_best=int(settings["N_BEST"]))


def check_lessons(work: Path, settings: Settings) -> None:
    """They pass to the next system, and would have it answer in the wrong language."""
    system = work / SYSTEM
    if not (lessons := LessonFile(system).path).is_file() or not lessons.stat().st_size:
        return
    try:
        taught = read_description(system)[:2]
    except UserError:  # a rebuild is the way to mend a damaged system
        return
    if taught != describe(settings)[:2]:
        remedy = "choose another WORK, or drop them with mt-learn --forget-all"
        raise UserError("has lessons from {} into {}; {}".format(*taught, remedy), system)


def assemble(description: Description, ini: Path | None, parts: Mapping[str, Path]) -> None:
    """In the work folder."""
    folder = Path(NEW_SYSTEM)
    remove(Path(OLD_SYSTEM))
    fill(folder, description, ini, parts)
    with carried_over(Path(SYSTEM), folder):
        if os.path.lexists(SYSTEM):
            os.rename(SYSTEM, OLD_SYSTEM)
        folder.rename(SYSTEM)
    remove(Path(OLD_SYSTEM))


def fill(
    folder: Path, description: Description, ini: Path | None, parts: Mapping[str, Path]
) -> None:
    """A part is a model's file or a network's folder, by its name in the system."""
    remove(folder)
    folder.mkdir()
    for name, part in parts.items():
        (_copy_network if part.is_dir() else link_or_copy)(part, folder / name)
    if ini:
        shutil.copyfile(ini, folder / "moses.ini")
    write_description(description, folder)


def by_name(parts: Sequence[Path]) -> dict[str, Path]:
    return {part.name: part for part in parts}


def _copy_network(network: Path, place: Path) -> None:
    """Without its checkpoints, which are in a folder of their own."""
    place.mkdir()
    for file in network.glob("[!.]*.*"):
        shutil.copy(file, place)
