"""Damaged files of each format that we parse: a command succeeds, or stops with one line.

For a longer search, with compiled code checking its bounds:

    FUZZ_ROUNDS=5000 NUMBA_BOUNDSCHECK=1 .venv/bin/pytest tests/test_fuzz.py

A failing test leaves the file that caused it in its temporary folder.
"""

import faulthandler
import os
import random
import re
import struct
import sys
from pathlib import Path

import pytest

from tests.calls import enter_copy, invoke, output_of, write
from tests.decoder.test_matching import GLUE
from tests.decoder.test_matching import INI as RULES_INI

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", 40))
PATIENCE = 300  # seconds; only ending the process stops a loop in compiled code

DECODE = "mt-decode -i de -t -mark-unknown -print-alignment-info -n-best-list out 3 -f"
MARKED = "mt-decode -f moses.ini -i marked -placeholder-factor 1 -xml-input"
LATTICES = "mt-decode -f moses.ini -t -recover-input-path -osg out -inputtype"
# The file to damage, and a call that reads it.
CASES = [
    ("lm.arpa", "mt-lm score lm.arpa en"),
    ("lm.arpa", "mt-lm interpolate lm.arpa lm.arpa --dev en"),
    ("mixture", "mt-lm train en --mixture mixture"),
    ("mixture", "mt-phrases de en links -o out --mixture mixture"),
    ("compiled/lm.bin", "mt-lm score compiled/lm.bin en"),
    ("compiled/lm.bin", f"{DECODE} compiled/moses.ini"),
    ("compiled/phrase-table.bin", f"{DECODE} compiled/moses.ini"),
    ("compiled/reordering-table.bin", f"{DECODE} compiled/moses.ini"),
    ("phrase-table", f"{DECODE} moses.ini"),
    ("phrase-table", "mt-filter-table phrase-table de"),
    ("rules", "mt-decode -i de -print-alignment-info -n-best-list out 3 -f rules.ini"),
    ("glue", "mt-decode -i de -f rules.ini"),
    ("reordering-table", f"{DECODE} moses.ini"),
    ("source-words", f"{DECODE} moses.ini"),
    ("lexicon.tsv", f"{DECODE} moses.ini"),
    ("moses.ini", f"{DECODE} moses.ini"),
    ("marked", f"{MARKED} exclusive"),
    ("marked", f"{MARKED} constraint -mp -t"),
    ("plf", f"{LATTICES} 2 -i plf"),
    ("networks", f"{LATTICES} 1 -i networks"),
    ("en", "mt-decode -f moses.ini -i de -t -constraint en"),
    ("system.json", "mt-translate . < de"),
    ("de", "mt-translate . < de"),
    ("aligner", "mt-align-words de en --model aligner --format probabilities"),
    ("aligner", "mt-align-words de en --continue aligner --format a3 --links forward"),
    ("aligner", "mt-align-sentences de en --word-aligner aligner"),
    ("dictionary", "mt-align-words de en --dictionary dictionary --format scores"),
    ("joined", "mt-align-words joined"),
    ("links", "mt-phrases de en links -o out --reordering hier"),
    ("links", "mt-links bilingual de en links"),
    ("links", "mt-symmetrize links gold"),
    ("gold", "mt-links score de en links gold"),
    ("a3", "mt-symmetrize a3 links"),
    ("beads", "mt-align-sentences de en --length-only --gold beads"),
    ("pairs", "mt-align-sentences --pairs pairs --length-only"),
    ("classes", "mt-classes apply classes de --factored"),
    ("truecase.de", "mt-truecase apply truecase.de de"),
    ("subwords", "mt-subword apply subwords de"),
    ("vectors", "mt-embed neighbours vectors die"),
    ("list", "mt-rerank weights list"),
    ("list", "mt-tune --rerank list en"),
    ("list", "mt-tune --rerank list en --method mert --restarts 1"),
    ("weights", "mt-rerank weights list"),
    ("a.csv", "mt-import a.csv"),
    ("a.sgm", "mt-import a.sgm --language=de"),
    ("a.srt", "mt-split-sentences a.srt"),
    ("a.csv", "mt-translate . --glossary a.csv < de"),
    ("a.csv", "mt-translate . --format csv --column 1 --into en < a.csv"),
    *((f"a.{f}", f"mt-translate . --format {f} < a.{f}") for f in ("srt", "po", "xliff", "html")),
    *((f"a.{f}", f"mt-import a.{f} --language=de") for f in ("xliff", "html")),
    ("a.po", "mt-import a.po"),
    ("a.md", "mt-translate . --format markdown < a.md"),
]
SAMPLES = {
    "rules": "die [X][X] . [X] ||| [X][X] the . [X] ||| 0.5 ||| 0-1 1-0 2-2\n"
    "[X][X] die [X][X] [X] ||| [X][X] [X][X] [X] ||| 0.1 ||| 0-1 2-0\n"
    "Größe [X] ||| size [X] ||| 1\n",
    "glue": GLUE,
    "rules.ini": RULES_INI,
    "marked": 'ein <n translation="a dog||dog" prob="0.7||0.3"> Hund </n> <wall/> , die Größe\n'
    '<zone> die <wall/> <ne translation="x" entity="7"> Größe </ne> </zone> .\n'
    'die Größe <n span="0-1" translation="the \\"size"/> <zone span="1-2"/> .\n',
    "plf": "((('die',0.7,1),('*EPS*',0.3,2),),(('Größe',1.0,2),('Grö',0.5,1),),(('\\'s',1,1),),)\n"
    "((('ein',1,1),),(('Hund',1e-3,1),('Haus',0,1),),)\n",
    "networks": "die 0.7 *EPS* 0.3\nGröße 1 Grüße 0.5\n\nein 1.0\n*EPS* 0.9 Hund 1e-3\n",
    "mixture": "3\t20\tmanuals\n10\t1\n",
    "joined": "ein Hund ||| a dog\nein Haus ||| a house\n\n",
    "beads": "[0]:[0]\n[1, 2]:[1]:0.3\n[]:[2]\n",
    "pairs": "de\ten\t0.9\nen\tde\n",
    "a.csv": 'de;en\n"Hund; ""Katze""";dog\nHaus;"a\nhouse"\n',
    "a.sgm": '<srcset setid="a" srclang="de">\n<doc docid="b">\n<seg id="1">Hund &amp; Haus</seg>\n'
    "</doc>\n</srcset>\n",
    "a.po": 'msgid ""\nmsgstr ""\n"Plural-Forms: nplurals=2; plural=n != 1;\\n"\n\n#, c-format\n'
    'msgid "die &Größe {0}"\nmsgid_plural "%d Tage"\nmsgstr[0] "size"\nmsgstr[1] "days"\n\n'
    'msgid "Tag"\nmsgid_plural "%d Tage"\nmsgstr[0] ""\nmsgstr[1] ""\n',
    "a.xliff": '<xliff version="1.2"><file source-language="de"><body>\n<trans-unit id="1">\n'
    '<source>die <g id="2">Größe</g> <x id="3"/> 4,5</source>\n</trans-unit></body></file></xliff>',
    "a.html": '<html lang="de">\n<p title="Tag">die <b>Größe</b> &amp; <br> 4,5 <a href="a">Tag\n',
    "a.md": "---\ntitle: die Größe\n---\n> die *Größe* [Tag] <b>ein\n> Hund</b> ![Tag](a 'Tag')\n\n"
    "Tag|`a`\n-|-\n\n<p title=Tag>\ndie Größe\n\n[Tag]: a\n",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,500\n<i>Ein Hund.</i>\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\n- Ja.\n- Nein.\n",
}

MARKS = [
    *(bytes([byte]) for byte in b'\0\t\n\r\x0b\x1c "#%&,-./:<=>?[\\]{|}\x80\xff'),
    *"||| <s> </s> <unk> \\end\\ \ufeff \u2028 \u00a0 \u0301 ² ٣ İ".encode().split(b" "),
]
NUMBERS = [
    *b"0 1 2 -1 63 64 255 256 65536 2147483647 4294967296 1e-320 1e-45 1e9 3e38 1e999".split(),
    *(b"nan", b"-inf", b"", b"[]", b"null", b"true", b"9" * 20, b"9" * 5000, b"[" * 5000),
]
CELLS = [
    *(struct.pack("<f", value) for value in (0, -0.0, 1e-45, 1e17, 1e29, -3e38, float("inf"))),
    *(struct.pack("<i", value) for value in (-1, 1, 1000, 2**31 - 1)),
]


def flip_a_bit(data, at, rng):
    data[at] ^= 1 << rng.randrange(8)


def overwrite_cells(data, at, rng):
    cells = rng.choice(CELLS) * rng.choice([1, 1, 2, 50])
    data[at & ~3 : (at & ~3) + len(cells)] = cells[: len(data) - (at & ~3)]


def truncate(data, at, rng):
    del data[at:]


def insert_a_mark(data, at, rng):
    data[at : at + rng.randrange(3)] = rng.choice(MARKS)


def change_a_number(data, at, rng):
    if number := re.compile(rb"[\d.]+").search(bytes(data), at):
        data[number.start() : number.end()] = rng.choice(NUMBERS)


def move_a_part(data, at, rng):
    """Copy, swap or drop a word or a line."""
    separator = rng.choice([b" ", b"\n"])
    parts = data.split(separator)
    here, there = data.count(separator, 0, at), rng.randrange(len(parts))
    parts[here], parts[there] = rng.choice([b"", parts[there]]), parts[rng.choice([here, there])]
    data[:] = separator.join(parts)


TEXT_EDITS = [flip_a_bit, truncate, *[insert_a_mark, change_a_number, move_a_part] * 3]
BINARY_EDITS = [truncate, *[flip_a_bit, overwrite_cells] * 8]


def edited(original, edits, rng, reach=None):
    data = bytearray(original)
    for _ in range(rng.choice([1, 1, 2, 5])):
        if data:
            rng.choice(edits)(data, rng.randrange(min(len(data), reach or len(data))), rng)
    return bytes(data)


def damaged(original, rng):
    if b"\0" not in original:
        return edited(original, TEXT_EDITS, rng)
    if rng.random() < 0.6:
        return edited(original, BINARY_EDITS, rng)
    if not original.startswith(b"mtpipe"):
        return edited(original, BINARY_EDITS, rng, reach=160)
    # The arrays stay aligned, or nearly every edit of the header would be caught by their size.
    size = original.index(b"}\n") + 2
    header = edited(original[:size], TEXT_EDITS, rng)
    return header + bytes(-len(header) % 64) + original[size + -size % 64 :]


def edit(name, old, new):
    write(name, Path(name).read_text("utf-8").replace(old, new, 3))


def write_samples():
    for name, text in SAMPLES.items():
        write(name, text)
    write("a3", output_of("mt-align-words de en --format a3 --links forward")[0])
    edit("de", "en ", "ens ")  # other forms of known words
    edit("compiled/moses.ini", "factor=0", "bilingual=1")  # which follows the tables' links


@pytest.fixture
def folder(tmp_path):
    with enter_copy(tmp_path):
        write_samples()
        yield
    faulthandler.cancel_dump_traceback_later()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name, call", CASES)
def test_damaged_file(folder, name, call):
    output_of(call)
    original = Path(name).read_bytes()
    for seed in range(ROUNDS):
        write(name, damaged(original, random.Random(f"{call} {seed}")))
        faulthandler.dump_traceback_later(PATIENCE, exit=True, file=sys.__stderr__)
        result = invoke(call)
        if result.status:
            named = "<stdin>" if call.endswith(f"< {name}") else Path(name).name
            assert named in result.error or name in ("moses.ini", "system.json")  # name other files
