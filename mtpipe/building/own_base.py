"""A network of ours as BASE. It reads prepared tokens, so it makes a system of RECIPE=neural."""

from pathlib import Path

from mtpipe.building.assembly import assemble, by_name, describe
from mtpipe.building.settings import Settings
from mtpipe.errors import UserError
from mtpipe.neural.card import CARD, EXPORTED
from mtpipe.system.description import NAME, open_system, read_description


def is_own(base: Path, settings: Settings) -> bool:
    """Whether it is such a network, or a system with one. Raises if it does not suit the build."""
    if not any((base / name).is_file() for name in (CARD, f"neural/{CARD}")):
        return False
    if settings["TRAIN"]:
        remedy = "leave out TRAIN, or train on both corpora with RECIPE=hybrid"
        raise UserError(f"is a network of mtpipe's own, which is not adapted; {remedy}", base)
    if system := _system_of(base):
        source, target = read_description(system)[:2]
        if (source, target) != (settings["SRC"], settings["TGT"]):
            raise UserError(f"translates from {source} into {target}; set SRC and TGT so", base)
    return True


def assemble_own(settings: Settings) -> None:
    """Text is prepared as in the network's system. With none, its case is kept."""
    base = Path(settings["BASE"])
    description, parts = describe(settings)._replace(case="keep"), {}
    if system := _system_of(base):
        description = open_system(system, allow_tokenizer=True)  # which runs nothing
        parts = by_name([*system.glob("truecase.*"), *system.glob("typography.*")])
    for network in (base, base / "neural", base / "exported"):
        if (network / CARD).is_file():
            parts["exported" if (network / EXPORTED).exists() else "neural"] = network
    assemble(description._replace(recipe="neural", n_best=1), None, parts)


def _system_of(base: Path) -> Path | None:
    return next((own for own in (base, base.absolute().parent) if (own / NAME).is_file()), None)
