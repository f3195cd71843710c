import gzip

from tests.support import failure, run

PAIRS = [("a b", "x"), ("", "x"), ("a", " \t"), ("a " * 81, "x " * 80), ("a", "x " * 10)]
PAIRS += [("a " * 80, "x " * 9), ("a", "x " * 9)]


def write_corpus(folder, pairs):
    for name, lines in zip(["src", "tgt"], zip(*pairs)):
        (folder / name).write_text("".join(line + "\n" for line in lines))


def test_counts_by_reason(tmp_path):
    write_corpus(tmp_path, PAIRS)
    result = run("mt-clean", "src", "tgt", "a", "b.gz", cwd=tmp_path)
    assert "kept 3 of 7 pairs; dropped 2 empty, 1 too long, 1 bad length ratio" in result.stderr
    targets = gzip.decompress((tmp_path / "b.gz").read_bytes()).decode().splitlines()
    assert list(zip((tmp_path / "a").read_text().splitlines(), targets)) == [PAIRS[0], *PAIRS[5:]]


def test_limits(tmp_path):
    write_corpus(tmp_path, [("a", "x"), ("a b", "x y"), ("a b", "x y z"), ("a b c d", "w x y z")])
    limits = ["--min-words", 2, "--max-words", 3, "--ratio", 1.4]
    run("mt-clean", *limits, "src", "tgt", "a", "b", cwd=tmp_path)
    assert (tmp_path / "b").read_text() == "x y\n"


def test_errors_leave_no_output(tmp_path):
    write_corpus(tmp_path, PAIRS)
    assert "same file" in failure("mt-clean", "src", "tgt", "a", "./a", cwd=tmp_path)
    (tmp_path / "tgt").write_text("x\n")
    assert "src has 7, tgt has 1" in failure("mt-clean", "src", "tgt", "a", "b", cwd=tmp_path)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["src", "tgt"]
