"""The files in a folder, and which of them translate each other."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath

from mtpipe.documents.locale_paths import Version, closest, grouped, version_of
from mtpipe.documents.registry import FORMATS, HIDDEN, Holds, format_in

Formats = dict[PurePath, str | None]  # by name within the folder


def formats_below(folder: Path, enter: Callable[[Path], bool] = bool) -> Formats:
    """Hidden files are left out, and links to folders are not followed."""
    formats: Formats = {}

    def walk(inner: PurePath) -> None:
        for entry in sorted(os.scandir(folder / inner), key=lambda entry: entry.name):
            if entry.name.startswith(HIDDEN):
                continue
            if entry.is_file():
                formats[inner / entry.name] = format_in(entry.path)
            elif entry.is_dir(follow_symlinks=False) and enter(Path(entry.path)):
                walk(inner / entry.name)

    walk(PurePath())
    return formats


def is_resource(format: str | None) -> bool:
    return format is not None and FORMATS[format].resource


def resource_groups(
    folder: Path, formats: Formats, languages: Sequence[str]
) -> dict[PurePath, list[Version]]:
    """The resource files that differ only in their language."""
    names = (name for name, format in formats.items() if is_resource(format))
    versions = (version_of(name, (folder / name).stat().st_size, languages) for name in names)
    return grouped(versions, languages)


def pairs_within(folder: Path, languages: Sequence[str]) -> Iterator[list[Path]]:
    """A project's resource files in both languages, the source first, or one that holds both."""
    formats = formats_below(folder)
    for group in resource_groups(folder, formats, languages).values():
        source, target = (closest(group, language, base=False) for language in languages)
        if FORMATS[formats[group[0].name] or ""].holds is Holds.PAIRS:
            unnamed = [version for version in group if not version.code]
            yield from ([folder / own.name] for own in (target or source, *unnamed) if own)
            continue
        if target:  # the base language is then taken for the source
            source = closest([version for version in group if version is not target], languages[0])
        elif source:
            target = next((version for version in group if not version.code), None)
            target = target if target and 2 * source.size >= target.size else None
        if source and target:
            yield [folder / source.name, folder / target.name]


def pairs_between(folders: Sequence[Path], languages: Sequence[str]) -> Iterator[list[Path]]:
    """The files of one language in the first folder, each with its namesake in the second."""
    sides = [dict(_monolingual(*side, languages)) for side in zip(folders, languages)]
    yield from ([path, sides[1][name]] for name, path in sides[0].items() if name in sides[1])


def are_mostly_resources(folders: Sequence[Path]) -> bool:
    """Rather than documents, which are paired by their content."""
    formats = [format for folder in folders for format in formats_below(folder).values()]
    return 2 * sum(map(is_resource, formats)) > len(formats)


def _monolingual(
    folder: Path, language: str, languages: Sequence[str]
) -> Iterator[tuple[PurePath, Path]]:
    formats = formats_below(folder)
    formats = {n: f for n, f in formats.items() if f and FORMATS[f].holds is not Holds.PAIRS}
    yield from ((name, folder / name) for name, own in formats.items() if not is_resource(own))
    for name, group in resource_groups(folder, formats, languages).items():
        if version := closest(group, language):
            yield name, folder / version.name
