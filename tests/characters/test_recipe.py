import random

from tests.support import answer_while_open, failure, run

ODD = "  A\t|||  [x] <s> &amp; &#124; ▁ \xa0\u2028\x0c\r\ufeff NULL \n\n"
WORDS = {"Cas": "Čas", "pes": "pes", "zaba,": "žába,", "kocka": "kočka", "je": "je", "tu.": "tu."}


def test_split_and_join_lose_nothing():
    split = run("mt-characters", "split", stdin="e\u0301 a|\n" + ODD).stdout
    assert split.startswith("é ▁ a &#124;\n") and len(split.split()) == 4 + len(ODD) - 2
    assert run("mt-characters", "join", stdin=split).stdout == "é a|\n" + ODD


def test_builds_and_translates_raw_text(tmp_path):
    rng = random.Random(1)
    for part, lengths in {"train": [5] * 100 + [2000], "dev": [5] * 10}.items():
        lines = [rng.choices(list(WORDS), k=length) for length in lengths]
        for side, form in {"plain": str, "cs": WORDS.get}.items():
            text = "".join(" ".join(map(form, line)) + "\n" for line in lines)
            (tmp_path / f"{part}.{side}").write_text(text + "|<[\n", "utf-8")
    settings = "RECIPE=characters SRC=plain TGT=cs TRAIN=train DEV=dev WORK=w THREADS=1".split()
    assert "kept 102 of 102" in run("mt-make", *settings, cwd=tmp_path).stderr
    system = tmp_path / "w/system"
    assert "Reordering" not in (system / "moses.ini").read_text()
    output = run("mt-translate", system, stdin="Cas  zaba, kocka!\n" + ODD).stdout
    assert output == "Čas  žába, kočka!\n" + ODD
    assert answer_while_open("mt-translate", system, line="kocka\n") == "kočka\n"
    assert "no PREPARE" in failure("mt-make", *settings, "PREPARE=none", cwd=tmp_path)
