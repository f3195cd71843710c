"""Which files mt-translate takes, in what format, and what it calls their translations."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import NamedTuple

from mtpipe.documents.folders import Formats, formats_below, is_resource, resource_groups
from mtpipe.documents.locale_paths import Version, closest, names_texts, version_of
from mtpipe.documents.registry import FORMATS, TRANSLATED_FORMATS, Holds, format_in, is_plain
from mtpipe.system.journal import JOURNAL

OTHER_FORMAT, OTHER_LANGUAGE, DATA = "in other formats", "in other languages", "with no texts"


class Input(NamedTuple):
    path: Path
    name: PurePath  # in the output folder
    format: str | None  # None if it is not to be translated
    found: PurePath | None = None  # its name in the folder that held it, unless the user named it
    left: str = ""  # why it is not translated


class Finder(NamedTuple):
    languages: tuple[str, str]
    format: str | None  # that the user gave
    output: Path

    def inputs(self, path: Path) -> Iterator[Input]:
        return self._folder(path) if path.is_dir() else iter([self._file(path)])

    def _file(self, path: Path) -> Input:
        """A resource file whose translation is to lie beside it takes the target's name."""
        format = self.format or self._translatable(path, format_in(path))
        name = PurePath(path.name)
        if is_resource(format) and path.parent.resolve() == self.output.resolve():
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
        return folder.resolve() != self.output.resolve() and not (folder / JOURNAL).exists()

    def _resources(self, folder: Path, formats: Formats) -> Iterator[Input]:
        groups = resource_groups(folder, formats, self.languages).values()
        # Where some files are plainly a program's texts, the others hold something else.
        choosy = not self.format and any(group[0].code or group[1:] for group in groups)
        for group in groups:
            format = formats[group[0].name] or ""
            chosen, name = self._choice(group, format)
            if chosen and chosen.name == name and folder.resolve() == self.output.resolve():
                name = version_of(name, 0, self.languages).name_in(self.languages[1])
            for version in group:
                item = Input(
                    folder / version.name, version.name, None, version.name, OTHER_LANGUAGE
                )
                if version is not chosen:
                    yield item
                elif choosy and not self._holds_texts(item.path, version, format):
                    yield item._replace(left=DATA)
                else:
                    yield item._replace(name=name, format=format)

    def _choice(self, group: list[Version], format: str) -> tuple[Version | None, PurePath]:
        """Of files that hold both languages, the target's own is filled in if there is one."""
        source, target = self.languages
        if FORMATS[format].holds is Holds.PAIRS and (own := closest(group, target, base=False)):
            return own, own.name
        chosen = closest(group, source)
        return chosen, (chosen or group[0]).name_in(target)

    def _holds_texts(self, path: Path, version: Version, format: str) -> bool:
        plainly = version.marks or not FORMATS[format].general
        return bool(plainly) or names_texts(path, self.languages)
