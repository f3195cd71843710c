"""mt-decode, mt-compile and mt-tune with hierarchical models."""

import shutil
from pathlib import Path

import pytest

from mtpipe.decoder.chart.searcher import MAX_WORDS
from mtpipe.decoder.decoder import Decoder
from mtpipe.errors import UserError
from tests.decoder.toy import arpa
from tests.decoder.toy_grammar import GLUE
from tests.support import ROOT, failure, run

MOSES = Path(__file__).parent / "moses"  # its README says how these files were made
RULES = """\
ne [X][X] pas [X] ||| not [X][X] [X] ||| 0.9 ||| 0-0 1-1 2-0
[X][X] de [X][X] [X] ||| [X][X] 's [X][X] [X] ||| 0.9 ||| 0-2 1-1 2-0
chat [X] ||| cat [X] ||| 0.9 ||| 0-0
le chat [X] ||| cat [X] ||| 0.9 ||| 1-0
dort [X] ||| sleeping [X] ||| 0.6 ||| 0-0
dort [X] ||| asleep [X] ||| 0.4 ||| 0-0
"""
INI = """\
[search-algorithm]
3
[mapping]
0 T 0
1 T 1
[feature]
WordPenalty
PhraseDictionaryMemory name=Rules num-features=1 path=rules
PhraseDictionaryMemory name=Glue num-features=1 path=glue
KENLM name=LM path=lm.arpa
[weight]
WordPenalty0= 0
Rules= 1
Glue= -0.1
LM= 0.1
"""
LINE, BEST = "le chat de Zoé ne dort pas\n", "Zoé 's cat not sleeping"


@pytest.fixture
def ini(tmp_path):
    ngrams = dict.fromkeys([("<unk>",), ("<s>",), ("</s>",), ("<s>", "</s>")], (-1, 0))
    for name, text in {"rules": RULES, "glue": GLUE, "lm.arpa": arpa(ngrams), "ini": INI}.items():
        (tmp_path / name).write_text(text)
    return tmp_path / "ini"


@pytest.mark.parametrize(
    "settings, expected",
    [
        ({"print_alignment_info": True}, f"{BEST} ||| 3-0 2-1 1-2 4-3 6-3 5-4"),
        ({"mark_unknown": True}, f"UNK{BEST}"),
        ({"drop_unknown": True}, "'s cat not sleeping"),
        ({"minimum_bayes_risk": True}, BEST),
        ({"max_chart_span": (3, 1000)}, "cat de Zoé not sleeping"),
        ({"max_chart_span": (1,)}, "le cat de Zoé ne sleeping pas"),
    ],
)
def test_flags(ini, settings, expected):
    assert Decoder.load(ini, **settings).translate(LINE.encode()).decode() == expected + "\n"


def test_a_compiled_model_stands_alone_and_keeps_empty_lines(ini, tmp_path):
    run("mt-compile", ini, tmp_path / "compiled")
    for name in ("rules", "glue", "lm.arpa"):
        (tmp_path / name).unlink()
    done = run("mt-decode", "-f", tmp_path / "compiled" / "moses.ini", stdin=f"\n{LINE}\n<s>")
    assert done.stdout == f"\n{BEST}\n\n<s>\n"


def test_tuning_raises_bleu(tmp_path):
    phrases = ROOT / "tests" / "phrases" / "moses"
    text = (MOSES / "chart.ini").read_text().replace("../../phrases/moses", str(phrases))
    (tmp_path / "moses.ini").write_text(text.replace("WordPenalty0= -0.6", "WordPenalty0= -4"))
    shutil.copy(MOSES / "lm.arpa.gz", tmp_path)
    texts = phrases / "source", phrases / "target"
    done = run("mt-tune", "-f", "moses.ini", *texts, "--rounds", 3, "--curve", "c", cwd=tmp_path)
    scores = [float(row.split()[1]) for row in (tmp_path / "c").read_text().splitlines()[1:]]
    assert max(scores) > scores[0] + 2
    assert "TM1= " in done.stdout


@pytest.mark.parametrize(
    "file, old, new, message",
    [
        ("ini", "[weight]", "Distortion\n[weight]\nDistortion0= 1", "Distortion is not supported"),
        ("ini", "[mapping]", "[report-segmentation]\n1\n[mapping]", "-report-segmentation is not"),
        ("ini", "path=glue", "path=rules", "rules:1: .* the last table must be the glue grammar"),
        ("ini", "[mapping]", "[non-terminals]\nNP\n[mapping]", "non-terminals. takes X, not NP"),
        ("glue", "[X][S] [X][X] [S]", "[X][S] [X][NP] [S]", "glue:3: .*syntax labels are not"),
        ("glue", "||| 0.5 |||", "||| 0.5 0.5 |||", "another number of scores"),
        ("glue", "||| 0.5 |||", "||| nan |||", "glue:1: expected each glue rule once"),
        ("glue", "||| 0.5 |||", "||| -0.5 |||", "glue:1: a score is negative"),
        ("glue", "0-0 1-1 ||| 0\n", "0-1 1-0 ||| 0\n", "glue:2: .*may not swap"),
        ("glue", GLUE.partition("\n")[0], "", "lacks the rule <s>"),
    ],
)
def test_what_the_chart_lacks_is_refused_by_name(ini, file, old, new, message):
    path = ini.with_name(file)
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(UserError, match=message):
        Decoder.load(ini)


@pytest.mark.parametrize(
    "data, message",
    [(GLUE.encode("utf-16"), "convert it with iconv"), (b"\x80\0\n", "must be the glue grammar")],
    ids=["utf-16", "binary"],
)
def test_glue_that_is_not_utf_8_gets_a_remedy_that_works(ini, data, message):
    ini.with_name("glue").write_bytes(data)
    with pytest.raises(UserError, match=message):
        Decoder.load(ini)


def test_the_longest_line_is_translated_and_a_longer_is_named(ini):
    error = failure("mt-decode", "-f", ini, stdin="chat\n" + "chat " * (MAX_WORDS + 1))
    assert ":2: a line has over 2,000 words" in error
    assert Decoder.load(ini).translate(b"chat " * MAX_WORDS + b"\n").split() == [b"cat"] * MAX_WORDS
