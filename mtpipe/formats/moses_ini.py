"""The syntax of moses.ini: `[section]` headers, each followed by lines of values."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mtpipe.errors import UserError
from mtpipe.files import StrPath, TextFile

_MAX_BYTES = 1 << 20


class Line(NamedTuple):
    number: int | None  # from 1; None for text from the command line
    text: str


class Feature(NamedTuple):
    """A line of the [feature] section."""

    kind: str
    name: str
    settings: dict[str, str]
    line: int | None


@dataclass
class Ini:
    file: TextFile
    lines: list[str]
    sections: dict[str, list[Line]]

    @classmethod
    def read(cls, path: StrPath) -> "Ini":
        file = TextFile(path, None, cr_ends_lines=True)  # paths and comments may hold any bytes
        whole = b"".join(block.data for block in file.split([file.whole(_MAX_BYTES)]))
        if b"\0" in whole:
            raise file.error("holds a NUL byte; is it a moses.ini in UTF-8?")
        return cls.of(file, whole.decode(errors="surrogateescape").split("\n")[:-1])

    @classmethod
    def of(cls, file: TextFile, lines: list[str]) -> "Ini":
        ini, section = cls(file, lines, {}), None
        for number, line in enumerate(ini.lines, 1):
            text = line.partition("#")[0].strip()
            if header := re.fullmatch(r"\[(.*)\]", text):
                section = ini.sections.setdefault(header[1].strip(), [])
            elif text and section is None:
                raise file.error(
                    "text before the first [section]; is it a moses.ini in UTF-8?", number
                )
            elif text and section is not None:
                section.append(Line(number, text))
        return ini

    def extended(self, sections: Mapping[str, Iterable[str]]) -> "Ini":
        """With more lines at its end. A section may stand in several parts, as in Moses."""
        return self.of(self.file, [*self.lines, "", *section_lines(sections)])

    def error(self, message: str, line: int | None = None) -> UserError:
        return self.file.error(message, line)

    def features(self) -> list[Feature]:
        features: dict[str, Feature] = {}
        unnamed: Counter[str] = Counter()
        for number, text in self.sections.get("feature", []):
            kind, *pairs = text.split()
            if bad := [pair for pair in pairs if "=" not in pair]:
                raise self.error(f"{bad[0]} is not key=value; paths cannot hold spaces", number)
            settings = dict(pair.split("=", 1) for pair in pairs)
            if len(settings) < len(pairs):
                raise self.error(f"{kind} has a setting twice; keep one", number)
            name = settings.pop("name", None)
            if name is None:
                name = f"{kind}{unnamed[kind]}"
                unnamed[kind] += 1
            if name in features:
                raise self.error(f"two features are called {name}; rename one", number)
            features[name] = Feature(kind, name, settings, number)
        return list(features.values())

    def weights(self, lines: Iterable[Line]) -> dict[str, list[float]]:
        """Read `Name= 1 2 Other= 3`. An x, which leaves a weight as it is, reads as NaN."""
        weights: dict[str, list[float]] = {}
        values = None
        for number, text in lines:
            for token in text.replace("=", "= ").split():
                if token.endswith("="):
                    if token[:-1] in weights:
                        raise self.error(f"{token[:-1]} has weights twice; keep one", number)
                    values = weights[token[:-1]] = []
                elif values is not None and (is_number(token) or token == "x" and not number):
                    values.append(math.nan if token == "x" else float(token))
                else:
                    raise self.error(f"bad weight {token}; write Name= 0.1 0.2", number)
        return weights

    def locate(self, feature: Feature) -> Path:
        """The feature's file: beside the ini, or in the working directory; `.gz` may be implied."""
        return self._locate(feature, self._path(feature))

    def locate_all(self, feature: Feature) -> list[Path]:
        """For a path= that names several, between commas."""
        return [self._locate(feature, name) for name in self._path(feature).split(",")]

    def _path(self, feature: Feature) -> str:
        if "path" not in feature.settings:
            raise self.error(f"{feature.name} has no path=; name its file", feature.line)
        return feature.settings["path"]

    def _locate(self, feature: Feature, name: str) -> Path:
        for folder in (Path(self.file.path).parent, Path()):
            for path in (folder / name, folder / f"{name}.gz"):
                if path.exists() and not path.is_dir():
                    return path
        message = f"{name} is neither beside this file nor in the working directory; fix path="
        raise self.error(message, feature.line)

    def with_weights(self, weights: Mapping[str, Sequence[float]]) -> list[str]:
        """The file's lines with one new [weight] section, at the end."""
        sections = ("weight", "weight-overwrite")
        old = {line.number for name in sections for line in self.sections.get(name, [])}
        kept = [
            line
            for number, line in enumerate(self.lines, 1)
            if number not in old and not re.match(r"\s*\[\s*weight(-overwrite)?\s*\]", line)
        ]
        return [*"\n".join(kept).rstrip().split("\n"), "", "[weight]", *weight_lines(weights)]

    def with_paths(self, paths: Mapping[str, str]) -> list[str]:
        """The file's lines with new files for the named features."""
        lines = list(self.lines)
        for feature in self.features():
            if feature.name in paths and feature.line:
                old = f"path={feature.settings['path']}"
                new = f"path={paths[feature.name]}"
                lines[feature.line - 1] = lines[feature.line - 1].replace(old, new, 1)
        return lines


def section_lines(sections: Mapping[str, Iterable[str]]) -> list[str]:
    """The lines of a new file."""
    return [line for name, lines in sections.items() for line in ("", f"[{name}]", *lines)][1:]


def weight_lines(weights: Mapping[str, Sequence[float]]) -> list[str]:
    return [f"{name}= {' '.join(f'{w:.6g}' for w in values)}" for name, values in weights.items()]


def is_true(text: str) -> bool:
    """Raises ValueError for what is neither true nor false."""
    return ("0", "n", "no", "false", "1", "y", "yes", "true").index(text.lower()) >= 4


def is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text)) and abs(float(text)) <= 1e9
    except ValueError:
        return False
