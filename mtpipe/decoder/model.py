"""The files of a moses.ini: loading them, and compiling them for memory mapping."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from mtpipe.decoder.config import REORDERING, TABLE, Config, FileKind
from mtpipe.decoder.features.registry import KINDS
from mtpipe.files import atomic_path, join_lines, write_chunks
from mtpipe.formats.moses_ini import Feature
from mtpipe.progress import log
from mtpipe.tables import opening
from mtpipe.tables.rules import RuleTable
from mtpipe.tables.table import Table, TableFile

_TABLE_NAMES = {TABLE: "phrase-table{}.bin", REORDERING: "reordering-table{}.bin"}

# What each `path` was opened as, by feature name. It does not depend on the weights, and all
# threads share it.
Model = dict[str, Any]


class _File(NamedTuple):
    feature: Feature
    kind: FileKind
    path: Path


def load_model(config: Config, threads: int) -> Model:
    model = {file.feature.name: file.kind.load(file.path, threads) for file in _files(config)}
    for feature in config.of_kind(TABLE):
        _check_targets(config, feature, model[feature.name])
    return model


def _check_targets(config: Config, feature: Feature, found: Table) -> None:
    """A sample of the rows shows a kind of table that would otherwise be misread."""
    targets = found.sample()
    bars = {b"|" in word for words in targets for word in words}
    if not targets:
        log.warning("%s is empty, so it translates nothing", feature.name)
    elif isinstance(found, RuleTable) and not config.hierarchical:
        message = "hierarchical rules need [search-algorithm] 3, and a glue grammar as last table"
        raise config.ini.error(message, feature.line)
    elif all(words[-1:] == [b"[X]"] for words in targets):
        raise config.ini.error(
            "hierarchical rules were read as phrases; name their text file", feature.line
        )
    elif False in bars if config.factored else bars == {True} and len(targets) > 5:
        message = "output-factor must be 0 for plain target words, and 0,1 for word|factor"
        raise config.ini.error(message, feature.line)


def compile_model(config: Config, folder: Path, threads: int) -> None:
    """Write the binaries, and then a moses.ini that names them."""
    files, names = _files(config), {}
    compiled: dict[Path, str] = {}
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as unfinished:  # nothing is replaced unless everything compiles
        new_ini = unfinished.enter_context(atomic_path(folder / "moses.ini"))
        for feature, kind, path in sorted(files, key=lambda file: file.feature.kind == REORDERING):
            number = config.of_kind(feature.kind).index(feature) + 1
            name = kind.compiled_name.format(f".{number}" if number > 1 else "")
            names[feature.name] = compiled.setdefault(path, name)  # two features may share a file
            if names[feature.name] == name:
                kind.compile(path, unfinished.enter_context(atomic_path(folder / name)), threads)
        write_chunks([join_lines(config.ini.with_paths(names))], new_ini)


def _files(config: Config) -> list[_File]:
    """All are found first, so that a missing file is reported before any is read."""
    kinds = [(f, KINDS[f.kind].file or _table_kind(config, f)) for f in config.features]
    return [_File(feature, kind, config.ini.locate(feature)) for feature, kind in kinds if kind]


def _table_kind(config: Config, feature: Feature) -> FileKind | None:
    def file(path: Path) -> TableFile:
        both = all(
            any(path.samefile(config.ini.locate(f)) for f in config.of_kind(kind))
            for kind in _TABLE_NAMES
        )
        return TableFile(path, len(config.columns[feature.name]), feature.kind == TABLE, both)

    if feature.kind not in _TABLE_NAMES:
        return None
    return FileKind(
        _TABLE_NAMES[feature.kind],
        lambda path, threads: opening.load(file(path), threads),
        lambda source, target, threads: opening.save(file(source), target, threads),
    )
