"""Lessons on disk: kills, several writers, edits and rebuilds."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import mtpipe
from mtpipe.errors import UserError
from mtpipe.system.learning.file import NAME, carried_over
from mtpipe.system.learning.lessons import forget_all, taught_pairs
from tests.support import ENVIRONMENT

HOUND = "Der Hund läuft.", "The hound trots."
TOM = "Die Katze sieht nicht.", "The tom is blind."


def test_a_running_translator_follows_another(toy):
    reader, writer = mtpipe.load(toy), mtpipe.load(toy)
    before = reader.translate([HOUND[0], "ein Hund"])
    writer.learn([HOUND, TOM])
    assert reader.translate([HOUND[0], "ein Hund"]) == [HOUND[1], "a hound"]
    assert writer.forget([HOUND[0], "never taught"]) == 1
    assert reader.translate([HOUND[0], "ein Hund", TOM[0]]) == [*before, TOM[1]]
    assert "trots" not in (toy / NAME).read_text()
    forget_all(toy)
    assert reader.translate([TOM[0]]) != [TOM[1]]


def test_a_write_may_stop_at_any_byte(toy):
    mtpipe.load(toy).learn([HOUND, TOM])
    data = (toy / NAME).read_bytes()
    for size in range(len(data) + 1):
        (toy / NAME).write_bytes(data[:size])
        whole = [HOUND, TOM][: data[: size + 1].count(b"\n")]
        assert taught_pairs(toy) == whole
        if size % 60 == 0:
            mtpipe.load(toy).learn([("Preis", "cost")])
            assert taught_pairs(toy) == [*whole, ("Preis", "cost")]


WRITER = """import sys, mtpipe
system = mtpipe.load(sys.argv[1])
for n in range(10_000):
    system.learn([(f"Hund {sys.argv[2]} {n}", f"dog {n}"), ("Preis", f"cost {n}")])
    if n % 7 == 0:
        system.forget(["Preis"])
    print(n, flush=True)
"""


def test_writers_at_once_that_are_killed_lose_nothing_that_they_confirmed(toy):
    def start(name):
        call = [sys.executable, "-c", WRITER, toy, name]
        return subprocess.Popen(call, stdout=subprocess.PIPE, env=ENVIRONMENT)

    with start("a") as first, start("b") as second:
        for _ in range(20):
            assert first.stdout.readline() and second.stdout.readline()
        first.kill(), second.kill()
        counts = [20 + len(writer.stdout.readlines()) for writer in (first, second)]
    wanted = {(f"Hund {x} {n}", f"dog {n}") for x, count in zip("ab", counts) for n in range(count)}
    assert wanted <= set(taught_pairs(toy))


def test_threads_learn_and_translate_at_once(toy):
    system = mtpipe.load(toy)

    def work(n):
        system.learn([(f"Hund Nummer {n}", f"hound no. {n}")])
        system.forget([f"Hund Nummer {n}"] * (n % 5 == 0))
        return system.translate([f"Hund Nummer {n}"]) == [f"hound no. {n}"] or n % 5 == 0

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(30)))
    assert len(system.lessons()) == 24


def test_replaced_lessons_do_not_pile_up(toy):
    system = mtpipe.load(toy)
    for round in range(8):
        system.learn((f"Hund {n}", f"dog {round}") for n in range(60))
    assert len((toy / NAME).read_bytes().splitlines()) < 300
    assert system.lessons() == [(f"Hund {n}", "dog 7") for n in range(60)]


def test_an_edited_lesson_is_aligned_again(toy):
    system = mtpipe.load(toy)
    system.learn([HOUND])
    edited = json.loads((toy / NAME).read_text()) | {"target": "The cur trots."}
    bare = {"source": "Straße", "target": "road"}
    (toy / NAME).write_text(f"{json.dumps(edited)}\r\n\n{json.dumps(bare)}", "utf-8-sig")
    assert system.translate(["ein Hund", "eine Straße"]) == ["a cur", "eine road"]
    assert '"the cur trots ."' in (toy / NAME).read_text().lower()


@pytest.mark.parametrize(
    "line", ["[]", "{", '{"source": 1, "target": "a"}', '{"source": "\\ud800", "target": "a"}']
)
def test_a_damaged_line_is_named_and_nothing_is_lost(toy, line):
    system = mtpipe.load(toy)
    system.learn([HOUND])
    good = (toy / NAME).read_text()
    (toy / NAME).write_text(f"{good}{line}\n")
    with pytest.raises(UserError, match=rf"{NAME}:2: this lesson is damaged"):
        system.learn([TOM])
    assert (toy / NAME).read_text() == f"{good}{line}\n"
    (toy / NAME).write_text(good)
    assert system.translate([HOUND[0]]) == [HOUND[1]]


@pytest.mark.parametrize("text", ["my notes", '{"source": "a", "target": "b"}\r' * 2])
def test_a_file_of_another_kind_is_not_taken_for_a_line_cut_short(toy, text):
    system = mtpipe.load(toy)
    system.learn([HOUND])
    (toy / NAME).write_text(text)
    with pytest.raises(UserError, match="damaged"):
        system.learn([TOM])
    forget_all(toy)
    assert system.translate([HOUND[0]]) != [HOUND[1]]


def test_a_read_only_system_says_what_to_do_and_keeps_its_lessons(toy, monkeypatch):
    mtpipe.load(toy).learn([HOUND])
    (toy / "system.json").write_text((toy / "system.json").read_text() + "\n")  # another build
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere
    data, system = (toy / NAME).read_bytes(), mtpipe.load(toy)
    with pytest.raises(UserError, match="read-only; copy the folder"):
        system.learn([TOM])
    assert system.translate(["ein Hund"]) == ["a hound"] and (toy / NAME).read_bytes() == data


def test_forgotten_lessons_do_not_return_from_a_killed_build(toy, tmp_path):
    mtpipe.load(toy).learn([HOUND])
    for name in ("killed", "new"):
        (tmp_path / name).mkdir()
    with pytest.raises(KeyboardInterrupt), carried_over(toy, tmp_path / "killed"):
        raise KeyboardInterrupt
    forget_all(toy)
    with carried_over(toy, tmp_path / "new"):
        assert taught_pairs(tmp_path / "new") == []


def test_lessons_outlast_a_build_that_is_killed_while_it_swaps_the_folders(toy, tmp_path):
    mtpipe.load(toy).learn([HOUND])
    new = tmp_path / "new"
    new.mkdir()
    with pytest.raises(KeyboardInterrupt), carried_over(toy, new):
        shutil.rmtree(toy)
        raise KeyboardInterrupt
    shutil.rmtree(new)
    new.mkdir()
    with carried_over(toy, new):
        new.rename(toy)
    assert taught_pairs(toy) == [HOUND] and os.listdir(tmp_path) == [toy.name]
