"""The files of a moses.ini: loading them, and compiling them for memory mapping."""

import os
import shutil
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from mtpipe.decoder.config import BACKOFF, LM, REORDERING, TABLE, Config
from mtpipe.decoder.features.backoff import KnownWords
from mtpipe.files import TextFile, atomic_path, join_lines, write_chunks
from mtpipe.formats.moses_ini import Feature
from mtpipe.formats.probing import is_binary
from mtpipe.lm import model as lm
from mtpipe.lm.compile import compile_arpa
from mtpipe.progress import log
from mtpipe.tables import stored
from mtpipe.tables.stored import StoredTable, TableFile
from mtpipe.tables.table import Table

_NAMES = {
    TABLE: "phrase-table{}.bin",
    REORDERING: "reordering-table{}.bin",
    LM: "lm{}.bin",
    BACKOFF: "source-words{}",
}


class Model(NamedTuple):
    """By feature name. It does not depend on the weights, and all threads share it."""

    tables: dict[str, StoredTable]
    language_models: dict[str, lm.LanguageModel]
    known_words: KnownWords | None


def load_model(config: Config, threads: int) -> Model:
    paths = _paths(config)
    tables = config.of_kind(TABLE) + config.of_kind(REORDERING)
    model = Model(
        {f.name: stored.load(_table_file(config, f, paths[f.name]), threads) for f in tables},
        {f.name: lm.load(paths[f.name], threads) for f in config.of_kind(LM)},
        next((KnownWords(TextFile(paths[f.name])) for f in config.of_kind(BACKOFF)), None),
    )
    for feature in config.of_kind(TABLE):
        _check_targets(config, feature, model.tables[feature.name])
    return model


def _check_targets(config: Config, feature: Feature, found: Table) -> None:
    """A sample of the rows shows a kind of table that would otherwise be misread."""
    targets = found.sample()
    bars = {b"|" in word for words in targets for word in words}
    if not targets:
        log.warning("%s is empty, so it translates nothing", feature.name)
    elif all(words[-1:] == [b"[X]"] for words in targets):
        raise config.ini.error("hierarchical rules are not supported; use phrases", feature.line)
    elif False in bars if config.factored else bars == {True} and len(targets) > 5:
        message = "output-factor must be 0 for plain target words, and 0,1 for word|factor"
        raise config.ini.error(message, feature.line)


def compile_model(config: Config, folder: Path, threads: int) -> None:
    """Write the binaries, and then a moses.ini that names them."""
    paths, names = _paths(config), {}
    folder.mkdir(parents=True, exist_ok=True)
    with ExitStack() as unfinished:  # nothing is replaced unless everything compiles
        new_ini = unfinished.enter_context(atomic_path(folder / "moses.ini"))
        for kind, name in _NAMES.items():
            for number, feature in enumerate(config.of_kind(kind), 1):
                names[feature.name] = name.format(f".{number}" if number > 1 else "")
                source = paths[feature.name]
                binary = unfinished.enter_context(atomic_path(folder / names[feature.name]))
                if kind == BACKOFF:
                    write_chunks((block.data for block in TextFile(source).blocks()), binary)
                elif kind != LM:
                    stored.save(_table_file(config, feature, source), binary, threads)
                elif is_binary(source):
                    lm.load(source)
                    _link_or_copy(source, binary)
                else:
                    compile_arpa(source, binary, threads)
        write_chunks([join_lines(config.ini.with_paths(names))], new_ini)


def _paths(config: Config) -> dict[str, Path]:
    """Found first, so that a missing file is reported before any is read."""
    return {f.name: config.ini.locate(f) for f in config.features if f.kind in _NAMES}


def _table_file(config: Config, feature: Feature, path: Path) -> TableFile:
    return TableFile(path, len(config.columns[feature.name]), feature.kind == TABLE)


def _link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source.resolve(), target)
    except OSError:
        shutil.copyfile(source, target)
