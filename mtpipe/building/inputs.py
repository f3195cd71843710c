"""Checking the corpora of a build before any work starts, and describing them to pipeline.mk."""

import hashlib
import json
import os
import shlex
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from mtpipe.building.corpora import TEXT, Corpus, find_corpora
from mtpipe.building.settings import held_out
from mtpipe.errors import UserError
from mtpipe.files import TextFile, write_chunks


class Content(NamedTuple):
    lines: int
    checksum: str  # of the text, so that moving, touching or compressing it changes nothing


class Checker:
    """Reads each file through, unless `memory` shows that it has not changed since."""

    def __init__(self, encoding: str, memory: Path) -> None:
        self._encoding, self._memory = encoding, memory
        self._known = json.loads(memory.read_bytes()) if memory.is_file() else {}
        self._seen: dict[str, tuple[int, str]] = {}

    def check_texts(self, paths: list[str]) -> list[str]:
        """The checksums of line-parallel files."""
        sides = [self._check(TextFile(path, self._encoding)) for path in paths]
        for path, side in zip(paths, sides):
            if not side.lines:
                raise UserError("is empty; give a file with a sentence on each line", path)
        if len({side.lines for side in sides}) > 1:
            sizes = ", ".join(f"{path} has {side.lines}" for path, side in zip(paths, sides))
            raise UserError(f"unequal line counts: {sizes}; the files must be line-parallel")
        return [side.checksum for side in sides]

    def check_others(self, paths: list[str]) -> str:
        """One checksum for files, and for the names and bytes of all that shows in folders."""
        digest = hashlib.sha256()
        for side, top in enumerate(map(Path, paths)):
            for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
                name = path.relative_to(top)
                if path.is_file() and not any(part.startswith(".") for part in name.parts):
                    checksum = self._check(TextFile(path, None)).checksum
                    digest.update(os.fsencode(f"{side} {name} {checksum}\n"))
        return digest.hexdigest()

    def remember(self) -> None:
        write_chunks([json.dumps(self._seen).encode()], self._memory)

    def _check(self, file: TextFile) -> Content:
        status = os.stat(file.path)
        # Unlike the modification time, the change time cannot be set back.
        key = f"{status.st_ino} {status.st_size} {status.st_ctime_ns} {file.encoding} {file}"
        self._seen[key] = self._seen.get(key) or self._known.get(key) or _read(file)
        return Content(*self._seen[key])


def _read(file: TextFile) -> Content:
    digest, lines = hashlib.sha256(), 0
    try:
        for data in (block.data for block in file.blocks()) if file.encoding else file.chunks():
            digest.update(data)
            lines += data.count(b"\n")
    except UserError as error:
        raise UserError(str(error).replace("--encoding", "ENCODING= (--encoding)")) from None
    return Content(lines, digest.hexdigest())


def find_inputs(settings: dict[str, str]) -> dict[str, list[Corpus]]:
    return {
        name.lower(): list(find_corpora(name, settings[name], _languages(name.lower(), settings)))
        for name in ("TRAIN", "DEV", "TEST", "MONO", "DICTIONARY")
    }


def input_variables(
    inputs: dict[str, list[Corpus]], settings: dict[str, str], checker: Checker
) -> dict[str, str]:
    """The variables that the head of pipeline.mk describes."""
    words: defaultdict[str, list[str]] = defaultdict(list, IMPORTS=[])
    counts = _counts(inputs["train"], settings, checker)
    inputs = inputs | {"train": [corpus for corpus, _ in counts]}
    for part, corpora in inputs.items():
        languages = _languages(part, settings)
        for number, (kind, paths) in enumerate(corpora, 1):
            files = [str(Path(path).absolute()) for path in paths]
            if kind == TEXT:
                checksums = checker.check_texts(paths)
            else:
                name = f"{part}{number}"
                checksums = [checker.check_others(paths)] * len(languages)
                words["IMPORTS"].append(name)
                words[f"{kind.upper()}.{name}"] = files
                words[f"SUM.{name}"] = checksums[:1]
                files = [f"imported/{name}.{language}" for language in languages]
            for language, file, checksum in zip(languages, files, checksums):
                words[f"FILES.{part}.{language}"].append(file)
                words[f"SUM.{part}.{language}"].append(checksum)
                words[f"NEEDS.{part}.{language}"] += [file] * (kind != TEXT)
    variables = {name: shlex.join(values) for name, values in words.items()}
    mono = words[f"SUM.mono.{settings['TGT']}"]
    return variables | _mixing([count for _, count in counts], mono, settings)


def _counts(
    corpora: list[Corpus], settings: dict[str, str], checker: Checker
) -> list[tuple[Corpus, int]]:
    """Each different corpus, with how many times it counts. A copy of one is the same corpus."""
    weights = [*map(int, settings["WEIGHTS"].split())] or [1] * len(corpora)
    if len(weights) != len(corpora):
        raise UserError(
            f"WEIGHTS needs a number for each corpus of TRAIN, which has {len(corpora)}"
        )
    found: dict[str, tuple[Corpus, int]] = {}
    for corpus, weight in zip(corpora, weights):
        check = checker.check_texts if corpus.kind == TEXT else checker.check_others
        first, count = found.get(key := str(check(corpus.paths)), (corpus, 0))
        found[key] = first, count + weight
    return list(found.values())


def _mixing(counts: list[int], mono: list[str], settings: dict[str, str]) -> dict[str, str]:
    """Naming a corpus twice is a way to give its weight, and given weights are never overruled."""
    repeated = max(counts, default=1) > 1
    given = settings["WEIGHTS"] or repeated or len(set(mono)) < len(mono)
    dev = settings["DEV"] or "dev" in held_out(settings)
    mixed = len(counts) + len(mono) > 1 and dev and not given
    added = settings["DICTIONARY"] or settings["BACKTRANSLATE"] == "yes"
    return {
        "COUNTS": " ".join(map(str, counts)) if repeated else "",
        "MIXED": "yes" if mixed else "",
        "SEVERAL": "yes" if repeated or added or len(counts) > 1 else "",
    }


def _languages(part: str, settings: dict[str, str]) -> list[str]:
    return [settings["TGT"]] if part == "mono" else [settings["SRC"], settings["TGT"]]
