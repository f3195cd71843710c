"""From mt-report's arguments to the texts that it compares.

A system is a file of translations, a system folder, or the work folder of a build.
"""

import filecmp
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import TextFile
from mtpipe.metrics.metric import Lines
from mtpipe.metrics.scores import read_columns
from mtpipe.metrics.settings import TOKENIZERS, ScoreSettings
from mtpipe.system.description import read_description


class System(NamedTuple):
    name: str
    output: TextFile | None  # None until `folder` has translated the source
    folder: Path | None
    work: Path | None
    allow_tokenizer: bool = False


class TestSet(NamedTuple):
    source: TextFile | None
    references: Sequence[TextFile]


class Texts(NamedTuple):
    """Line-parallel. What is not there has no lines."""

    source: Lines
    references: list[Lines]
    outputs: list[Lines]


def find_system(name: str, path: str, encoding: str) -> System:
    folder = Path(path)
    if path == "-" or not folder.is_dir():
        return System(name, TextFile(path, encoding), None, None)
    if (folder / "system.json").is_file():
        return System(name, None, folder, None)
    if not (folder / "system").is_dir():
        raise UserError("holds no system; give a WORK that mt-make has finished, or files", path)
    return System(name, None, folder / "system", folder)


def with_test_set(systems: list[System], given: TestSet) -> tuple[list[System], TestSet]:
    """Without a source of its own, a report is on the test set that the builds translated."""
    if given.source:
        return systems, given
    tested = {n: files for n, s in enumerate(systems) if s.work and (files := _test_files(s.work))}
    for number, system in enumerate(systems):
        alone = len(systems) == 1 and system.work and not given.references
        if system.folder and number not in tested and not alone:
            cause = "has no translated test set; give a text to translate with --source"
            raise UserError(cause, system.work or system.folder)
    if not tested:
        return systems, given
    (source, reference, _), *others = tested.values()
    for other, _, _ in others:
        if list(other.lines()) != list(source.lines()):
            raise other.error(f"differs from {source}; give one text for all with --source")
    systems = [s._replace(output=tested[n][2]) if n in tested else s for n, s in enumerate(systems)]
    return systems, TestSet(source, given.references or [reference])


def _test_files(work: Path) -> list[TextFile]:
    """Its source, reference and output, if it has them."""
    description = read_description(work / "system")
    source, target = description.source, description.target
    names = f"source.{source}", f"reference.{target}", f"output.{target}"
    paths = [work / "test" / name for name in names]
    # The `translate` target makes no reference, and leaves any old one where it is.
    gathered = work / f"texts/test.{source}"
    if gathered.is_file() and paths[0].is_file() and filecmp.cmp(gathered, paths[0], False):
        paths[1] = work / f"texts/test.{target}"
    whole = all(path.is_file() and path.stat().st_size for path in paths)
    return [TextFile(path) for path in paths] if whole else []


def files_of(systems: Sequence[System], test: TestSet) -> list[TextFile | None]:
    return [test.source, *test.references, *(system.output for system in systems)]


def read_texts(systems: Sequence[System], test: TestSet) -> Texts:
    files = files_of(systems, test)
    read = iter(read_columns(present) if (present := [file for file in files if file]) else [])
    source, *columns = (next(read) if file else () for file in files)
    return Texts(source, columns[: len(test.references)], columns[len(test.references) :])


def scoring_of(systems: Sequence[System], asked: ScoreSettings) -> ScoreSettings:
    """Unless told otherwise, score as the first build did, or for the first system's language."""
    paths = (system.work / "test/score.txt" for system in systems if system.work)
    signed = next((path.read_text(errors="replace") for path in paths if path.is_file()), "")
    used = (name for name in TOKENIZERS if f"|tok:{name}" in signed and not asked.language)
    targets = (read_description(system.folder).target for system in systems if system.folder)
    return asked._replace(
        language=asked.language or next(targets, None),
        tokenize=asked.tokenize or next(used, None),
        lowercase=asked.lowercase or "|case:lc|eff:" in signed,
    )
