"""What the names in TRAIN, DEV, TEST and MONO stand for."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mtpipe.documents.folders import are_mostly_resources, pairs_within
from mtpipe.documents.registry import FORMATS, MEMORY_FORMATS, Holds, format_in
from mtpipe.errors import UserError

COMPRESSIONS = ("", ".gz", ".bz2", ".xz", ".zst")
TEXT, MEMORY, DOCUMENTS = "text", "memory", "documents"


class Corpus(NamedTuple):
    kind: str
    paths: list[str]  # for a memory, what mt-import takes; else a file or folder for each language


def find_corpora(setting: str, value: str, languages: list[str]) -> Iterator[Corpus]:
    names = (os.path.expanduser(name) for name in _names(value, languages))
    for name in names:
        files = [_side(name, language) for language in languages]
        if any(files):
            yield Corpus(TEXT, [f or _missing(setting, name, x) for f, x in zip(files, languages)])
        elif len(languages) == 1:
            yield Corpus(
                TEXT, [name if os.path.isfile(name) else _missing(setting, name, *languages)]
            )
        elif format_in(name) in MEMORY_FORMATS and not os.path.isdir(name):
            if not os.path.isfile(name):
                raise UserError(f"there is no such file; check {setting}", name)
            yield Corpus(MEMORY, [name])
        elif os.path.isfile(name) and (format := format_in(name)) and _is_keyed(format):
            if format_in(partner := next(names, "")) != format or not os.path.isfile(partner):
                raise UserError(
                    f"holds one language; follow it in {setting} with its translation", name
                )
            yield Corpus(MEMORY, [name, partner])
        elif folders := _folders(name, languages):
            yield _of_folders(folders)
        elif os.path.isdir(name) and _is_project(name, languages):
            yield Corpus(MEMORY, [name])
        elif os.path.isdir(name):
            yield _of_folders([name, _partner(name, next(names, ""), languages)])
        else:
            _missing(setting, name, languages[0])


def _is_keyed(format: str) -> bool:
    return FORMATS[format].holds is Holds.KEYED


def _is_project(folder: str, languages: list[str]) -> bool:
    """Whether it has resource files in both languages, as res/ or locales/ does."""
    return any(pairs_within(Path(folder), languages))


def _of_folders(folders: list[str]) -> Corpus:
    return Corpus(MEMORY if are_mostly_resources(list(map(Path, folders))) else DOCUMENTS, folders)


def _names(value: str, languages: list[str]) -> list[str]:
    """One name, which may hold spaces, or else several, quoted as in the shell."""
    if not value or _exists(value, languages):
        return [value] if value else []
    try:
        names = shlex.split(value)
    except ValueError:
        return [value]
    return names if any(_exists(name, languages) for name in names) else [value]


def _exists(name: str, languages: list[str]) -> bool:
    name = os.path.expanduser(name)
    sides = (_side(name, language) for language in languages)
    return os.path.exists(name) or any(sides) or bool(_folders(name, languages))


def _side(prefix: str, language: str) -> str | None:
    return next(filter(os.path.isfile, (f"{prefix}.{language}{x}" for x in COMPRESSIONS)), None)


def _folders(name: str, languages: list[str]) -> list[str] | None:
    """docs/de and docs/en, or docs.de and docs.en."""
    layouts = ([name + joint + language for language in languages] for joint in "/.")
    return next((paths for paths in layouts if all(map(os.path.isdir, paths))), None)


def _partner(folder: str, following: str, languages: list[str]) -> str:
    if not os.path.isdir(following) or _folders(following, languages):
        remedy = "follow it with the folder of its translations, or name the files in it"
        raise UserError(f"has no folders {' and '.join(languages)}; {remedy}", folder)
    if [os.path.basename(os.path.normpath(path)) for path in (following, folder)] == languages:
        raise UserError(f"is the target language's folder; put {following} first", folder)
    return following


def _missing(setting: str, prefix: str, language: str) -> str:
    remedy = f"{setting} takes the name of plain or compressed files, up to the .{language}"
    if setting != "MONO":
        remedy += ", a translation memory, or folders of documents"
    raise UserError(f"there is no such file; {remedy}", f"{prefix}.{language}")
