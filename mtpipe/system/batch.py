"""Translating files and folders into a folder, with one model and all cores."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, repeat
from pathlib import Path, PurePath
from typing import NamedTuple

from mtpipe import __version__
from mtpipe.documents.folders import is_resource
from mtpipe.documents.locale_paths import language_of
from mtpipe.documents.prose.anchors import anchors_between
from mtpipe.documents.registry import FORMATS, Holds, open_document, unknown_format
from mtpipe.documents.segments import Document, Segment, text_of
from mtpipe.documents.settings import FillSettings, NoTexts
from mtpipe.documents.units import Usage
from mtpipe.errors import UserError
from mtpipe.files import TextFile, atomic_path, write_chunks
from mtpipe.progress import log, progress
from mtpipe.system.drafts import Request
from mtpipe.system.inputs import DATA, Finder, Input
from mtpipe.system.journal import Entry, Journal, digest
from mtpipe.system.translating import Result
from mtpipe.system.translator import Translator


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
        self._read: set[tuple[int, int] | None] = set()
        self._made: set[Path] = set()
        self._copy_others = False
        self._anchors: dict[Path, list[str]] = {}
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
        self._copy_others = copy_others
        inputs = list(self._inputs(paths))
        read = [*map(Path, also_read), *(item.path for item in inputs)]
        self._read = set(filter(None, map(_identity, read)))
        if also_written and self._is_read(Path(also_written)):
            raise UserError("is an input; write to another file", also_written)
        if not inputs:
            left = "".join(f", only {count} {cause}" for cause, count in self.outcomes.items())
            raise UserError(
                f"found no file to translate{left}; mt-translate --help lists the formats"
            )
        if len(pages := [item.path for item in inputs if item.format == "markdown"]) > 1:
            self._anchors = anchors_between(pages, self._options.encoding)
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

    def _inputs(self, paths: Sequence[Path]) -> Iterator[Input]:
        finder = Finder(self._translator.languages, self._options.format, self._folder)
        for path in paths:
            for item in finder.inputs(path):
                if item.format or not item.found or self._copy_others:
                    yield item
                else:
                    self._leave(item, item.left)

    def _leave(self, item: Input, cause: str) -> None:
        if cause == DATA and not self.outcomes[DATA]:
            log.info("left out files that seem to hold settings or data, such as %s", item.path)
        self.outcomes[cause] += 1

    def _jobs(self, inputs: list[Input]) -> Iterator[Job]:
        claimed: dict[PurePath, Path] = {}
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
        if not item.format and not item.found:
            raise unknown_format(item.path, "translated")
        if self._is_read(output):
            raise file.error(f"{output} is an input; give -o another folder")
        # A translation that is to be replaced may be ours, and out of date.
        beside = item.translated and output.exists() and output.samefile(item.translated)
        earlier = TextFile(item.translated).whole() if item.translated and not beside else b""
        anchors = "#".join(self._anchors.get(item.path, ())).encode()
        made_from = digest(self._settings + data + earlier + anchors)
        entry = self._journal.entries.get(item.name.as_posix())
        if entry and entry.made_from == made_from and output.exists() and not self._force:
            if self._found(item) != entry.written:
                log.warning("%s: has been edited, and is kept", output)
            self.outcomes["up to date"] += 1
            self.unknown.update(entry.unknown)
            return None
        if item.format is None:
            return Job(item, made_from, Document([], lambda _: data))
        if document := self._document(item, data, earlier):
            return Job(item, made_from, document)
        if self._copy_others and item.found:
            return self._job(item._replace(name=item.found, format=None))
        self._leave(item, DATA)
        return None

    def _document(self, item: Input, data: bytes, earlier: bytes) -> Document | None:
        """None for a folder's file that holds no texts, such as package.json or colors.xml."""
        format, languages = item.format or "", self._translator.languages
        options = self._options._replace(anchors=self._anchors.get(item.path, ()))
        if item.translated and earlier:
            file, own = TextFile(item.translated, options.encoding), options._replace(format=format)
            translated = open_document(file, earlier, format, (languages[1], languages[1]), own)
            options = options._replace(translated=translated)
            languages = languages[0], language_of(item.name, languages[1:]) or languages[1]
        try:
            file = TextFile(item.path, options.encoding)
            document = open_document(file, data, format, languages, options)
        except NoTexts:
            if not item.found:
                raise
            return None
        idle = item.found and is_resource(format) and FORMATS[format].holds is Holds.KEYED
        return None if idle and not (document.segments or earlier) else document

    def _write(self, job: Job, results: list[Result]) -> None:
        data = filled(job.document, results)
        name, output = job.input.name.as_posix(), self._folder / job.input.name
        entry = self._journal.entries.get(name)
        if output.exists() and not self._force:
            if self._found(job.input) not in (digest(data), entry and entry.written):
                cause = "has been edited" if entry else "exists, and is not this command's work"
                remedy = "move it away, or replace it with --force"
                if job.input.translated and output.samefile(job.input.translated):
                    remedy = "to keep its translations and add the rest, give -o another folder"
                raise UserError(f"{cause}; {remedy}", output)
        if output.parent not in self._made:
            output.parent.mkdir(parents=True, exist_ok=True)
            self._made.add(output.parent)
        if job.input.format:
            write_chunks([data], output)
        else:
            with atomic_path(output) as temporary:
                temporary.write_bytes(data)
        unknown = Counter(word for result in results for word in result.unknown)
        self._journal.add(Entry(name, job.made_from, digest(data), dict(unknown)))
        self.unknown.update(unknown)
        for words in filter(None, (result.words for result in results)):
            self.words.update(words)
        self.outcomes["translated" if job.input.format else "copied"] += 1

    def _is_read(self, path: Path) -> bool:
        return _identity(path) in self._read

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
    usages = document.usages or repeat(Usage())
    previous: Segment = []
    for number, (segment, usage) in enumerate(zip(document.segments, usages)):
        previous = document.before.get(number, previous)
        yield Request(segment, sentences, kind.columns, usage, previous)
        if not sentences or text_of(segment).strip():  # in prose, a blank line ends no document
            previous = segment


def filled(document: Document, results: Sequence[Result]) -> bytes:
    segments = [result.segment for result in results]
    if document.render_marked:
        return document.render_marked(segments, [result.match for result in results])
    return document.render(segments)


def _identity(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_dev, status.st_ino
