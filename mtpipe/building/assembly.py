"""Putting the system folder together: aside, and then swapped in, so that it never mixes builds."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from mtpipe.building.settings import Settings
from mtpipe.building.work_folder import NEW_SYSTEM, OLD_SYSTEM, SYSTEM
from mtpipe.files import link_or_copy
from mtpipe.interrupts import remove
from mtpipe.system.description import NEURAL_RECIPES, Description, write_description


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
    )


def assemble(settings: Settings, ini: Path | None, parts: Sequence[Path]) -> None:
    """In the work folder. A part is a model's file, or a network's folder."""
    folder = Path(NEW_SYSTEM)
    remove(folder)
    remove(Path(OLD_SYSTEM))
    folder.mkdir()
    for part in parts:
        (_copy_network if part.is_dir() else link_or_copy)(part, folder / part.name)
    if ini:
        shutil.copyfile(ini, folder / "moses.ini")
    write_description(describe(settings), folder)
    if os.path.lexists(SYSTEM):
        os.rename(SYSTEM, OLD_SYSTEM)
    folder.rename(SYSTEM)
    remove(Path(OLD_SYSTEM))


def _copy_network(network: Path, place: Path) -> None:
    """Without its checkpoints, which are in a folder of their own."""
    place.mkdir()
    for file in network.glob("[!.]*.*"):
        shutil.copy(file, place)
