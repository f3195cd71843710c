import gzip
import os
import random

import numpy as np
import pytest

from mtpipe import files
from mtpipe.errors import UserError
from mtpipe.files import TextFile, output, parallel_lines
from mtpipe.formats import arrays


def saved(tmp_path, data, name="text", **options):
    (tmp_path / name).write_bytes(data)
    return TextFile(tmp_path / name, **options)


@pytest.mark.parametrize(
    "data, lines",
    [
        ("a\u2028b\nc\x85d\ne\x0cf\ng\rh\n", ["a\u2028b", "c\x85d", "e\x0cf", "g\rh"]),
        ("\ufeffž\r\n\r\nb\r\n", ["ž", "", "b"]),
        ("a\r\r\nb\r\r\n", ["a", "b"]),
        ("the end", ["the end"]),
        ("\ufeff", []),
        ("", []),
    ],
)
@pytest.mark.parametrize("size", [1, 3, 100])
def test_lines_are_the_same_by_any_route(tmp_path, data, lines, size):
    plain = saved(tmp_path, data.encode())
    zipped = saved(tmp_path, gzip.compress(data.encode()), "text.gz")
    reader, writer = os.pipe()
    os.write(writer, data.encode())
    os.close(writer)
    for file in (plain, zipped, TextFile(f"/dev/fd/{reader}")):
        assert [line for block in file.blocks(size) for line in block.lines()] == lines


@pytest.mark.parametrize("encoding, line", [("latin-1", 2), ("utf-16", 1), ("utf-16-le", 1)])
def test_other_encodings_must_be_named(tmp_path, encoding, line):
    data = ("a\né\n" if encoding == "latin-1" else "a\ne\n").encode(encoding)
    with pytest.raises(UserError, match=f"text:{line}: .*--encoding"):
        list(saved(tmp_path, data).lines())
    assert list(saved(tmp_path, data, encoding=encoding).lines()) == data.decode(encoding).split()


@pytest.mark.parametrize("name", ["cut.gz", "cut.bz2", "cut.xz", "cut.zst"])
def test_truncated_archive_is_named(tmp_path, name):
    files.write_chunks([b"abc\n" * 99], tmp_path / name)
    with pytest.raises(UserError, match=f"{name}: cannot be read"):
        list(saved(tmp_path, (tmp_path / name).read_bytes()[:-3], name).lines())


@pytest.mark.parametrize(
    "data, encoding, cause",
    [(b"PK\3\4\x14\0", "utf-8", "ZIP archive"), ("0-0\n".encode("utf-16"), None, "iconv")],
)
def test_files_that_no_encoding_helps_are_named(tmp_path, data, encoding, cause):
    with pytest.raises(UserError, match=cause):
        list(saved(tmp_path, data, encoding=encoding).blocks())


@pytest.mark.parametrize("size", [512, files.BLOCK_BYTES])
def test_longest_line_is_read_and_a_longer_one_refused(tmp_path, size):
    longest = b"b" * files.MAX_LINE_BYTES
    assert list(saved(tmp_path, b"a\n" + longest + b"\n").blocks(size))[1].data == longest + b"\n"
    with pytest.raises(UserError, match="text:2: line is over"):
        list(saved(tmp_path, b"a\n" + longest + b"b\n").blocks(size))


def test_an_error_that_quotes_input_is_one_short_line():
    message = str(UserError("bad a\rb" + "c" * 10**6 + "; fix it", "new\nline", 3))
    assert message.startswith(r"new\nline:3: bad a\rbc") and message.endswith("c; fix it")
    assert len(message) < 2000


def test_parallel_blocks_stay_in_step(tmp_path):
    short = saved(tmp_path, b"".join(b"%d\n" % n for n in range(500)), "short")
    long = saved(tmp_path, b"".join(b"%d and so on\n" % n for n in range(500)), "long")
    blocks = list(files.parallel_blocks(short, long, size=64))
    assert [line for a, _ in blocks for line in a.lines()] == list(map(str, range(500)))
    for a, b in blocks:
        assert a.lines() == [line.split()[0] for line in b.lines()]
        assert a.first_line == b.first_line == int(a.lines()[0]) + 1


def test_unequal_files_give_both_counts(tmp_path):
    with pytest.raises(UserError, match="two has 2, .*one has 1"):
        list(parallel_lines(saved(tmp_path, b"a\nb\n", "two"), saved(tmp_path, b"a\n", "one")))


def test_failed_write_keeps_the_old_file(tmp_path):
    path = tmp_path / "out.gz"
    files.write_chunks([b"old\n"], path)
    with pytest.raises(UserError), output(path) as stream:
        stream.write(b"new\n")
        raise UserError("bad input")
    assert gzip.decompress(path.read_bytes()) == b"old\n"
    assert os.listdir(tmp_path) == ["out.gz"]


@pytest.mark.parametrize("size", [0, 5, 700_000])
def test_gzip_output_depends_only_on_the_data(size, tmp_path):
    data = bytes(random.Random(1).choices(b"ab \n", k=size))
    for step in (13, 5000, 10**6):
        chunks = [data[start : start + step] for start in range(0, size, step)]
        files.write_chunks([b"", *chunks], tmp_path / f"{step}.gz")
    [packed] = {path.read_bytes() for path in tmp_path.iterdir()}
    assert gzip.decompress(packed) == data


@pytest.mark.parametrize("lines", [2, files.MAX_LINE_BYTES // 4])
def test_corpus_with_cr_line_ends_is_refused(tmp_path, lines):
    with pytest.raises(UserError, match="text.*: lines end in CR alone"):
        list(saved(tmp_path, b"a dog\r" * lines).lines())


@pytest.mark.parametrize("data", [b"a\r\rb\r", b"a\r\rb"])
def test_documents_may_have_cr_line_ends(tmp_path, data):
    assert list(saved(tmp_path, data, cr_ends_lines=True).lines()) == ["a", "", "b"]


def test_binary_file_never_replaces_a_pipe(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(UserError, match="name a plain file"):
        arrays.save(tmp_path / "pipe", "test", 1, {})
    assert (tmp_path / "pipe").is_fifo()


def test_binary_file_loads_from_a_pipe(tmp_path):
    arrays.save(tmp_path / "saved", "test", 1, {"a": np.arange(5)}, "settings")
    reader, writer = os.pipe()
    os.write(writer, (tmp_path / "saved").read_bytes())
    os.close(writer)
    loaded, settings = arrays.load(f"/dev/fd/{reader}", "test", 1)
    assert (loaded["a"].tolist(), settings) == ([0, 1, 2, 3, 4], "settings")


@pytest.mark.parametrize(
    "place",
    [
        '["<i8", [2], 1]',
        '["<i8", [-1], 0]',
        '["(,", [2], 0]',
        '["O", [2], 0]',
        f'["<i8", [{10**30}], 0]',
        "[" * 5000,
    ],
    ids=lambda place: place[:20],
)
def test_damaged_header_is_refused(tmp_path, place):
    header = f'mtpipe test 1\n{{"settings": 0, "arrays": {{"a": {place}}}, "bytes": 64}}\n'
    (tmp_path / "saved").write_bytes(header.encode() + bytes(-len(header) % 64 + 64))
    with pytest.raises(UserError, match="saved: truncated or damaged"):
        arrays.load(tmp_path / "saved", "test", 1)


def test_later_version_is_refused(tmp_path):
    arrays.save(tmp_path / "saved", "test", 2, {})
    with pytest.raises(UserError, match="saved: format version is not 1; upgrade"):
        arrays.load(tmp_path / "saved", "test", 1)
