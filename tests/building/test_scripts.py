"""Builds from raw text that is not European prose. The corpora are model-written."""

import mtpipe


def built(folder, source, target, pairs):
    rows = [f"{source}\t{target}", *pairs]
    (folder / "corpus.tsv").write_text("".join(row + "\n" for row in rows), "utf-8")
    settings = {"work": folder / "work", "hold_out": 0, "recipe": "moses", "targets": "system"}
    return mtpipe.load(mtpipe.build(source, target, folder / "corpus.tsv", **settings))


def test_unspaced_text_and_access_keys(tmp_path):
    pairs = ["_Open\t開く(_O)", "C_lose\t閉じる(_C)", "<b>Close</b> file\tファイルを<b>閉じる</b>"]
    system = built(tmp_path, "en", "ja", [*pairs, "Open file\tファイルを開く"])
    assert (tmp_path / "work/prepared/train.ja").read_text("utf-8").split("\n")[:3] == [
        *("開く", "閉じる", "ファイル を 閉じる")
    ]
    assert system.translate(["Close", "O&pen file"]) == ["閉じる", "ファイルを開く(&P)"]
