"""A Moses-style machine translation suite."""

from os import PathLike

__version__ = "0.1.0"

TYPE_CHECKING = False  # importing typing would take longer than all the rest of this module
if TYPE_CHECKING:
    from mtpipe.system.translator import Translator


def load(
    system: str | PathLike[str],
    glossary: str | PathLike[str] | None = None,
    translation_memory: str | PathLike[str] | None = None,
    threads: int | None = None,
) -> "Translator":
    """Open a system folder, as in `load("work/de-en/system").translate(["Ein Hund."])`.

    Bad files raise mtpipe.errors.UserError. By default all the usable cores translate.
    """
    from pathlib import Path

    from mtpipe.files import TextFile
    from mtpipe.parallel import usable_cores
    from mtpipe.system.translator import Translator

    given = ([TextFile(path)] if path else [] for path in (glossary, translation_memory))
    return Translator(Path(system), threads or usable_cores(), *given).loaded()
