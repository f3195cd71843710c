"""Lattices, forced decoding, search graphs and older inis, as users call for them."""

import math
import re

import pytest

from mtpipe.decoder.decoder import Decoder
from mtpipe.decoder.translations import Wanted
from mtpipe.errors import UserError
from mtpipe.formats import lattices
from tests.decoder import test_commands
from tests.decoder import toy_lattices as toys
from tests.decoder.test_commands import edit, translate
from tests.decoder.toy import random_sentence, random_toy
from tests.support import answer_while_open, failure, run

ini = test_commands.ini

PLF = "((('das',1,1),),(('altehaus',0.5,2),('alte',0.5,1),),(('haus',1,1),('*EPS*',1e-9,1),),)"
NETWORKS = "das 1\nhaus 0.5 maus 0.5\n\n\n*EPS* 0.99 das 0.01\n \nalte 1.0\thaus 0.001\n"


def test_a_lattice_needs_no_change_to_the_model(ini):
    flags = "-inputtype", "2", "-recover-input-path", "-t", "-n-best-list", ini.parent / "list", "1"
    result = run("mt-decode", "-f", ini, *flags, stdin=f"{PLF}\n\n()\n")
    assert result.stdout == "das alte haus ||| the |0-0| house of old |1-2|\n ||| \n ||| \n"
    entry = (ini.parent / "list").read_text().split("\n")[0]
    assert f"InputFeature0= {math.log(0.5):g} 0 0 |||" in entry and entry.endswith(
        "||| das alte haus"
    )


def test_a_likely_name_is_not_lost_to_an_epsilon(ini):
    network = b"Anna 0.9 *EPS* 0.1\nhous 0.6 haus 0.4\ndas 0.001 *EPS* 0.999\n"
    decoder = Decoder.load(ini, inputtype="1")
    [found] = decoder.translations(network, Wanted())
    values = decoder.config.named(found.values[0].tolist())
    assert found.texts == [b"Anna house"] and values["UnknownWordPenalty0"] == [0]
    assert values["InputFeature0"] == pytest.approx([math.log(0.9 * 0.4 * 0.999), -1, -1])
    ini.write_text(
        f"{ini.read_text()}InputFeature0= 1\n[feature]\nInputFeature\n"
    )  # as Moses has it
    assert Decoder.load(ini, inputtype="1").translate(network) == b"house\n"


def test_networks_are_numbered_and_answered_one_by_one(ini):
    call = "mt-decode", "-f", ini, "-inputtype", "1"
    assert run(*call, stdin=NETWORKS.replace("\n", "\r\n")).stdout == "the house\n\n\nold\n"
    entries = run(*call, "-n-best-list", "-", "1", stdin=(NETWORKS + "\n") * 100).stdout
    assert [int(line.split()[0]) for line in entries.splitlines()] == list(range(400))
    assert answer_while_open(*call, line="haus 1\n\n") == "house\n"


@pytest.mark.parametrize(
    "word, spelling",
    [("it's", r"'it\'s'"), ("it's", '"it\'s"'), ("a\\", r"'a\\'"), ("),(", "'),('")],
)
def test_words_may_be_quoted_as_in_python(ini, word, spelling):
    assert translate(ini, f" ( ( ({spelling}, 1e-2, 1) ) ) ", inputtype="2") == word


@pytest.mark.parametrize(
    "kind, text, message",
    [
        ("2", "das haus", "is not PLF at das haus"),
        ("2", "((('a',1,1),),", "is not PLF at the end of the line"),
        ("2", "((('a',1,1),),) x", "x follows the end"),
        ("2", "((('a',1,2),),)", "leads past the last node"),
        ("2", "((('a',1,0),),)", "an arc ends in 0"),
        ("2", "((('a',0.5),),)", "an arc ends in 0.5"),
        ("2", "((('a',1,1),),(),)", "no path leads"),
        ("2", "((('a',-2.5,1),),)", "if it is a log"),
        ("2", "((('a',nan,1),),)", "nan is not a probability"),
        ("2", "((('a',1,1,1),),)", "has 2 probabilities, not 1"),
        ("2", "((('a',1,x=1,1),),)", "sparse scores are not supported"),
        ("2", "((('a b',1,1),),)", "holds a space"),
        pytest.param("2", "(" + "()," * 10_001 + ")", "over 10,000 nodes", id="nodes"),
        ("1", "das haus", "haus is not a probability"),
        ("1", "das 1 haus", "has 0 probabilities"),
        pytest.param("1", "a 1 " * (lattices.MAX_ARCS + 1), "100,000 arcs", id="arcs"),
    ],
)
def test_bad_lattices(ini, kind, text, message):
    with pytest.raises(UserError, match=message):
        translate(ini, text, inputtype=kind)


def test_errors_name_the_line_of_the_file(ini, tmp_path):
    bad = NETWORKS.replace("0.001", "x")
    assert "<stdin>:7: x is not" in failure("mt-decode", "-f", ini, "-inputtype", "1", stdin=bad)
    (tmp_path / "dev").write_text(bad)
    tune = "mt-tune", "-f", ini, "--decoder-flags=-inputtype 1", tmp_path / "dev", "-"
    assert "dev:7: x is not" in failure(*tune, stdin="a\n" * 4)
    (tmp_path / "dev").write_text(NETWORKS)
    assert "has 4 lattices, and <stdin> has 3 lines" in failure(*tune, stdin="a\n" * 3)


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"inputtype": "2", "xml_input": "exclusive"}, "lattice input .* with -xml-input"),
        ({"constraint": ("x",), "monotone_at_punctuation": True}, "forced decoding .* with -mono"),
        ({"recover_input_path": True}, "-recover-input-path .* with text"),
        ({"constraint": ("-",)}, "only one input can be -"),
    ],
)
def test_flags_that_do_not_go_together(ini, settings, message):
    with pytest.raises(UserError, match=message):
        Decoder.load(ini, **settings)


def test_tuning_learns_how_far_to_trust_the_input(ini, tmp_path):
    """The likelier word is always right, though the table has a better score for the other."""
    pairs = [("haus 0.8 alte 0.2", "house"), ("haus 0.2 alte 0.8", "old")] * 2
    (tmp_path / "dev").write_text("".join(f"{column}\n\n" for column, _ in pairs))
    references = "".join(f"{word}\n" for _, word in pairs)
    call = "mt-tune", "-f", ini, "--decoder-flags=-inputtype 1", tmp_path / "dev", "-"
    assert translate(ini, pairs[1][0], inputtype="1") == "house"
    ini.write_text(run(*call, "--metric", "chrf", "--method", "mert", stdin=references).stdout)
    decoder = Decoder.load(ini, inputtype="1")
    assert decoder.translate((tmp_path / "dev").read_bytes()).decode() == references


def test_forced_decoding_leaves_an_empty_line_where_it_fails(ini, tmp_path):
    (tmp_path / "wanted").write_text("old that house\nthe mouse\n\nsomething\n", "utf-16")
    (tmp_path / "input").write_text("das alte haus\ndas haus\n\n\n", "utf-16")
    flags = "-i", tmp_path / "input", "--encoding", "utf-16", "-print-alignment-info"
    result = run("mt-decode", "-f", ini, "-constraint", tmp_path / "wanted", *flags)
    assert result.stdout == "old that house ||| 1-0 0-1 2-2\n\n ||| \n\n"
    assert "references of 2 of 4 lines" in result.stderr


def test_forced_decoding_as_a_feature(ini, tmp_path):
    (tmp_path / "one").write_text("house that\nhouse\n")
    (tmp_path / "two").write_text("the building\nold\n")
    edit(ini, "Distortion\n", "Distortion\nConstrainedDecoding path=one,two\n")
    assert translate(ini, "das haus\nalte") == "house that\nold"
    assert "<stdin>:3: has no reference" in failure("mt-decode", "-f", ini, stdin="a\n" * 3)
    assert "<stdin> has 1, and" in run("mt-decode", "-f", ini, stdin="a\n", check=False).stderr
    edit(ini, "one,two", "one soft=true max-unknowns=2 negate=false")
    with pytest.raises(UserError, match="not supported: soft=, max-unknowns= on Constrained"):
        Decoder.load(ini)


@pytest.mark.parametrize("kind", ["0", "2"])
def test_the_search_graph_holds_every_translation(tmp_path, kind):
    ini, lattice = toys.write_model(random_toy(5, 2), tmp_path), toys.random_lattice(2, 4)
    line = toys.plf(lattice) if kind == "2" else " ".join(random_sentence(2, 4))
    flags = "-inputtype", kind, "-s", "1000", "-b", "0", "-start-translation-id", "7"
    text = run("mt-decode", "-f", ini, "-osg", "-", *flags, stdin=f"{line}\n").stdout
    first, *lines = text.splitlines()
    assert first == "7 hyp=0 stack=0"
    rows = [dict(re.findall(r" (\w+)=((?<=out=).*|\S+)", line)) for line in lines]
    by_number = {row["hyp"]: row for row in rows}

    def paths(node):
        yield from [(0.0, [])] * (node == "0")
        for row in (row for row in rows if row.get("recombined", row["hyp"]) == node):
            for score, words in paths(row["back"]):
                yield score + float(row["transition"]), [*words, *row["out"].split()]

    [goal] = {row.get("recombined", row["hyp"]) for row in rows if row["forward"] == "-1"}
    decoder = Decoder.load(ini, inputtype=kind, stack=1000, beam_threshold=0)
    [listed] = decoder.translations(f"{line}\n".encode(), Wanted(10_000, distinct=False))
    scores, texts = zip(*sorted(paths(goal), reverse=True))
    assert scores == pytest.approx(listed.scores, abs=1e-3)
    assert sorted(" ".join(words).encode() for words in texts) == sorted(listed.texts)
    assert by_number[goal]["stack"] == "4" and len(by_number) == len(rows)
    for row in (row for row in rows if row["forward"] != "-1"):
        following = by_number[row["forward"]]
        rest = float(following["transition"]) + float(following["fscore"])
        assert float(row["fscore"]) == pytest.approx(rest, abs=1e-3)
    best = max(float(row["score"]) + float(row["fscore"]) for row in rows)
    assert best == pytest.approx(scores[0], abs=1e-3)


OLD = """\
[ttable-file]
1 0 0 1 table  # binary, but its text is there
[lmodel-file]
0 0 2 lm.arpa
[ttable-limit]
1
[weight-d]
0.1
[weight-l]
0.01
[weight-t]
1
[weight-w]
0
"""


def test_an_old_ini_means_what_the_new_one_does(ini):
    edit(ini, "table.gz", "table.gz table-limit=1")
    new = Decoder.load(ini).translations(b"das alte haus xy\n", Wanted(20))[0]
    ini.write_text(OLD)
    run("mt-compile", ini, ini.parent / "compiled")
    for path in ini, ini.parent / "compiled" / "moses.ini":
        decoder = Decoder.load(path)
        old = decoder.translations(b"das alte haus xy\n", Wanted(20))[0]
        assert old.texts == new.texts and old.scores == pytest.approx(new.scores)
        assert {"SRILM0", "PhraseDictionaryBinary0"} < set(decoder.config.columns)


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("1 0 0 1 table", "1 0 0 1 gone", "moses.ini:2: not supported: PhraseDictionaryBinary"),
        ("1 0 0 1 table", "1 0 0 1 empty", "not supported: PhraseDictionaryBinary"),
        ("1 0 0 1 table", "0 0 1 table", "moses.ini:2: a line of .ttable-file. must give"),
        ("0 0 2 lm", "5 0 2 lm", "moses.ini:4: not supported: RANDLM"),
        ("0.01", "", "moses.ini:4: .weight-l. has too few"),
        ("0.01", "0.01 2", ".weight-l. has more weights"),
    ],
)
def test_bad_old_ini(ini, old, new, message):
    ini.write_text(OLD.replace(old, new))
    (ini.parent / "empty").touch()
    with pytest.raises(UserError, match=message):
        Decoder.load(ini)
