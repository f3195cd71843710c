"""Which files mt-translate takes, in what format, and what it calls their translations."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePath
from typing import NamedTuple

from mtpipe.documents.folders import Formats, formats_below, is_resource, resource_groups
from mtpipe.documents.locale_paths import Version, closest, is_same, names_texts, version_of
from mtpipe.documents.registry import FORMATS, TRANSLATED_FORMATS, Holds, format_in, is_plain
from mtpipe.system.journal import JOURNAL

OTHER_FORMAT, OTHER_LANGUAGE, DATA = "in other formats", "in other languages", "with no texts"


class Input(NamedTuple):
    path: Path
    name: PurePath  # in the output folder
    format: str | None  # None if it is not to be translated
    found: PurePath | None = None  # its name in the folder that held it, unless the user named it
    left: str = ""  # why it is not translated
    translated: Path | None = None  # the same texts in the target language, as far as they go


class Finder:
    def __init__(self, languages: tuple[str, str], format: str | None, output: Path) -> None:
        """`format` is the one that the user gave, if any."""
        self.languages, self.format = languages, format
        self._is_output = cache(lambda folder: folder.resolve() == output.resolve())

    def inputs(self, path: Path) -> Iterator[Input]:
        return self._folder(path) if path.is_dir() else iter([self._file(path)])

    def _file(self, path: Path) -> Input:
        """A resource file whose translation is to lie beside it takes the target's name."""
        format = self.format or self._translatable(path, format_in(path))
        name = PurePath(path.name)
        if is_resource(format) and self._is_output(path.parent):
            version = version_of(name, 0, self.languages)
            if closest([version], self.languages[0]):
                name = version.name_in(self.languages[1])
        return Input(path, name, format)

    def _translatable(self, path: PurePath, format: str | None) -> str | None:
        if format in TRANSLATED_FORMATS:
            return format
        return "text" if not format and is_plain(path, self.languages[:1]) else None

    def _folder(self, folder: Path) -> Iterator[Input]:
        formats = formats_below(folder, self._may_enter)
        for name, format in formats.items():
            format = self._translatable(name, format)
            formats[name] = format if self.format in (None, format) else None
        resources = {item.found: item for item in self._resources(folder, formats)}
        taken = {item.name for item in resources.values() if item.name != item.found}
        for name, format in formats.items():
            item = resources.get(name) or Input(folder / name, name, format, name, OTHER_FORMAT)
            if name not in taken:  # or else a translation is written under its name
                yield item

    def _may_enter(self, folder: Path) -> bool:
        """Not the folders of translations, such as site/fr while site/de is written."""
        return not self._is_output(folder) and not (folder / JOURNAL).exists()

    def _resources(self, folder: Path, formats: Formats) -> Iterator[Input]:
        groups = resource_groups(folder, formats, self.languages).values()
        # Where some files are plainly a program's texts, the others hold something else.
        choosy = not self.format and any(group[0].code or group[1:] for group in groups)
        for group in groups:
            item = self._choice(folder, group, formats[group[0].name] or "")
            for version in group:
                name = version.name
                if not item or name != item.found:
                    yield Input(folder / name, name, None, name, OTHER_LANGUAGE)
                elif choosy and not self._holds_texts(item, version):
                    yield Input(item.path, name, None, name, DATA)
                else:
                    yield item

    def _choice(self, folder: Path, group: list[Version], format: str) -> Input | None:
        """What to translate, of files that differ only in their language."""
        source, target = self.languages
        own = closest([v for v in group if is_same(target, v.code)], target)
        if own and FORMATS[format].holds is Holds.PAIRS:
            return Input(folder / own.name, own.name, format, own.name)
        if not (chosen := closest([version for version in group if version is not own], source)):
            return None
        item = Input(folder / chosen.name, chosen.name_in(target), format, chosen.name)
        if own:
            return item._replace(name=own.name, translated=folder / own.name)
        if not chosen.marks and self._is_output(folder):
            return item._replace(name=version_of(chosen.name, 0, self.languages).name_in(target))
        return item

    def _holds_texts(self, item: Input, version: Version) -> bool:
        plainly = version.marks or not FORMATS[item.format or ""].general
        return bool(plainly) or names_texts(item.path, self.languages)
