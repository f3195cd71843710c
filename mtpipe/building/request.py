"""What a call of mt-make asks for: its settings, read as make reads them, and checked."""

import difflib
import os
import re
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.progress import log
from mtpipe.system.settings import (
    BEYOND_MOSES,
    MOSES_MAX_ORDER,
    RECIPE_DEFAULTS,
    SETTINGS,
)


def _default(name: str) -> str:
    """In make's syntax, since only make knows the recipe."""
    default = SETTINGS[name].default
    for recipe, changes in RECIPE_DEFAULTS.items():
        if name in changes:
            default = f"$(if $(filter {recipe},$(RECIPE)),{changes[name]},{default})"
    return default


_QUERY = (
    "".join(f"{name} = {_default(name)}\n" for name in SETTINGS)
    + r"""
space := $(subst ,, )
-include $(subst $(space),\ ,$(CONFIG))
given := $(foreach name,$(.VARIABLES),$(if $(filter file command,$(origin $(name))),$(name)))
$(foreach name,$(given) MAKECMDGOALS MFLAGS,$(info mt-make:$(name)=$($(name))))
$(error asked only for the settings)
"""
)


class Request(NamedTuple):
    settings: dict[str, str]
    goals: list[str]
    dry_run: bool  # make's -n or -q


def read_request(arguments: Sequence[str]) -> Request:
    """Let make itself weigh the command line, CONFIG, a calling make and the defaults."""
    arguments = [_with_plain_dollars(argument) for argument in arguments]
    command = ["make", "-f", "/dev/stdin", *arguments]  # with -, it leaves a copy in $TMPDIR
    make = subprocess.run(command, input=_QUERY.encode(), capture_output=True, close_fds=False)
    found = dict(re.findall(r"^mt-make:(.+?)=(.*)", os.fsdecode(make.stdout), re.MULTILINE))
    if "MFLAGS" not in found:
        raise UserError(make.stderr.decode(errors="replace").partition("\n")[0])
    settings = {name: found.get(name, "").strip() for name in SETTINGS}
    if settings["CONFIG"] and not os.path.isfile(settings["CONFIG"]):
        raise UserError("there is no such file of settings; check CONFIG", settings["CONFIG"])
    # A file of settings may have variables of its own, and so may a calling make.
    typed = [argument.partition("=")[0] for argument in arguments if is_assignment(argument)]
    for name in sorted(found.keys() - {*SETTINGS, "MFLAGS"}):
        _report_unknown(name, certain=name in typed and not settings["CONFIG"])
    goals = found["MAKECMDGOALS"].split()
    _check(settings, goals)
    switches = "".join(re.findall(r"(?<!\S)-(?![IO])([a-zA-Z]+)(?!\S)", found["MFLAGS"]))
    return Request(settings, goals, "n" in switches or "q" in switches)


def held_out(settings: dict[str, str]) -> list[str]:
    """The sets to take from TRAIN. Whoever gives a DEV has split their data, and loses none."""
    if settings["DEV"] or settings["HOLD_OUT"] == "0":
        return []
    return ["dev"] * (settings["TUNE"] == "yes") + ["test"] * (not settings["TEST"])


def is_assignment(argument: str) -> bool:
    return "=" in argument and not argument.startswith("-")


def _with_plain_dollars(argument: str) -> str:
    """Leaves $(SRC) to make, but not the dollar in a path."""
    return re.sub(r"\$\$|\$(?![({])", "$$", argument)


def _report_unknown(name: str, certain: bool) -> None:
    close = difflib.get_close_matches(name.upper(), SETTINGS, 1, 0.8)
    message = f"{name} is not a setting; " + (
        f"did you mean {close[0]}?" if close else "see --help"
    )
    if certain:
        raise UserError(message)
    if close:
        log.warning("%s", message)


def _check(settings: dict[str, str], goals: list[str]) -> None:
    if missing := [name for name in ("SRC", "TGT", "TRAIN") if not settings[name]]:
        raise UserError(f"{', '.join(missing)} not set; give SRC=de TGT=en TRAIN=corpus/train")
    for name, value in settings.items():
        if not SETTINGS[name].values.allow(value):
            raise UserError(
                f"{name}={value} is not valid; give {SETTINGS[name].values.description}"
            )
    if settings["SRC"] == settings["TGT"]:
        raise UserError("SRC and TGT are the same; give the two sides different suffixes")
    if int(settings["MIN_WORDS"]) > int(settings["MAX_WORDS"]):
        raise UserError("MIN_WORDS is above MAX_WORDS; change one")
    if (settings["RECIPE"] == "characters") != (settings["PREPARE"] == "characters"):
        raise UserError("characters is a whole recipe; give RECIPE=characters and no PREPARE")
    for name, off in BEYOND_MOSES.items():
        if settings["RECIPE"] == "moses" and settings[name] != off:
            raise UserError(f"Moses cannot load what {name} adds; leave out {name} or RECIPE")
    if settings["RECIPE"] == "moses" and int(settings["LM_ORDER"]) > MOSES_MAX_ORDER:
        raise UserError(f"Moses loads no order above {MOSES_MAX_ORDER}; lower LM_ORDER")
    if settings["RECIPE"] == "characters" and settings["SUBWORDS"] != "0":
        raise UserError("characters cannot be split further; leave out SUBWORDS")
    if "--architecture" in settings["NEURAL_FLAGS"]:
        raise UserError("the build has to know the architecture; give it as ARCHITECTURE")
    if settings["RECIPE"] == "hybrid" and settings["TUNE"] == "no":
        raise UserError("a hybrid has to be tuned; give DEV=prefix and leave out TUNE")
    if settings["RECIPE"] == "neural" and settings["MONO"]:
        raise UserError("a neural system has no language model; leave out MONO, or try hybrid")
    held = held_out(settings)
    if not (settings["DEV"] or "dev" in held) and (settings["TUNE"] == "yes" or "tune" in goals):
        raise UserError("tuning needs held-out text; give DEV=prefix")
    if not (settings["TEST"] or "test" in held) and {"translate", "score"} & set(goals):
        raise UserError("there is nothing to translate; give TEST=prefix")
    try:
        "".encode(settings["ENCODING"])
    except LookupError:
        raise UserError(f"ENCODING={settings['ENCODING']} is not a known text encoding") from None
