"""What a call of mt-make asks for.

Its arguments, a CONFIG file and the variables of a calling make are all in make's syntax, so make
reads them and reports what the user gave. Defaults and checks are those of `settings`.
"""

import os
import re
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from mtpipe.building.config_file import check_config, closest_setting, unknown_setting
from mtpipe.building.settings import SETTINGS, Settings, check, defaults
from mtpipe.errors import UserError
from mtpipe.progress import log
from mtpipe.text.external import LANGUAGE_VARIABLE

_MARK = "mt-make:"
_READER = rf"""
-include $(subst $(subst ,, ),\ ,$(CONFIG))
$(foreach name,$(.VARIABLES),$(if $(filter file command override,$(origin $(name))), \
    $(info {_MARK}$(name)=$($(name)))))
$(foreach name,MAKECMDGOALS MFLAGS,$(info {_MARK}$(name)=$($(name))))
$(error asked only for the settings)
"""


class Invocation(NamedTuple):
    settings: Settings
    options: list[str]  # make's own, and the targets
    dry_run: bool  # make's -n or -q


def read_invocation(arguments: Sequence[str]) -> Invocation:
    # Twice, since a value may use a default, as in WORK=$(LM_ORDER), that depends on other values.
    given = _read_variables(arguments, defaults(_read_variables(arguments, defaults({}))))
    goals, flags = given.pop("MAKECMDGOALS").split(), given.pop("MFLAGS")
    settings = {name: given.get(name, default) for name, default in defaults(given).items()}
    switches = "".join(re.findall(r"(?<!\S)-(?![IO])([a-zA-Z]+)(?!\S)", flags))
    if "e" in switches:
        raise UserError("the environment sets nothing; leave out -e")
    if settings["CONFIG"] and not os.path.isfile(settings["CONFIG"]):
        raise UserError("there is no such file of settings; check CONFIG", settings["CONFIG"])
    # A file of settings may have variables of its own, and so may a calling make.
    typed = [argument.partition("=")[0] for argument in arguments if _is_assignment(argument)]
    checked = check_config(settings["CONFIG"], given, arguments) if settings["CONFIG"] else set()
    for name in sorted(given.keys() - SETTINGS.keys() - checked):
        if name in typed and not settings["CONFIG"]:
            raise UserError(unknown_setting(name))
        if closest_setting(name):
            log.warning("%s", unknown_setting(name))
    check(settings, goals)
    if settings["PREPARE"] != "standard":
        settings["CASE"] = "keep"
    options = [argument for argument in arguments if not _is_assignment(argument)]
    return Invocation(settings, options, "n" in switches or "q" in switches)


def _read_variables(arguments: Sequence[str], unless_given: Settings) -> dict[str, str]:
    # With -f -, make would leave a copy in $TMPDIR.
    command = ["make", "-f", "/dev/stdin", *map(_with_plain_dollars, arguments)]
    environment = os.environ | {n: value.replace("$", "$$") for n, value in unless_given.items()}
    environment[LANGUAGE_VARIABLE] = f"$${{{LANGUAGE_VARIABLE}}}"  # left for the shell
    make = subprocess.run(
        command, input=_READER.encode(), capture_output=True, close_fds=False, env=environment
    )
    lines = (line for line in os.fsdecode(make.stdout).split("\n") if line.startswith(_MARK))
    pairs = (line.removeprefix(_MARK).partition("=") for line in lines)
    variables = {name: value.strip() for name, _, value in pairs}
    if "MFLAGS" not in variables:
        raise UserError(make.stderr.decode(errors="replace").partition("\n")[0])
    return variables


def _is_assignment(argument: str) -> bool:
    return "=" in argument and not argument.startswith("-")


def _with_plain_dollars(argument: str) -> str:
    """Leaves $(SRC) to make, but not the dollar in a path."""
    return re.sub(r"\$\$|\$(?![({])", "$$", argument)
