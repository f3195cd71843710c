"""The files of a moses.ini: loading them, and compiling them for memory mapping."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple

from mtpipe.decoder import generation
from mtpipe.decoder.config import GENERATION, REORDERING, TABLE, Config, FileKind, switch
from mtpipe.decoder.features.registry import KINDS
from mtpipe.decoder.mapping import WORD, factors_of
from mtpipe.files import atomic_path, join_lines, write_chunks
from mtpipe.formats.moses_ini import Feature
from mtpipe.phrases.reordering import REORDERING_SCORES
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
    if not (targets := found.sample()):
        log.warning("%s is empty, so it translates nothing", feature.name)
    elif fault := _misread_rules(config, feature, found) or _misread(config, feature, targets):
        raise config.ini.error(fault, feature.line)


def _misread_rules(config: Config, feature: Feature, found: Table) -> str | None:
    if not isinstance(found, RuleTable):
        return None
    if not config.hierarchical:
        return "hierarchical rules need [search-algorithm] 3, and a glue grammar as last table"
    paths = (own for own in config.factors.paths if feature in [s.feature for s in own.steps])
    if not all(own.backoff == 0 and config.factors.is_direct(own) for own in paths):
        return "hierarchical rules take no other steps and no back-off; give them every factor"
    if {factors_of(feature, "input-factor"), config.bilingual} != {(WORD,)}:
        return "hierarchical rules read only words; give them and bilingual models input-factor=0"
    return None


def _misread(config: Config, feature: Feature, targets: list[list[bytes]]) -> str | None:
    if all(words[-1:] == [b"[X]"] for words in targets):
        return "hierarchical rules were read as phrases; name their text file"
    named, delimiter = len(factors_of(feature, "output-factor")), config.factors.delimiter
    fewest = min((1 + word.count(delimiter) for own in targets for word in own), default=named)
    if fewest < named or (fewest > named and len(targets) > 5):
        remedy = "give 0 for plain words, 0,1 for word|factor, and so on"
        return f"output-factor names {named}, but the table's target words have {fewest}; {remedy}"
    return None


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


def _has_own_reordering(config: Config, table: Feature) -> bool:
    own = switch(config.ini, table, "own-reordering", False)
    if own and len(config.columns_of(REORDERING)) != REORDERING_SCORES:
        message = f"own-reordering needs a {REORDERING} with {REORDERING_SCORES} scores; remove it"
        raise config.ini.error(message, table.line)
    return own


def _table_kind(config: Config, feature: Feature) -> FileKind | None:
    def file(path: Path) -> TableFile:
        both = _has_own_reordering(config, feature) or all(
            any(path.samefile(config.ini.locate(f)) for f in config.of_kind(kind))
            for kind in _TABLE_NAMES
        )
        return TableFile(path, len(config.columns[feature.name]), feature.kind == TABLE, both)

    if feature.kind == GENERATION:
        return generation.file_kind(config, feature)
    if feature.kind not in _TABLE_NAMES:
        return None
    return FileKind(
        _TABLE_NAMES[feature.kind],
        lambda path, threads: opening.load(file(path), threads),
        lambda source, target, threads: opening.save(file(source), target, threads),
    )
