"""Translating files and folders into a folder, with one model and all cores."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple

from mtpipe import __version__
from mtpipe.documents.registry import (
    FORMATS,
    HIDDEN,
    TRANSLATED_FORMATS,
    Holds,
    format_of,
    language_suffix,
    open_document,
)
from mtpipe.documents.segments import Document
from mtpipe.documents.settings import FillSettings
from mtpipe.documents.units import Usage
from mtpipe.errors import UserError
from mtpipe.files import TextFile, atomic_path, write_chunks
from mtpipe.progress import log, progress
from mtpipe.system.drafts import Request
from mtpipe.system.journal import JOURNAL, Entry, Journal, digest
from mtpipe.system.translator import Result, Translator


class Input(NamedTuple):
    path: Path
    name: Path  # in the output folder
    format: str | None  # None if it is only to be copied


class Job(NamedTuple):
    input: Input
    made_from: str
    document: Document


class Batch:
    def __init__(
        self, translator: Translator, options: FillSettings, folder: Path, force: bool
    ) -> None:
        self._translator, self._options = translator, options
        self._folder, self._force = folder, force
        self._journal = Journal(folder)
        self._settings = repr((__version__, options, translator.fingerprint())).encode()
        self._read: set[tuple[int, int]] = set()
        self.outcomes = Counter[str]()
        self.unknown = Counter[str]()
        self.words = Counter[str]()  # of the files that were translated, by where they came from

    def run(
        self,
        paths: Sequence[Path],
        copy_others: bool = False,
        also_read: Iterable[str] = (),
        also_written: str | None = None,
    ) -> None:
        inputs = list(self._inputs(paths, copy_others))
        read = [*map(Path, also_read), *(item.path for item in inputs)]
        self._read = {_identity(path) for path in read if path.exists()}
        if also_written and self._is_read(Path(also_written)):
            raise UserError("is an input; write to another file", also_written)
        if not inputs:
            raise UserError("found no file to translate; mt-translate --help lists the formats")
        jobs = self._jobs(inputs)
        if (first := next(jobs, None)) is None:
            return
        # The workers draw segments from later files while this thread writes earlier ones.
        waiting: list[Job] = []

        def requests() -> Iterator[Request]:
            for job in chain([first], jobs):
                waiting.append(job)
                yield Request([])  # announces the job, even if it has no segments
                yield from requests_of(job.document, job.input.format, self._options)

        results = self._translator.results(requests())
        for _ in progress(results, "translating", "files", len(inputs)):
            job = waiting.pop(0)
            size = len(job.document.segments)
            own = list(progress(islice(results, size), job.input.name.name, "segments", size))
            with self._reporting(job.input.path):
                self._write(job, own)

    def _inputs(self, paths: Sequence[Path], copy_others: bool) -> Iterator[Input]:
        for path in paths:
            if not path.is_dir():
                yield Input(path, Path(path.name), self._options.format or self._format(path) or "")
                continue
            for file in _files_below(path, self._folder):
                format = self._format(file)
                if format and self._options.format in (None, format):
                    yield Input(file, file.relative_to(path), format)
                elif copy_others:
                    yield Input(file, file.relative_to(path), None)
                else:
                    self.outcomes["in other formats"] += 1

    def _format(self, path: Path) -> str | None:
        if (format := format_of(path)) in TRANSLATED_FORMATS:
            return format
        in_source = language_suffix(path, self._translator.languages[:1])
        return "text" if in_source and not format else None

    def _jobs(self, inputs: list[Input]) -> Iterator[Job]:
        claimed: dict[Path, Path] = {}
        for item in inputs:
            with self._reporting(item.path):
                if (rival := claimed.setdefault(item.name, item.path)) is not item.path:
                    if not rival.samefile(item.path):
                        raise UserError(f"has the name of {rival}; give their folder", item.path)
                elif job := self._job(item):
                    yield job

    def _job(self, item: Input) -> Job | None:
        file, output = TextFile(item.path, self._options.encoding), self._folder / item.name
        data = item.path.read_bytes() if item.format is None else file.whole()
        if item.format == "":
            raise file.error("its name tells no format that can be translated; give --format")
        if self._is_read(output):
            raise file.error(f"{output} is an input; give -o another folder")
        made_from = digest(self._settings + data)
        entry = self._journal.entries.get(item.name.as_posix())
        if entry and entry.made_from == made_from and output.exists() and not self._force:
            if self._found(item) != entry.written:
                log.warning("%s: has been edited, and is kept", output)
            self.outcomes["up to date"] += 1
            self.unknown.update(entry.unknown)
            return None
        if item.format is None:
            return Job(item, made_from, Document([], lambda _: data))
        languages = self._translator.languages
        return Job(
            item, made_from, open_document(file, data, item.format, languages, self._options)
        )

    def _write(self, job: Job, results: list[Result]) -> None:
        data = filled(job.document, results)
        name, output = job.input.name.as_posix(), self._folder / job.input.name
        entry = self._journal.entries.get(name)
        if output.exists() and not self._force:
            if self._found(job.input) not in (digest(data), entry and entry.written):
                cause = "has been edited" if entry else "exists, and is not this command's work"
                raise UserError(f"{cause}; move it away, or replace it with --force", output)
        output.parent.mkdir(parents=True, exist_ok=True)
        if job.input.format:
            write_chunks([data], output)
        else:
            with atomic_path(output) as temporary:
                temporary.write_bytes(data)
        unknown = Counter(word for result in results for word in result.unknown)
        self._journal.add(Entry(name, job.made_from, digest(data), dict(unknown)))
        self.unknown.update(unknown)
        for result in results:
            self.words.update(result.words)
        self.outcomes["translated" if job.input.format else "copied"] += 1

    def _is_read(self, path: Path) -> bool:
        return path.exists() and _identity(path) in self._read

    def _found(self, item: Input) -> str:
        output = self._folder / item.name
        return digest(b"".join(TextFile(output).chunks()) if item.format else output.read_bytes())

    @contextmanager
    def _reporting(self, path: Path) -> Iterator[None]:
        try:
            yield
        except (UserError, OSError) as error:
            if isinstance(error, OSError):
                error = UserError(error.strerror or str(error), error.filename or path)
            log.error("error: %s", error)
            self.outcomes["failed"] += 1


def requests_of(document: Document, format: str | None, options: FillSettings) -> Iterator[Request]:
    kind = FORMATS[format or "text"]
    sentences = kind.holds is not Holds.LINES or options.paragraphs is not None
    pairs = zip(document.segments, document.usages or repeat(Usage()))
    return (Request(segment, sentences, kind.columns, usage) for segment, usage in pairs)


def filled(document: Document, results: Sequence[Result]) -> bytes:
    segments = [result.segment for result in results]
    if document.render_marked:
        return document.render_marked(segments, [result.match for result in results])
    return document.render(segments)


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _files_below(folder: Path, output: Path) -> Iterator[Path]:
    """Hidden files and output folders are left out, and links to folders are not followed."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith(HIDDEN):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and not path.is_symlink() and path.resolve() != output.resolve():
            if not (path / JOURNAL).exists():  # as site/fr has, while site/de is written
                yield from _files_below(path, output)
