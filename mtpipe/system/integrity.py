"""Noticing that a file of a system is missing, damaged or another system's.

A system records the size and a checksum of each file, so the check survives copying. Of a large
file only evenly spaced windows are read, which keeps start-up the same at any size.
"""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from isal.isal_zlib import crc32

from mtpipe.errors import UserError
from mtpipe.formats.moses_ini import Ini

INI = "moses.ini"
_EDITABLE = (INI, "rerank.weights")
_WINDOWS, _WINDOW_BYTES = 256, 1 << 16
_REMEDY = "copy the system again, or rebuild it with mt-make -B"

Records = Mapping[str, str]  # by each file's path in the folder


def record_files(folder: Path) -> tuple[Records, Records]:
    """The models that moses.ini names, and all the other files that are not for editing."""
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    records = {path.relative_to(folder).as_posix(): _fingerprint(path) for path in paths}
    models = named_in(folder / INI, records) if INI in records else []
    others = [name for name in records if name not in (*models, *_EDITABLE)]
    return {name: records[name] for name in models}, {name: records[name] for name in others}


def named_in(ini: Path, names: Iterable[str]) -> list[str]:
    """Those of the files beside `ini` that it uses. For X.gz, the decoder takes an X.bin."""
    paths = [feature.settings.get("path", "") for feature in Ini.read(ini).features()]
    stems = {_stem(ini.parent / path) for path in paths}
    return [name for name in names if _stem(ini.parent / name) in stems]


def _stem(path: Path) -> str:
    return os.path.abspath(path).removesuffix(".gz").removesuffix(".bin")


def check_file(path: Path, record: str) -> None:
    _check_present(path)
    if _fingerprint(path) != record:
        own = f" (a model of your own needs a new name in {INI})" if path.suffix == ".bin" else ""
        raise UserError(f"is damaged, or another system's; {_REMEDY}{own}", path)


def _check_present(path: Path) -> None:
    if not path.is_file():
        raise UserError(f"is missing; {_REMEDY}", path)


def _fingerprint(path: Path) -> str:
    checksum = 0
    for window in _windows(path):
        checksum = crc32(window, checksum)
    return f"{path.stat().st_size} {checksum:08x}"


def _windows(path: Path) -> Iterator[bytes]:
    """All of a small file. The windows of a large one include both its ends."""
    size = path.stat().st_size
    starts: Iterable[int] = range(0, size, _WINDOW_BYTES)
    if size > _WINDOWS * _WINDOW_BYTES:
        starts = ((size - _WINDOW_BYTES) * n // (_WINDOWS - 1) for n in range(_WINDOWS))
    with open(path, "rb", buffering=0) as file:
        for start in starts:
            yield os.pread(file.fileno(), _WINDOW_BYTES, start)


# Format 1 has no records, so its files can only be checked for what a build never writes.

FIRST_MODELS = (
    *("phrase-table.bin", "reordering-table.bin", "source-words"),
    *("lm.bin", "factor-lm.bin", "bilingual-lm.bin"),
)
_BLANK = bytes(1024)
_CASED_SCRIPTS = ("Latn", "Cyrl", "Grek", "Armn")


def check_unrecorded(path: Path) -> None:
    _check_present(path)
    size = path.stat().st_size
    blank = sum(window.count(_BLANK) for window in _windows(path)) * len(_BLANK)
    # A phrase table's scores are under a third of it, and may all be log 1.
    allowed = min(size, _WINDOWS * _WINDOW_BYTES) / 3 if path.name == "phrase-table.bin" else 0
    if not size or blank > allowed:
        raise UserError(f"is empty, or partly so; {_REMEDY}", path)


def check_unrecorded_truecaser(path: Path, language: str) -> None:
    """A text without capitals and small letters does give an empty model."""
    if path.is_file() and not path.stat().st_size:
        from langcodes import Language, tag_is_valid

        if (
            tag_is_valid(language)
            and Language.get(language).maximize().script not in _CASED_SCRIPTS
        ):
            return
        remedy = "if each line of the corpus was one word, put an empty line in it"
        raise UserError(f"is empty; {_REMEDY}, or {remedy}", path)
    check_unrecorded(path)
