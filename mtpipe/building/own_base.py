"""A network of ours as BASE. It reads prepared tokens, so it makes a neural or a hybrid system."""

from pathlib import Path

from mtpipe.building.assembly import System, as_hybrid, by_name, describe, fill
from mtpipe.building.settings import Settings
from mtpipe.errors import UserError
from mtpipe.neural.card import CARD, EXPORTED, read_card
from mtpipe.system.description import NAME, open_system, read_description

_TRAINED, _EXPORTED = Path("model/neural"), Path("model/exported")


def own_architecture(base: Path, settings: Settings) -> str:
    """Empty unless it is such a network, or a system with one. Raises if it does not suit."""
    if not (networks := _networks(base)):
        return ""
    if settings["TRAIN"] and "neural" not in networks:
        raise UserError("is an export, which cannot learn; give the trained model", base)
    if system := _system_of(base):
        theirs, ours = read_description(system), describe(settings)
        if theirs[:2] != ours[:2]:
            raise UserError("translates from {} into {}; set SRC and TGT so".format(*theirs), base)
        if settings["TRAIN"] and (name := _other_preparation(theirs._asdict(), ours._asdict())):
            raise UserError(f"its text was prepared with another {name}; set the same", base)
    card = read_card(next(iter(networks.values())))
    if card.vocabulary.factors:
        raise UserError("reads source factors; adapt it with mt-neural train --base", base)
    return card.shape.architecture


def _other_preparation(theirs: dict[str, object], ours: dict[str, object]) -> str | None:
    fields = {
        "PREPARE": "prepare",
        "CASE": "case",
        "SRC_TOKENIZER": "source_tokenizer",
        "TGT_TOKENIZER": "target_tokenizer",
    }
    differing = (name for name, field in fields.items() if theirs[field] != ours[field])
    return next((f"{name} ({theirs[fields[name]] or 'none'})" for name in differing), None)


def copy_base(settings: Settings, folder: Path) -> None:
    """As a system, whose text is prepared as in the network's own. With none, case is kept."""
    base = Path(settings["BASE"])
    description, parts = describe(settings)._replace(case="keep"), _networks(base)
    if system := _system_of(base):
        description = open_system(system, allow_tokenizer=True)  # which runs nothing
        parts |= _text_models([*system.iterdir()])
    fill(folder, description._replace(recipe="neural", n_best=1), None, parts)


def copied_system(folder: Path) -> System:
    parts = by_name([part for part in folder.iterdir() if part.name != NAME])
    return System(read_description(folder), None, parts)


def adapted_system(phrases: System, settings: Settings, hybrid: bool) -> System:
    description, ini, parts = phrases
    if hybrid:
        description = as_hybrid(description, settings)
        return System(description, ini, parts | by_name([_TRAINED, Path("model/rerank.weights")]))
    exported = [_EXPORTED] * (read_card(_TRAINED).shape.architecture == "transformer")
    parts = _text_models([*parts.values()]) | by_name([_TRAINED, *exported])
    return System(description._replace(recipe="neural"), None, parts)


def _text_models(files: list[Path]) -> dict[str, Path]:
    return by_name([file for file in files if file.stem in ("truecase", "typography")])


def _networks(base: Path) -> dict[str, Path]:
    """By their names in a system."""
    folders = (own for own in (base, base / "neural", base / "exported") if (own / CARD).is_file())
    return {"exported" if (own / EXPORTED).exists() else "neural": own for own in folders}


def _system_of(base: Path) -> Path | None:
    return next((own for own in (base, base.absolute().parent) if (own / NAME).is_file()), None)
