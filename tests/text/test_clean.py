import gzip
import io

from mtpipe.files import Block
from mtpipe.text.clean import KEPT, Cleaner, length_rules
from mtpipe.text.clean_settings import CleanSettings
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


def test_duplicates_copies_and_overlap_are_listed(tmp_path):
    pairs = [
        ("ein Hund", "a dog"),
        ("ein  Hund ", "a\tdog"),
        ("ein Hund", "one dog"),
        ("Debian GNU / Linux .", "debian GNU/Linux"),
        ("&quot; über &apos;s Cafe\u0301 &quot;", "other"),
        ("anders", "the test ."),
        ("?", "!"),
        ("", "x"),
    ]
    write_corpus(tmp_path, pairs)
    (tmp_path / "dev").write_text("„Über’s Café“\n\n", "utf-8")
    rules = ["--duplicates", "--copies", "--overlap", "dev", "--overlap", "-", "--dropped", "why"]
    run("mt-clean", *rules, "src", "tgt", "a", "b", stdin="The test.\r\n", cwd=tmp_path)
    assert (tmp_path / "b").read_text() == "a dog\none dog\n!\n"
    rows = [line.split("\t") for line in (tmp_path / "why").read_text("utf-8").splitlines()]
    assert rows[0] == ["2", "duplicate", "ein  Hund ", "a dog"]
    reasons = ["4 untranslated", "5 held out", "6 held out", "8 empty"]
    assert [" ".join(row[:2]) for row in rows[1:]] == reasons
    assert "kept 7 of 8" in run("mt-clean", "src", "tgt", "a", "b", cwd=tmp_path).stderr


def test_a_later_judge_reports_the_original_lines():
    report = io.BytesIO()
    cleaner = Cleaner(length_rules(CleanSettings(max_words=9)), report)
    [judged] = cleaner.judge([(Block(b"\na\nb\nc\n", 1), Block(b"w\nx\ny\nz\n", 1))])
    assert judged.verdicts == ["empty", KEPT, KEPT, KEPT]
    judged.verdicts[-1] = "bad"
    assert cleaner.sort_out(judged) == (b"a\nb\n", b"x\ny\n")
    assert report.getvalue() == b"1\tempty\t\tw\n4\tbad\tc\tz\n"
    assert cleaner.summary() == "kept 2 of 4 pairs; dropped 1 empty, 1 bad"
