"""Lines, encodings, compression and atomic writes, settled once for every command.

Readers hand on UTF-8 with LF line ends and no byte-order mark. Only LF ends a line. Each input
is opened once and passed on as it arrives, so it may be a pipe that is held open.
"""

import codecs
import itertools
import os
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple, cast

from xopen import xopen

from mtpipe.compression import GzipWriter
from mtpipe.errors import UserError
from mtpipe.interrupts import unfinished

BLOCK_BYTES = 1 << 20
MAX_LINE_BYTES = 16 << 20
MAX_DOCUMENT_BYTES = 128 << 20
# How the names of atomic_path start, as a pattern for glob.
TEMPORARY_PREFIX = "." + "[0-9a-f]" * 8 + "."
_ZIP = b"PK\x03\x04"
_CR_ALONE = "lines end in CR alone; save it with LF line ends, or pass it through tr '\\r' '\\n'"

StrPath = str | os.PathLike[str]


class Block(NamedTuple):
    """Whole lines, each ending in LF."""

    data: bytes
    first_line: int  # counted from 1

    def lines(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]


class TextFile(NamedTuple):
    """A text input: a path or `-`, compressed or not."""

    path: StrPath
    encoding: str | None = "utf-8"  # None for model files, whose words are just bytes
    cr_ends_lines: bool = False  # in a file with no LF; a corpus like that is refused

    def __str__(self) -> str:
        return "<stdin>" if self.path == "-" else os.fspath(self.path)

    def error(self, message: str, line: int | None = None) -> UserError:
        return UserError(message, str(self), line)

    def lines(self) -> Iterator[str]:
        for block in self.blocks():
            yield from block.lines()

    def blocks(self, size: int = BLOCK_BYTES) -> Iterator[Block]:
        """Yield about `size` bytes at a time, or as many whole lines as a pipe has ready."""
        return self.split(self.chunks(size))

    def split(
        self, chunks: Iterable[bytes], count_lines: Callable[[bytes], int] | None = None
    ) -> Iterator[Block]:
        """As `blocks`, for a caller that looks at the `chunks` first, or counts lines faster."""
        line, pending = 1, bytearray()
        for chunk in self._recode(self._unless_foreign(chunks)):
            room = MAX_LINE_BYTES - len(pending)
            if len(chunk) > room and chunk.find(b"\n", 0, room + 1) < 0:
                cause = "line is over 16 MiB; put one sentence on each line"
                raise self.error(_CR_ALONE if _has_cr_ends(pending) else cause, line)
            if end := chunk.rfind(b"\n") + 1:
                data = b"".join((pending, memoryview(chunk)[:end]))
                pending.clear()
                yield _normalise(data, line)
                line += count_lines(data) if count_lines else data.count(b"\n")
            pending += chunk[end:]
        rest = bytes(pending)
        if line == 1 and self.cr_ends_lines:
            rest = rest.replace(b"\r", b"\n").removesuffix(b"\n")
        elif line == 1 and _has_cr_ends(rest):
            raise self.error(_CR_ALONE)
        if rest and (line, rest) != (1, codecs.BOM_UTF8):
            yield _normalise(rest + b"\n", line)

    def chunks(self, size: int = BLOCK_BYTES) -> Iterator[bytes]:
        """The bytes as they are, once decompressed."""
        # Not sys.stdin: Python aborts at exit if a reader thread is still waiting on that.
        source = open(0, "rb", closefd=False) if self.path == "-" else self.path
        with cast(BufferedIOBase, xopen(source, "rb", threads=0)) as stream:
            read = stream.read if self.path != "-" and os.path.isfile(self.path) else stream.read1
            try:
                while chunk := read(size):
                    yield chunk
            except MemoryError:
                raise
            except Exception as error:  # each decompressor has its own exception types
                raise self.error(f"cannot be read ({error}); is it damaged?") from error

    def whole(self, limit: int = MAX_DOCUMENT_BYTES) -> bytes:
        """All the `chunks`, for a format that cannot be read as a stream."""
        data = bytearray()
        for chunk in self.chunks():
            data += chunk
            if len(data) > limit:
                raise self.error(f"is over {limit >> 20} MiB; split it, if it is the right file")
        return bytes(data)

    def _unless_foreign(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Refuse the files that no --encoding would help."""
        rest = iter(chunks)
        for first in rest:
            if first.startswith(_ZIP):
                raise self.error("is a ZIP archive or an office file; unpack it or save it as text")
            if self.encoding is None and first.startswith((codecs.BOM_LE, codecs.BOM_BE)):
                raise self.error("is UTF-16; convert it with iconv -f UTF-16 -t UTF-8")
            yield first
            yield from rest

    def _recode(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        if self.encoding is None:
            yield from chunks
            return
        decoder = codecs.getincrementaldecoder(self.encoding)()
        remedy = "name the file's encoding with --encoding, or convert it to UTF-8"
        line = 1
        for chunk in itertools.chain(chunks, [b""]):
            try:
                data = decoder.decode(chunk, final=not chunk).encode()
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):
                    line += error.object.count(b"\n", 0, error.start)
                raise self.error(f"not valid {self.encoding}; {remedy}", line) from None
            if (nul := data.find(b"\0")) >= 0:  # UTF-16 without a mark can be valid UTF-8
                line += data.count(b"\n", 0, nul)
                raise self.error(f"holds a NUL byte, as UTF-16 would; {remedy}", line)
            line += data.count(b"\n")
            yield data


def _has_cr_ends(line: bytes | bytearray) -> bool:
    """One CR may be a stray. More, with no LF, are how some Mac programs end lines."""
    return line.count(b"\r") > 1


def _normalise(data: bytes, first_line: int) -> Block:
    if first_line == 1:
        data = data.removeprefix(codecs.BOM_UTF8)
    if b"\xef" in data:  # Windows files joined by cat carry a mark at each seam
        data = data.replace(b"\n" + codecs.BOM_UTF8, b"\n")
    for _ in range(2):  # CRLF written in Windows's text mode becomes CR CR LF
        if b"\r" in data:
            data = data.replace(b"\r\n", b"\n")
    return Block(data, first_line)


def parallel_blocks(*files: TextFile, size: int = BLOCK_BYTES) -> Iterator[tuple[Block, ...]]:
    """Yield one block per file, all with the same lines. Unequal lengths are an error."""
    if sum(file.path == "-" for file in files) > 1:
        raise UserError("only one input can be - (stdin); give the others as files")
    readers = [file.blocks(size) for file in files]
    pending = [b""] * len(files)
    line = 1
    while True:
        pending = [data or next(reader, _END).data for data, reader in zip(pending, readers)]
        counts = [data.count(b"\n") for data in pending]
        if (shared := min(counts)) == 0:
            break
        ends = [_end_of_line(data, shared, count) for data, count in zip(pending, counts)]
        yield tuple(Block(data[:end], line) for data, end in zip(pending, ends))
        pending = [data[end:] for data, end in zip(pending, ends)]
        line += shared
    if any(counts):
        unread = [sum(block.data.count(b"\n") for block in reader) for reader in readers]
        sizes = (f"{f} has {line - 1 + n + more}" for f, n, more in zip(files, counts, unread))
        raise UserError(f"unequal line counts: {', '.join(sizes)}; the files must be line-parallel")


_END = Block(b"", 0)


def _end_of_line(data: bytes, line: int, lines: int) -> int:
    return len(data) if line == lines else len(data) - len(data.split(b"\n", line)[-1])


def parallel_lines(*files: TextFile) -> Iterator[tuple[str, ...]]:
    for blocks in parallel_blocks(*files):
        yield from zip(*(block.lines() for block in blocks))


def join_lines(lines: Iterable[str]) -> bytes:
    return "".join(line + "\n" for line in lines).encode(errors="surrogateescape")


@contextmanager
def atomic_path(path: StrPath) -> Iterator[Path]:
    """Yield a temporary name that becomes `path` if the block succeeds."""
    final = os.path.realpath(path) if os.path.islink(path) else str(Path(path).absolute())
    folder, name = os.path.split(final)
    if not os.path.isdir(folder):
        raise UserError("its folder does not exist; create that first", path)
    if path == "-" or _is_special(path):
        raise UserError("cannot go to a pipe, device or folder; name a plain file", path)
    temporary = Path(folder, f".{os.urandom(4).hex()}.{name}")
    with unfinished(temporary):
        try:
            yield temporary
            os.replace(temporary, os.path.join(folder, name))
        except BaseException:
            temporary.unlink(missing_ok=True)
            raise


@contextmanager
def output(path: StrPath = "-") -> Iterator[BufferedIOBase]:
    """Open a binary output, compressed by its suffix. A file gets its name only when whole."""
    if path == "-":
        with open(1, "wb", closefd=False) as stdout:
            yield stdout
    elif os.path.abspath(path).startswith(_DESCRIPTORS) or _is_special(path):
        with open(path, "ab") as device:
            yield device
    elif os.fspath(path).endswith(".gz"):
        with atomic_path(path) as temporary, open(temporary, "wb") as file, GzipWriter(file) as gz:
            yield gz
    else:
        with atomic_path(path) as temporary, xopen(temporary, "wb", threads=0) as stream:
            yield cast(BufferedIOBase, stream)


_DESCRIPTORS = ("/dev/std", "/dev/fd/")  # may lead to a plain file that the shell holds open


def _is_special(path: StrPath) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def write_chunks(chunks: Iterable[bytes], path: StrPath = "-") -> None:
    """Write each chunk as soon as it exists, so that a caller holding a pipe gets its answer."""
    with output(path) as stream:
        for chunk in chunks:
            stream.write(chunk)
            if path == "-":
                stream.flush()


def link_or_copy(source: Path, target: Path) -> None:
    try:
        os.link(source.resolve(), target)
    except OSError:
        shutil.copyfile(source, target)
